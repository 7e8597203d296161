"""The scripted model and the relay, driven as a client of chat completions would."""

import json
import tempfile
import tomllib
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from kit.config import merged, to_toml
from kit.model import ScriptedModel, publish, report_pull, run, steps
from kit.relay import Relay
from kit.waiting import wait_for


def inputs(*objects):
    return {"role": "user", "content": "\n".join(map(json.dumps, objects))}


class Client:
    def __init__(self, server, tool, *messages):
        self.server = server
        self.tools = [{"type": "function", "function": {"name": tool}}]
        self.messages = list(messages)

    def post(self):
        with closing(HTTPConnection(self.server.url.removeprefix("http://"))) as connection:
            connection.request("POST", "/v1/chat/completions", json.dumps({
                "model": "m", "stream": True, "messages": self.messages, "tools": self.tools}))
            return connection.getresponse().read().decode()

    def step(self, *messages):
        """Sends the history, adds the reply to it, and returns the reply's calls."""
        self.messages += messages
        text, calls = "", []
        for line in self.post().splitlines():
            if line.startswith("data: {"):
                delta = json.loads(line[6:])["choices"][0]["delta"]
                text += delta.get("content", "")
                for part in delta.get("tool_calls", []):
                    if "id" in part:
                        calls.append(part)
                    else:
                        calls[part["index"]]["function"]["arguments"] += \
                            part["function"]["arguments"]
        self.messages.append({"role": "assistant", "content": text,
                              **({"tool_calls": calls} if calls else {})})
        return [(call["function"]["name"], json.loads(call["function"]["arguments"]))
                for call in calls]

    def result(self, content):
        return {"role": "tool", "tool_call_id": self.messages[-1]["tool_calls"][0]["id"],
                "content": content if isinstance(content, str) else json.dumps(content)}


class Scripted(unittest.TestCase):
    def setUp(self):
        self.model = self.enterContext(ScriptedModel())

    def test_the_router_accepts_explicit_triggers_and_relays_reports(self):
        trigger = {"type": "trigger", "text": "@agent Fix it"}
        (_, decide), reply = Client(self.model, "decide").step(inputs(
            {**trigger, "id": "a", "standing": "explicit"},
            {**trigger, "id": "b", "standing": "inferred"},
            {"type": "report", "id": "c", "text": "Done."}))
        self.assertEqual([(each["trigger_id"], each["kind"]) for each in decide["decisions"]],
                         [("a", "accept"), ("b", "ignore")])
        self.assertEqual(reply, ("reply", {"to": "c", "text": "Done."}))

    def test_a_worker_waits_for_its_job_and_repeats_it_if_it_was_killed(self):
        self.model.worker = steps(run("make", repeatable=True), publish("t", "b"),
                                  report_pull("See"))
        client = Client(self.model, "report", inputs({"type": "mandate", "id": "t", "text": "Go"}))
        job, start = {"type": "job", "id": "j1", "text": ""}, [("start", {"command": "make"})]

        self.assertEqual(client.post(), client.post())
        self.assertEqual(client.step(), start)
        self.assertEqual(client.step(client.result({**job, "running": True})), [])
        self.assertEqual(client.step(inputs({**job, "exit_code": None})), start)
        self.assertEqual(client.step(client.result({**job, "id": "j2", "exit_code": 0}))[0][0],
                         "publish")
        self.assertEqual(client.step(client.result('{"url": "http://host/a/b/pull/2"}')),
                         [("report", {"status": "ready", "text": "See http://host/a/b/pull/2"})])

    def test_ill_formed_histories_are_refused(self):
        user = {"role": "user", "content": "hi"}
        call = {"id": "c", "type": "function", "function": {"name": "report", "arguments": "{}"}}
        calling = {"role": "assistant", "tool_calls": [call]}
        result = {"role": "tool", "tool_call_id": "c", "content": "ok"}
        for expected, messages in {
            "did not have response messages": [user, calling, user, result],
            "must answer a preceding": [user, result],
            "Duplicate": [user, {**calling, "tool_calls": [call, call]}, result, result],
            "must be set": [user, {"role": "assistant", "content": None}, user],
            "context_length_exceeded": [{"role": "user", "content": "x" * 600_000}],
        }.items():
            self.assertIn(expected, Client(self.model, "report", *messages).post())
        well_formed = Client(self.model, "report", user, calling, result)
        self.assertIn("[DONE]", well_formed.post())
        self.model.reasoning = True
        self.assertIn("must be passed back", well_formed.post())


class Relayed(unittest.TestCase):
    def test_requests_become_files_and_answers_come_from_files(self):
        directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        pool = self.enterContext(ThreadPoolExecutor())
        client = Client(self.enterContext(Relay(directory)), "report")

        def read(name):
            wait_for(name, (directory / name).exists)
            return (directory / name).read_text()

        first = pool.submit(client.step, {"role": "user", "content": "Fix the bug"})
        self.assertIn("Fix the bug", read("0001-worker.request.txt"))
        (directory / "0001-worker.answer.json").write_text("not JSON")
        read("0001-worker.error.txt")
        (directory / "0001-worker.answer.json").write_text('{"calls": [{"name": "fetch"}]}')
        self.assertEqual(first.result(), [("fetch", {})])

        pool.submit(client.step, client.result("Fetched."))
        second = read("0002-worker.request.txt")
        self.assertIn("continues 0001-worker.request.txt", second)
        self.assertIn("Fetched.", second)
        self.assertNotIn("Fix the bug", second)


class Config(unittest.TestCase):
    def test_what_is_written_reads_back(self):
        config = {"top": 'a "b" 👀', "repositories": {"a/b": {"env": {"X": "1"}, "merge": True}},
                  "policy": {"rules": [{"mention": False}], "gone": 0.5}}
        self.assertEqual(tomllib.loads(to_toml(config)), config)
        self.assertEqual(merged(config, {"policy": {"gone": None}})["policy"],
                         {"rules": [{"mention": False}]})
