"""A real Gitea on loopback, with its own directory and database."""

import getpass
import json
import os
import socket
import subprocess
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Iterable, Self
from urllib.error import HTTPError

from kit.installing import from_conda_forge
from kit.processes import serving
from kit.server import unused_port
from kit.waiting import PATIENCE

SETTINGS = """RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


class Gitea(ExitStack):
    def __init__(self, directory: Path, logins: Iterable[str]) -> None:
        super().__init__()
        self._command = [from_conda_forge("gitea", "gitea"), "--work-path", str(directory)]
        # A server that starts empties its temporary folder, so two must not share one.
        self._environment = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(directory),
                             "TMPDIR": str(directory)}
        self._directory = directory
        self._port = unused_port()
        url = f"http://127.0.0.1:{self._port}"
        self.api_url = f"{url}/api/v1"
        (directory / "custom/conf").mkdir(parents=True)
        (directory / "custom/conf/app.ini").write_text(
            SETTINGS.format(user=getpass.getuser(), port=self._port, url=url))
        self._run("migrate")
        self.tokens = {login: self._add_user(login) for login in logins}

    def _run(self, *arguments: str) -> str:
        done = subprocess.run([*self._command, *arguments], env=self._environment, text=True,
                              capture_output=True)
        assert done.returncode == 0, done
        return done.stdout

    def _add_user(self, login: str) -> str:
        return self._run("admin", "user", "create", "--username", login, "--random-password",
                         "--email", f"{login}@example.invalid", "--must-change-password=false",
                         "--access-token").split()[-1]

    def _is_listening(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
            return True
        return False

    def call(self, login: str, method: str, path: str, **body: Any) -> Any:
        content = json.dumps(body).encode() if body else None
        return self._send(login, method, path, content, "application/json")

    def upload(self, login: str, path: str, name: str, content: bytes) -> Any:
        head = f'--cut\r\nContent-Disposition: form-data; name="attachment"; filename="{name}"'
        return self._send(login, "POST", path, b"%s\r\n\r\n%s\r\n--cut--\r\n" % (
            head.encode(), content), "multipart/form-data; boundary=cut")

    def _send(self, login: str, method: str, path: str, content: bytes | None, type: str) -> Any:
        request = urllib.request.Request(
            self.api_url + path, content, method=method,
            headers={"Authorization": f"token {self.tokens[login]}", "Content-Type": type})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=PATIENCE) as reply:
                return json.loads(reply.read() or "null")
        except HTTPError as error:
            raise AssertionError(f"{method} {path}: {error} {error.read()!r}") from None

    def __enter__(self) -> Self:
        self.enter_context(serving([*self._command, "web"], self._environment,
                                   self._directory / "web.log", self._is_listening))
        return self
