"""A small coding agent that speaks ACP, for sandboxes. It needs only the standard library.

It has one tool of its own, `bash`, and does what its model says. Every message that it sends or
receives goes to /tmp/agent-messages.jsonl.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import suppress
from itertools import count
from queue import Queue
from typing import IO, Any, Callable

Json = dict[str, Any]
SESSION = "the-session"
BASH = {"name": "bash", "parameters": {"type": "object",
                                       "properties": {"command": {"type": "string"}}}}


class Peer:
    def __init__(self, protocol: str, incoming: IO[str], outgoing: IO[str]) -> None:
        self._protocol, self._incoming, self._outgoing = protocol, incoming, outgoing
        self._ids = count(1)
        self._answers: dict[int, Queue[Json]] = {}
        self._lock = threading.Lock()

    def send(self, **fields: Any) -> None:
        message = {"jsonrpc": "2.0", **fields}
        with self._lock:
            self._log("agent", message)
            print(json.dumps(message), file=self._outgoing, flush=True)

    def ask(self, method: str, **params: Any) -> Json:
        number = next(self._ids)
        self._answers[number] = Queue()
        self.send(id=number, method=method, params=params)
        return dict(self._answers[number].get()["result"])

    def listen(self, handle: Callable[[Json], None]) -> None:
        for message in map(json.loads, self._incoming):
            self._log("superagent", message)
            if "method" in message:
                handle(message)
            else:
                self._answers[message["id"]].put(message)

    def _log(self, sender: str, message: Json) -> None:
        with open("/tmp/agent-messages.jsonl", "a") as log:
            log.write(json.dumps([self._protocol, sender, message]) + "\n")


class Agent:
    def __init__(self) -> None:
        self.client = Peer("acp", sys.stdin, sys.stdout)
        self.tools: list[Json] = [BASH]
        self.history: list[Json] = []
        self.cancelled = False
        self.command: subprocess.Popen[str] | None = None

    def handle(self, message: Json) -> None:
        if message["method"] == "initialize":
            self.client.send(id=message["id"], result={"protocolVersion": 1})
        elif message["method"] == "session/new":
            self.connect(message["params"]["mcpServers"][0])
            self.client.send(id=message["id"], result={"sessionId": SESSION})
        elif message["method"] == "session/prompt":
            self.cancelled = False
            threading.Thread(target=self.answer_prompt, args=(message,), daemon=True).start()
        elif message["method"] == "session/cancel":
            self.cancelled = True
            if self.command:
                with suppress(ProcessLookupError):
                    os.killpg(self.command.pid, signal.SIGKILL)

    def connect(self, server: Json) -> None:
        process = subprocess.Popen([server["command"], *server["args"]], text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdout and process.stdin
        self.server = Peer("mcp", process.stdout, process.stdin)
        threading.Thread(target=self.server.listen, args=(lambda _: None,), daemon=True).start()
        self.server.ask("initialize", protocolVersion="2025-11-25", capabilities={},
                        clientInfo={"name": "scripted", "version": "1"})
        self.server.send(method="notifications/initialized")
        self.tools += [{"name": f"{server['name']}_{tool['name']}",
                        "parameters": tool["inputSchema"]}
                       for tool in self.server.ask("tools/list")["tools"]]

    def answer_prompt(self, request: Json) -> None:
        self.history.append({"role": "user", "content": request["params"]["prompt"][0]["text"]})
        try:
            while not self.cancelled and self.step():
                pass
        except urllib.error.HTTPError as error:
            if not self.cancelled:
                return self.client.send(id=request["id"],
                                        error={"code": -32603, "message": error.read().decode()})
        self.client.send(id=request["id"],
                         result={"stopReason": "cancelled" if self.cancelled else "end_turn"})

    def step(self) -> bool:
        message = self.ask_model()
        self.history.append(message)
        self.update("agent_message_chunk", content={"type": "text", "text": message["content"]})
        for call in message.get("tool_calls", []):
            self.history.append({"role": "tool", "tool_call_id": call["id"],
                                 "content": self.use(call["id"], **call["function"])})
        return "tool_calls" in message

    def ask_model(self) -> Json:
        body = {"model": os.environ["SUPERAGENT_MODEL_NAME"], "stream": True,
                "messages": self.history,
                "tools": [{"type": "function", "function": tool} for tool in self.tools]}
        url = os.environ["SUPERAGENT_MODEL_URL"] + os.environ["SUPERAGENT_MODEL_PATH"]
        with urllib.request.urlopen(url, json.dumps(body).encode()) as response:
            events = [json.loads(line[5:]) for line in response if line.startswith(b"data: {")]
        message: Json = {"role": "assistant", "content": ""}
        for delta in (choice["delta"] for event in events for choice in event["choices"]):
            message["content"] += delta.get("content", "")
            for part in delta.get("tool_calls", []):
                if "id" in part:
                    message.setdefault("tool_calls", []).append(part)
                else:
                    function = message["tool_calls"][-1]["function"]
                    function["arguments"] += part["function"]["arguments"]
        return message

    def use(self, id: str, name: str, arguments: str) -> str:
        given = json.loads(arguments)
        self.update("tool_call", toolCallId=id, title=name, status="in_progress", rawInput=given)
        if name == "bash":
            text = self.run(id, given["command"])
        else:
            result = self.server.ask("tools/call", name=name.partition("_")[2], arguments=given)
            text = result["content"][0]["text"]
        self.update("tool_call_update", toolCallId=id, status="completed",
                    content=[{"type": "content", "content": {"type": "text", "text": text}}])
        return text

    def run(self, id: str, command: str) -> str:
        answer = self.client.ask(
            "session/request_permission", sessionId=SESSION, toolCall={"toolCallId": id},
            options=[{"optionId": "no", "name": "No", "kind": "reject_once"},
                     {"optionId": "yes", "name": "Yes", "kind": "allow_once"}])
        if answer["outcome"].get("optionId") != "yes" or self.cancelled:
            return "Not allowed."
        self.command = subprocess.Popen(["bash", "-c", command], stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                        text=True, start_new_session=True)
        return self.command.communicate()[0] or "(no output)"

    def update(self, kind: str, **fields: Any) -> None:
        self.client.send(method="session/update",
                         params={"sessionId": SESSION, "update": {"sessionUpdate": kind, **fields}})


if __name__ == "__main__":
    agent = Agent()
    agent.client.listen(agent.handle)
