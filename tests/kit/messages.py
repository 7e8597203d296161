"""HTTP requests and responses as values."""

import json
import time
from dataclasses import dataclass, field
from email.message import Message
from functools import cached_property
from typing import Any, Iterator
from urllib.parse import parse_qsl, unquote

Json = dict[str, Any]


class HangUp(Exception):
    """Closes the connection, with no reply or in the middle of one."""


@dataclass
class Response:
    status: int
    body: bytes | Iterator[bytes] = b""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Request:
    method: str
    target: str
    headers: Message = field(default_factory=Message)
    body: bytes = b""
    arrived: float = field(default_factory=time.monotonic)
    response: Response | None = None

    @cached_property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2]))

    @cached_property
    def json(self) -> Any:
        return json.loads(self.body.decode()) if self.body else {}

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else None

    def __str__(self) -> str:
        return f"{self.method} {self.target} -> {self.status or 'no reply'}"


def json_response(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(status, json.dumps(value, ensure_ascii=False).encode(),
                    {"Content-Type": "application/json; charset=utf-8", **(headers or {})})
