"""The other host, to which GitHub redirects for a job's log."""

import secrets

from kit.github.state import Hub
from kit.messages import Request, Response
from kit.server import Server


class LogHost(Server):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self._logs: dict[str, tuple[int, str]] = {}

    def offer(self, text: str) -> str:
        """An address that gives `text` for one minute."""
        signature = secrets.token_hex(16)
        self._logs[signature] = (self._hub.now() + 60, text)
        return f"{self.url}/job-logs.txt?sig={signature}"

    def serve(self, request: Request) -> Response:
        expires, text = self._logs.get(request.query.get("sig", ""), (0, ""))
        if "Authorization" in request.headers or expires < self._hub.now():
            return Response(403, b"Server failed to authenticate the request.")
        return Response(200, text.encode(), {"Content-Type": "text/plain"})
