"""The shape of a worker's decisions in a relay run: what each reply called, and the sizes.

It keeps none of the words, which are partly another project's. To add one for `cost`:
    bench/run transcripts RELAY_FOLDER SOURCE > bench/transcripts/NAME.json
"""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from kit.messages import Json
from kit.model.conversation import job_in, text_of

FOLDER = Path(__file__).with_suffix("")
KINDS = {"read_file": "read", "edit_file": "edit", "write_file": "edit", "apply_patch": "edit",
         "publish": "publish", "report": "report", "fetch": "fetch"}


@dataclass(frozen=True)
class Call:
    kind: str  # One of KINDS. All else, and whatever was refused, is a "shell" command.
    sent: int  # Bytes of arguments.
    received: int  # Bytes of output or of a file, without what the harness put around them.
    fails: bool = False


@dataclass(frozen=True)
class Step:
    calls: list[Call] = field(default_factory=list)
    woken_by: str = ""  # "check" or "review".
    news: int = 0  # Its bytes.


@dataclass(frozen=True)
class Transcript:
    source: str
    request: int  # Bytes of the issue and the mention.
    steps: list[Step]


def load_all() -> list[Transcript]:
    saved = (json.loads(file.read_text()) for file in sorted(FOLDER.glob("*.json")))
    return [Transcript(each["source"], each["request"],
                       [Step(**step | {"calls": [Call(**call) for call in step["calls"]]})
                        for step in each["steps"]]) for each in saved]


def _bytes_in(value: Any, key: str | None = None) -> int:
    """Of all its strings, or of those under that key."""
    if isinstance(value, dict):
        return sum(_bytes_in(part, None if name == key else key) for name, part in value.items())
    if isinstance(value, list):
        return sum(_bytes_in(part, key) for part in value)
    return len(value.encode()) if isinstance(value, str) and not key else 0


def _call(call: Json, result: str) -> Call:
    sent = _bytes_in(call.get("arguments", {}), "text" if call["name"] == "report" else None)
    refused = result.startswith("error:")
    if call["name"] not in KINDS or refused:
        job = job_in(result)
        return Call("shell", sent, _bytes_in(job.get("text", result)),
                    refused or job.get("exit_code", 0) != 0)
    unnumbered = [line.partition("\t")[2] + "\n" for line in result.splitlines()]
    return Call(KINDS[call["name"]], sent, _bytes_in(unnumbered))


def _news_in(request: Path) -> list[Json]:
    """The messages that came after the model last spoke."""
    messages: list[Json] = json.loads(request.read_text())["messages"]
    spoken = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    return messages[max(spoken, default=0) + 1:]


def _inputs_in(news: list[Json], type: str) -> list[Json]:
    return [json.loads(line) for message in news if message["role"] == "user"
            for line in text_of(message).split("\n") if line.startswith(f'{{"type":"{type}"')]


def record(relay: Path, source: str) -> Transcript:
    requests = sorted(relay.glob("*-worker.request.json"))
    news: list[list[Json]] = [*map(_news_in, requests), []]
    steps = []
    for request, before, after in zip(requests, news, news[1:]):
        answer = json.loads((relay / request.name.replace("request", "answer")).read_text())
        calls = answer.get("calls", [])
        results = [text_of(message) for message in after if message["role"] == "tool"]
        triggers = _inputs_in(before, "trigger")
        steps.append(Step(list(map(_call, calls, results + [""] * len(calls))),
                          triggers[-1]["kind"] if triggers else "", _bytes_in(triggers, "text")))
    [mandate] = _inputs_in(news[0], "mandate")
    return Transcript(source, _bytes_in([mandate["request"], mandate["thread"]], "text"), steps)


if __name__ == "__main__":
    whole = asdict(record(Path(sys.argv[1]), sys.argv[2]))
    lines = ",\n".join(f"  {json.dumps(step)}" for step in whole.pop("steps"))
    print(f'{json.dumps(whole)[:-1]}, "steps": [\n{lines}\n]}}')
