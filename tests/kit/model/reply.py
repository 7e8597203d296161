"""What a script answers, and the server-sent events that carry it."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator

from kit.messages import Json
from kit.model.conversation import Conversation

KEEP_ALIVE = b": keep-alive\n\n"
BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class Reply:
    text: str = ""
    # Names and arguments. Arguments given as a string are sent as they are, JSON or not.
    calls: list[tuple[str, Json | str]] = field(default_factory=list)
    finish_reason: str | None = None  # Overrides the natural one, for example with "length".
    broken_off: bool = False  # The stream ends inside the last call's arguments.

    def __add__(self, other: "Reply") -> "Reply":
        return Reply(self.text + other.text, self.calls + other.calls)


# A function of the history alone, so a request that is repeated after a crash gets the same reply.
Script = Callable[[Conversation], Reply]


def say(text: str) -> Reply:
    return Reply(text)


def call(tool: str, /, **arguments: Any) -> Reply:
    return Reply(calls=[(tool, arguments)])


def _deltas(reply: Reply, request_id: str, reasoning: bool) -> Iterator[Json]:
    yield {"role": "assistant", "content": ""}
    if reasoning:
        yield {"reasoning_content": "Following the script."}
    if reply.text:
        yield {"content": reply.text}
    for index, (name, arguments) in enumerate(reply.calls):
        yield {"tool_calls": [{"index": index, "id": f"call_{request_id}_{index}",
                               "type": "function", "function": {"name": name, "arguments": ""}}]}
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        for part in (text[:len(text) // 2], text[len(text) // 2:]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": part}}]}


def events(conversation: Conversation, reply: Reply, reasoning: bool = False) -> bytes:
    request = conversation.request
    request_id = hashlib.sha1(request.body).hexdigest()[:16]

    def event(**fields: Any) -> str:
        chunk = {"id": f"chatcmpl-{request_id}", "object": "chat.completion.chunk", "created": 0,
                 "model": request.json["model"], **fields}
        return f"data: {json.dumps(chunk)}\n\n"

    def choice(delta: Json, finish_reason: str | None = None) -> str:
        return event(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    stream = [choice(delta) for delta in _deltas(reply, request_id, reasoning)]
    if reply.broken_off:
        return "".join(stream[:-1]).encode()
    stream.append(choice({}, reply.finish_reason or ("tool_calls" if reply.calls else "stop")))
    if request.json.get("stream_options", {}).get("include_usage"):
        read = len(request.body) // BYTES_PER_TOKEN
        written = len(reply.text + str(reply.calls)) // BYTES_PER_TOKEN + 1
        stream.append(event(choices=[], usage={"prompt_tokens": read, "completion_tokens": written,
                                               "total_tokens": read + written}))
    return "".join([*stream, "data: [DONE]\n\n"]).encode()
