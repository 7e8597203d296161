"""`superagent watchdog`, started by hand beside a rig's daemon."""

import subprocess

from kit.daemon import PROGRAM, Daemon
from kit.messages import Json
from kit.waiting import PATIENCE


class Watchdog:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._process: subprocess.Popen[bytes] | None = None

    def launch(self) -> None:
        with self._daemon.log_file.open("ab") as log:
            self._process = subprocess.Popen([PROGRAM, "watchdog"], env=self._daemon.environment,
                                             stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def stop(self) -> int | None:
        process, self._process = self._process, None
        if not process:
            return None
        process.terminate()
        try:
            return process.wait(PATIENCE)
        finally:
            process.kill()

    def close(self) -> None:
        """Also ends a daemon that it has started."""
        self.stop()
        self._daemon.cli("shutdown")

    def incidents(self) -> dict[str, Json]:
        return {each["part"]: each for each in self._daemon.status()["watchdog"]["incidents"]}

    def daemon_id(self) -> int | None:
        """The process id of the daemon that started last."""
        return int((self._daemon.state / "lock").read_text() or 0) or None
