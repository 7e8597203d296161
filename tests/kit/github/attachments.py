"""Files that people attach, as github.com serves them.

No token opens one of a private repository. Its images can be had by the signed addresses in
`body_html`, and its other files not at all.
"""

import json
import re
import secrets
import uuid
from dataclasses import dataclass
from html import escape
from typing import Any

from kit.github.state import Hub, Repository
from kit.messages import Request, Response, json_response

SIGNED_SECONDS = 300


@dataclass
class _File:
    repository: Repository
    content: bytes


class Attachments:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._files: dict[str, _File] = {}  # By path.
        self._signed: dict[str, tuple[int, _File]] = {}

    def add(self, repository: Repository, name: str, content: bytes) -> str:
        """Gives the Markdown that the editor inserts."""
        is_image = name.endswith((".png", ".gif", ".jpg"))
        path = (f"/user-attachments/assets/{uuid.uuid4()}" if is_image
                else f"/user-attachments/files/{len(self._files) + 1000}/{name}")
        self._files[path] = _File(repository, content)
        return f"{'!' * is_image}[{name}]({self._hub.url}{path})"

    def serve(self, request: Request) -> Response | None:
        """None for any other path."""
        if request.path.startswith("/storage/user/"):
            expires, signed = self._signed.get(request.query.get("jwt", ""), (0, None))
            if not signed or expires < self._hub.now():
                return Response(404, b"Not Found")
            return Response(200, signed.content, {"Content-Type": "application/octet-stream"})
        if not request.path.startswith("/user-attachments/"):
            return None
        file = self._files.get(request.path)
        if not file or file.repository.private:
            return Response(404, b"Not Found")
        return Response(302, headers={"Location": self._sign(request.path)})

    def with_html(self, request: Request, response: Response) -> Response:
        """Adds `body_html` if it was asked for. Only the images in it are rendered."""
        if "full+json" not in request.headers.get("Accept", "") or response.status != 200:
            return response
        assert isinstance(response.body, bytes)
        value: Any = json.loads(response.body)
        for each in value if isinstance(value, list) else [value]:
            each["body_html"] = re.sub(
                rf"!\[[^]]*\]\({re.escape(self._hub.url)}(/user-attachments/[^)]+)\)",
                lambda hit: f'<img src="{self._sign(hit[1])}">' if hit[1] in self._files else "",
                escape(each.get("body") or ""))
        return json_response(value, headers=response.headers)

    def _sign(self, path: str) -> str:
        signature = secrets.token_hex(16)
        self._signed[signature] = (self._hub.now() + SIGNED_SECONDS, self._files[path])
        return f"{self._hub.url}/storage/user/1/77-{path.rpartition('/')[2]}?jwt={signature}"
