"""A scripted model that makes a transcript's decisions in any harness, and counts what it is sent.

Where there is a choice, the peers get the cheaper one. Each keeps our batches of calls. Their
edits are commands that print next to nothing, no command outlasts their wait for it, and one
blocking command brings them a check or a review.
"""

import json
from dataclasses import dataclass
from typing import Any

from kit.messages import Json, Request, Response
from kit.model.conversation import Conversation
from kit.model.endpoint import event_stream
from kit.model.reply import Reply, call, events, say
from kit.model.server import ScriptedModel
from stepper import SHELLS, responses_events, tools_by_name
from transcripts import Call, Transcript

LINE = "    total = add(total, item)  # filler\n"


def filler(size: int, start: str = "") -> str:
    return (start + LINE * (size // len(LINE) + 1))[:max(size, len(start))]


def files_for(transcripts: list[Transcript]) -> dict[str, str]:
    """A repository with a script or a file for each call, named by its place."""
    files = {f"part{n}.txt": "" for n in range(15)} | {"r/changes": ""}
    for task, transcript in enumerate(transcripts):
        for at, step in enumerate(transcript.steps):
            for n, each in enumerate([*step.calls, Call("shell", 0, step.news)]):
                name = f"r/{task}-{at}-{n}"
                size = each.sent // 3 if each.kind == "edit" else each.received
                files[name] = filler(size, f"{name}.\n")
                shown = f"cat {name}" if each.kind == "shell" else f"echo {name}."
                files[f"{name}.sh"] = (f"{shown}; echo {name} >>r/changes\n"
                                       f"git commit -qam {name} >/dev/null 2>&1\n"
                                       f"exit {int(each.fails)}\n")
    return files


@dataclass
class Cost:
    requests: int = 0
    input: int = 0  # In bytes, as are the two below.
    uncached: int = 0
    unshared: int = 0  # The same where other work keeps the prompt and tools in the cache.


def _parts_of(body: Json) -> tuple[list[str], int]:
    """In the order of a provider's cache, and how many are the prompt and the tools."""
    history = body.get("messages") or body["input"]
    fixed = [body.get("tools", []), body.get("instructions", "")]
    system = next(at for at, each in enumerate(history) if each.get("role") == "user")
    return [json.dumps(each, ensure_ascii=False, separators=(",", ":"))
            for each in [*fixed, *history]], len(fixed) + system


class Replayer(ScriptedModel):
    def __init__(self) -> None:
        super().__init__()
        self.context_tokens = 200_000
        self.cost = Cost()
        self.cache: set[tuple[str, ...]] = set()
        self.left: list[list[tuple[str, Call]]] = []  # Each reply's calls, with their names.
        self._expected: list[str] = []
        self._cold: set[str] = set()

    def begin(self, task: int, transcript: Transcript, is_peer: bool) -> None:
        self.cost = Cost()
        self.cache.clear()
        self._expected = []
        for at, step in enumerate(transcript.steps):
            calls = [(f"r/{task}-{at}-{n}", each) for n, each in enumerate(step.calls)]
            if not is_peer:
                self.left.append(calls)
                continue
            if step.woken_by:
                wait = f"r/{task}-{at}-{len(calls)}"
                self.left.append([(wait, Call("shell", 0, step.news))])
                if step.woken_by == "review":
                    self._cold.add(wait)
            if calls := [each for each in calls if each[1].kind != "report"]:
                self.left.append(calls)
        if is_peer:
            self.left.append([])

    def serve(self, request: Request) -> Response:
        self.log.clear()
        self._count(request.json)
        tools = tools_by_name(request)
        shell = next((name for name in SHELLS if name in tools), None)
        if not shell:
            self.key = None
            return super().serve(request)

        missing = [name for name in self._expected if f"{name}.\\n" not in request.body.decode()]
        assert not missing, f"{shell} did not show the output of {missing}"
        calls = self.left.pop(0)
        self._expected = [name for name, each in calls if each.kind in ("shell", "read")]
        if self._cold & set(self._expected):
            self.cache.clear()
        replies = [self._call(tools, shell, name, each) for name, each in calls]
        reply = sum(replies, Reply()) if replies else say("Done.")
        return event_stream(events(Conversation(request), reply) if "messages" in request.json
                            else responses_events(reply, self.cost.requests))

    def _count(self, body: Json) -> None:
        parts, fixed = _parts_of(body)
        prefixes = [tuple(parts[:n + 1]) for n in range(len(parts))]
        cached = sum(prefix in self.cache for prefix in prefixes)
        self.cache.update(prefixes)
        sizes = [len(part.encode()) for part in parts]
        self.cost.requests += 1
        self.cost.input += sum(sizes)
        self.cost.uncached += sum(sizes[cached:])
        self.cost.unshared += sum(sizes[max(cached, fixed):])

    def _call(self, tools: dict[str, Json], shell: str, name: str, each: Call) -> Reply:
        if shell == "start" and each.kind != "shell":
            return _own_call(name, each)
        if each.kind == "read" and "read" in tools:
            return call("read", **{tools["read"]["parameters"]["required"][0]: name})
        start = f"cat {name}" if each.kind == "read" else f"sh {name}.sh"
        command = filler(each.sent, f"{start} #").replace("\n", " ")
        # Some shells want a description too.
        arguments: dict[str, Any] = dict.fromkeys(tools[shell]["parameters"]["required"], "Step")
        return call(shell, **arguments | {SHELLS[shell]: command})


def _own_call(name: str, each: Call) -> Reply:
    old = filler(each.sent // 3, f"{name}.\n")
    said = filler(each.sent, "Fixed.") if each.sent else ""
    return {"read": call("read_file", path=name),
            "edit": call("edit_file", path=name, old=old, new=filler(each.sent - len(old), "new")),
            "fetch": call("fetch"),
            "publish": call("publish", title="Fix it", body=filler(each.sent)),
            "report": call("report", status="ready", text=said)}[each.kind]
