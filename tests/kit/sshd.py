"""A real sshd on loopback, whose one key may run one forced command."""

import getpass
import os
import shlex
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Self

from kit.daemon import PROGRAM
from kit.processes import descendants
from kit.server import unused_port
from kit.waiting import wait_for

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/bin:/sbin")
HAND = PROGRAM.with_name("superagent-hand")


class Sshd:
    """`home` stands in for the home of the user who logs in."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.home = directory / "home"
        self.home.mkdir(parents=True)
        self._process: subprocess.Popen[bytes] | None = None
        port = str(unused_port())
        for key in ("host_key", "key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", directory / key],
                           check=True)
        (directory / "known_hosts").write_text(
            f"[127.0.0.1]:{port} {(directory / 'host_key.pub').read_text()}")
        (directory / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {directory}/host_key\n"
            f"AuthorizedKeysFile {directory}/authorized_keys\nPidFile none\nUsePAM no\n"
            f"StrictModes no\nAuthenticationMethods publickey\nSetEnv HOME={self.home}\n")
        (directory / "ssh_config").write_text(
            f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\n"
            f"IdentityFile {directory}/key\nIdentitiesOnly yes\n"
            f"UserKnownHostsFile {directory}/known_hosts\n")

    def launch(self, *asked: str) -> list[str]:
        """A machine's `launch`."""
        return ["ssh", "-T", "-F", str(self.directory / "ssh_config"), "there", *asked]

    def force(self, *command: object) -> None:
        line = shlex.join(map(str, command)).replace('"', '\\"')
        (self.directory / "authorized_keys").write_text(
            f'restrict,command="{line}" {(self.directory / "key.pub").read_text()}')

    def start(self) -> None:
        assert SSHD, "sshd is missing. Run scripts/setup --tests."
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        log = self.directory / "log"
        log.write_text("")
        self._process = subprocess.Popen(
            [SSHD, "-D", "-f", self.directory / "sshd_config", "-E", log], stdin=subprocess.DEVNULL)
        wait_for("sshd to listen", lambda: "Server listening" in log.read_text())

    def stop(self) -> None:
        """Also cuts the open connections, but leaves what they started to notice that."""
        process, self._process = self._process, None
        if not process:
            return
        connections = [each for each in descendants(process.pid) if each.name.startswith("sshd")]
        process.kill()
        process.wait()
        for each in connections:
            with suppress(ProcessLookupError):
                os.kill(each.id, signal.SIGKILL)

    @property
    def id(self) -> int:
        assert self._process
        return self._process.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
