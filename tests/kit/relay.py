"""A model endpoint that writes each request to a file and waits for an answer file.

Usage: PYTHONPATH=tests python3 -m kit.relay DIR
"""

import argparse
import json
import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import Iterator

from kit.messages import Response
from kit.model.conversation import Conversation
from kit.model.endpoint import ChatEndpoint, event_stream
from kit.model.reply import KEEP_ALIVE, Reply, events
from kit.transcript import message_text

ANSWER_FORMAT = '{"text": "optional", "calls": [{"name": "TOOL", "arguments": {...}}]}'


def _parse_answer(content: bytes) -> Reply:
    answer = json.loads(content)
    if not answer.keys() <= {"text", "calls"}:
        raise ValueError('the only keys are "text" and "calls"')
    return Reply(answer.get("text", ""),
                 [(call["name"], call.get("arguments", {})) for call in answer.get("calls", [])])


class Relay(ChatEndpoint):
    def __init__(self, directory: Path) -> None:
        super().__init__()
        directory.mkdir(parents=True, exist_ok=True)
        self._directory = directory
        self._lock = threading.Lock()
        self._asked: dict[str, Conversation] = {}  # By the stem of their files' names.
        self._count = len(list(directory.glob("*.request.txt")))

    def respond(self, conversation: Conversation) -> Response:
        with self._lock:
            name = self._ask(conversation)
        return event_stream(self._answer(name, conversation))

    def _ask(self, conversation: Conversation) -> str:
        messages = conversation.messages
        earlier = {len(other.messages): name for name, other in self._asked.items()
                   if other.tools == conversation.tools
                   and other.messages == messages[:len(other.messages)]}
        known = max(earlier, default=0)
        if known == len(messages):
            return earlier[known]  # The daemon is trying again.

        self._count += 1
        name = f"{self._count:04}-{conversation.role}"
        self._asked[name] = conversation
        if known:
            opening = [f"This continues {earlier[known]}.request.txt; only what is new follows."]
        else:
            opening = ["=== tools\n" + "\n".join(json.dumps(tool, ensure_ascii=False)
                                                 for tool in conversation.tools)]
        closing = f"=== To answer, write {name}.answer.json beside this file:\n{ANSWER_FORMAT}\n"
        (self._directory / f"{name}.request.json").write_bytes(conversation.request.body)
        draft = self._directory / ".draft"
        draft.write_text("\n\n".join([*opening, *map(message_text, messages[known:]), closing]))
        draft.rename(self._directory / f"{name}.request.txt")
        return name

    def _answer(self, name: str, conversation: Conversation) -> Iterator[bytes]:
        answer, complaint = (self._directory / f"{name}.{end}"
                             for end in ("answer.json", "error.txt"))
        while not self.closed.wait(0.2):
            try:
                reply = _parse_answer(answer.read_bytes())
            except FileNotFoundError:
                pass
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                complaint.write_text(f"{answer.name}: {error!r}\nExpected: {ANSWER_FORMAT}\n")
            else:
                complaint.unlink(missing_ok=True)
                yield events(conversation, reply)
                return
            yield KEEP_ALIVE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    with Relay(parser.parse_args().directory) as relay, suppress(KeyboardInterrupt):
        print(f'base_url = "{relay.url}/v1"  # Raise timing.model_stall_ms too.', flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
