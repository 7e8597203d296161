"""opencode and codex-acp as workers, with scripted models and no network. Installs from npm."""

import fcntl
import json
import platform
import shutil
import subprocess
import unittest
from pathlib import Path

from kit.agent import FIX_COMMAND, PUBLICATION, AgentStory
from kit.daemon import PROGRAM
from kit.model.endpoint import event_stream
from kit.server import Server

FOLDER = PROGRAM.parent / "agents"
ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
OPENCODE = FOLDER / f"node_modules/opencode-linux-{ARCHITECTURE}/bin/opencode"
CODEX = FOLDER / f"node_modules/@zed-industries/codex-acp-linux-{ARCHITECTURE}/bin/codex-acp"
REPORT = {"status": "ready", "text": "Fixed."}


def install():
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.copy(Path(__file__).parent / "agents/package.json", FOLDER)
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--silent"],
                       cwd=FOLDER, check=True)


def responses_events(number, call):
    item = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}",
            "status": "completed", **call, "arguments": json.dumps(call["arguments"])}
    response = {"id": f"resp_{number}", "created_at": 0, "model": "stand-in"}
    usage = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
    return [{"type": "response.created", "response": response},
            {"type": "response.output_item.added", "output_index": 0,
             "item": item | {"arguments": ""}},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed",
             "response": response | {"status": "completed", "output": [item], "usage": usage}}]


def anthropic_events(number, call):
    return [{"type": "message_start",
             "message": {"id": f"msg_{number}", "type": "message", "role": "assistant",
                         "model": "stand-in", "content": [],
                         "usage": {"input_tokens": 1000, "output_tokens": 1}}},
            {"type": "content_block_start", "index": 0,
             "content_block": {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"],
                               "input": {}}},
            {"type": "content_block_delta", "index": 0,
             "delta": {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use"},
             "usage": {"output_tokens": 10}},
            {"type": "message_stop"}]


class ScriptedCalls(Server):
    """A scripted model of another API, which makes one call for each request."""

    def __init__(self, events_of, calls):
        super().__init__()
        self.events_of, self.calls = events_of, calls

    def serve(self, request):
        number = len(self.log) - 1
        return event_stream("".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each
                                    in self.events_of(number, self.calls[number])).encode())


@unittest.skipUnless(shutil.which("npm") and ARCHITECTURE, "npm is not installed")
class RealAgent(AgentStory):
    def use_preset(self, preset, program):
        install()
        self.use_agent(preset=preset, command=str(program), mounts=[str(program.parent)])

    def check_fix_through(self, api, events_of, *calls):
        model = self.enterContext(ScriptedCalls(events_of, calls))
        self.use_agent(model={"api": api, "base_url": model.url, "name": "stand-in"})
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual((len(model.log), model.errors), (3, []))
        self.assertIn(b"off-by-one", model.log[0].body)
        self.assertIn(self.rig.wait_for_pull().url.encode(), model.log[2].body)
        # The mandate has the file, so the agent must not have read it from the checkout too.
        self.assertEqual(model.log[0].body.count(b"before you commit"), 1)


class Opencode(RealAgent):
    calls = [{"name": "bash", "arguments": {"command": FIX_COMMAND, "description": "Fix"}},
             {"name": "superagent_publish", "arguments": PUBLICATION},
             {"name": "superagent_report", "arguments": REPORT}]

    def setUp(self):
        super().setUp()
        self.use_preset("opencode", OPENCODE)

    def test_a_mention_becomes_a_pull_request(self):
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual(self.requests_charged(), 3)
        self.assertEqual(self.rig.places_holding(self.rig.model_key), [])

    def test_new_words_interrupt_a_long_command(self):
        self.check_steering()

    def test_a_slow_publication_outlasts_the_agents_patience(self):
        self.check_slow_publication()

    def test_with_the_responses_api(self):
        self.check_fix_through("openai-responses", responses_events, *self.calls)

    def test_with_the_anthropic_api(self):
        self.check_fix_through("anthropic", anthropic_events, *self.calls)


class Codex(RealAgent):
    def test_a_mention_becomes_a_pull_request(self):
        self.use_preset("codex", CODEX)
        ours = {"namespace": "mcp__superagent"}
        self.check_fix_through(
            "openai-responses", responses_events,
            {"name": "exec_command", "arguments": {"cmd": FIX_COMMAND, "yield_time_ms": 30_000}},
            {"name": "publish", "arguments": PUBLICATION, **ours},
            {"name": "report", "arguments": REPORT, **ours})
