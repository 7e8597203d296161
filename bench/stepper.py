"""One lean scripted model for superagent and its peers: it calls `echo step-N`, over and over.

A session is the first part of the path. Its gap runs from a reply to the arrival of the next
request, so it holds all that the agent does in a step and nothing that the model does.
"""

import json
import random
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from kit.messages import Json, Request, Response
from kit.model.conversation import Conversation
from kit.model.endpoint import event_stream
from kit.model.reply import Reply, call, events, say
from kit.model.server import ScriptedModel

SHELLS = {"start": "command", "bash": "command", "exec_command": "cmd"}


@dataclass
class Session:
    gaps: list[float] = field(default_factory=list)
    replied_at: float | None = None
    history: list[Json] = field(default_factory=list)
    extensions: int = 0  # Requests that began with the whole of the one before.
    finished: bool = False


def tools_by_name(request: Request) -> dict[str, Json]:
    return {each.get("name"): each for tool in request.json.get("tools", [])
            for each in [tool.get("function", tool)]}


def responses_events(reply: Reply, serial: int) -> bytes:
    items: list[Json] = [
        {"type": "function_call", "id": f"fc_{serial}_{n}", "call_id": f"call_{serial}_{n}",
         "name": name, "arguments": json.dumps(arguments)}
        for n, (name, arguments) in enumerate(reply.calls)]
    words = {"type": "message", "id": f"msg_{serial}", "role": "assistant",
             "content": [{"type": "output_text", "text": reply.text}]}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    stream: list[Json] = [
        {"type": "response.created", "response": {"id": f"resp_{serial}"}},
        *({"type": "response.output_item.done", "output_index": n, "item": item}
          for n, item in enumerate(items or [words])),
        {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}}]
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n"
                   for each in stream).encode()


class Stepper(ScriptedModel):
    def __init__(self, steps: int, latency_seconds: float = 0) -> None:
        super().__init__()
        self.steps = steps
        self.latency_seconds = latency_seconds
        self.jitter = 0.0  # As a share of the latency.
        self.context_tokens = 1_000_000
        self.output_bytes = 0  # What each command prints besides.
        self.prefix = ""  # What each does first.
        self.sessions: dict[str, Session] = defaultdict(Session)

    def serve(self, request: Request) -> Response:
        self.log.clear()
        tools = tools_by_name(request)
        shell = next((name for name in SHELLS if name in tools), None)
        if not shell:
            return super().serve(request)

        history = request.json.get("messages") or request.json["input"]
        # superagent's workers share an address, and differ in their mandates.
        session = self.sessions[history[1]["content"] if shell == "start" else request.path]
        self._measure(session, request, history)
        time.sleep(self.latency_seconds * random.uniform(1 - self.jitter, 1 + self.jitter))
        reply = self._reply(session, shell, tools[shell]["parameters"])
        body = (events(Conversation(request), reply) if "messages" in request.json
                else responses_events(reply, len(session.gaps)))
        session.replied_at = time.monotonic()
        return event_stream(body)

    def _measure(self, session: Session, request: Request, history: list[Json]) -> None:
        if session.replied_at and not session.finished:
            added = history[len(session.history):]
            results = [each for each in added if "tool_call_id" in each or "output" in each]
            assert f"step-{len(session.gaps)}" in json.dumps(results), added
            session.gaps.append(request.arrived - session.replied_at)
            session.extensions += history[:len(session.history)] == session.history
        session.history = history

    def _reply(self, session: Session, shell: str, schema: Json) -> Reply:
        if len(session.gaps) >= self.steps:
            session.finished = True
            ours = shell == "start"
            return call("report", status="ready", text="Done.") if ours else say("Done.")
        # Some shells want a description too. It varies, as a model's would.
        arguments: dict[str, Any] = {name: f"Step {len(session.gaps)}"
                                     for name in schema.get("required", [])}
        command = f"{self.prefix}echo step-{len(session.gaps)}"
        if self.output_bytes:
            command += f"; seq -f 'src/part.c:%g: unused' 9999 | head -c {self.output_bytes}"
        return call(shell, **arguments | {SHELLS[shell]: command})
