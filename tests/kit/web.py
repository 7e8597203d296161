"""What the daemon serves on `http.listen`, as a script sees it."""

import json
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from http.client import HTTPConnection
from typing import Any

from kit.rig import Rig
from kit.server import unused_address
from kit.waiting import PATIENCE


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Message
    text: str


class Web:
    """Make it before the daemon starts, since it adds to the config."""

    def __init__(self, rig: Rig) -> None:
        self._daemon = rig.daemon
        self.address = unused_address()
        self.url = f"http://{self.address}"
        rig.configure(http={"listen": self.address})

    def link(self) -> str:
        return self._daemon.cli("dashboard").stdout.strip()

    @cached_property
    def bearer(self) -> dict[str, str]:
        token = self._daemon.cli("dashboard", "--token").stdout.strip()
        return {"Authorization": f"Bearer {token}"}

    def fetch(self, target: str, headers: dict[str, str] | None = None,
              body: object = None) -> Answer:
        """Posts `body` as JSON, if there is one."""
        connection = HTTPConnection(self.address, timeout=PATIENCE)
        try:
            connection.request("GET" if body is None else "POST", target.removeprefix(self.url),
                               None if body is None else json.dumps(body), headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def call(self, operation: str, **arguments: object) -> Any:
        answer = self.fetch(f"/v1/{operation}", self.bearer, arguments)
        assert answer.status == 200, answer.text
        return json.loads(answer.text)
