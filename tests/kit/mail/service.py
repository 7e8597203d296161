"""A server program with a directory and a loopback port of its own."""

import os
import pwd
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from kit.server import unused_port
from kit.waiting import PATIENCE, wait_for

PASSWORD = "correct horse %41 battery"
# Under root, servers run as nobody, so both kinds of user take the same path.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


class Service:
    """Runs within `with`. It keeps its port and its files over `stop` and `start`."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="superagent-")
        self.directory = Path(self._folder.name)
        os.chown(self.directory, ACCOUNT.pw_uid, ACCOUNT.pw_gid)
        self.port = unused_port()
        self._process: subprocess.Popen[bytes] | None = None

    def command(self) -> list[str]:
        raise NotImplementedError

    def start(self) -> None:
        with (self.directory / "output").open("ab") as output:
            self._process = subprocess.Popen(
                self.command(), stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                cwd=self.directory, env={"PATH": os.defpath}, start_new_session=True,
                user=ACCOUNT.pw_uid, group=ACCOUNT.pw_gid,
                extra_groups=[] if os.geteuid() == 0 else None)
        wait_for(f"{type(self).__name__} to listen", self._listens)

    def _listens(self) -> bool:
        assert self._process and self._process.poll() is None, (
            self.directory / "output").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            # Dovecot would let its open sessions live on.
            os.killpg(process.pid, signal.SIGKILL)
            process.wait(PATIENCE)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()
