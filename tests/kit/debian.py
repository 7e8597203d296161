"""A throwaway Debian 12 in systemd-nspawn, with users of its own and the host's loopback."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import unittest
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Callable, Self

from kit.daemon import ROOT
from kit.processes import descendants
from kit.waiting import PATIENCE, wait_for

CACHE = ROOT / ".cache/debian"
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
REBOOT = 133  # systemd-nspawn's exit code when it leaves the next boot to its caller.


def _call(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL,
                          env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    assert done.returncode == 0, f"{command}: {done.stdout[-2000:]}{done.stderr[-2000:]}"


def _cached(name: str, make: Callable[[Path], None]) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    root, partial = CACHE / name, CACHE / f"{name}.partial"
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            _call("rm", "-rf", "--one-file-system", partial)
            make(partial)
            partial.rename(root)
    return root


def root_with(*dependencies: str) -> Path:
    """The least Debian that meets these Depends fields, each added to the root of those before."""
    if os.geteuid() != 0 or not all(map(shutil.which, ("debootstrap", "systemd-nspawn"))):
        raise unittest.SkipTest("This needs root, debootstrap and systemd-container.")
    if not dependencies:
        return _cached("base", lambda root: _call(
            "unshare", "--mount", "debootstrap", "--variant=minbase", "bookworm", root))

    def make(root: Path) -> None:
        _call("cp", "-a", root_with(*dependencies[:-1]), root)
        _call("chroot", root, "sh", "-ec", 'apt-get -qq update; apt-get -qq satisfy '
              '--no-install-recommends -o Dpkg::Options::=--force-unsafe-io "$0"; apt-get clean',
              dependencies[-1])
    return _cached(hashlib.sha256(repr(dependencies).encode()).hexdigest()[:12], make)


class Container:
    """Runs a copy of `root`, with `init` as its process 1."""

    def __init__(self, root: Path, directory: Path, init: str) -> None:
        self._root, self._init = directory / "root", init
        self._name = f"superagent-test-{os.getpid()}"
        self._console = directory / "console.log"
        self._cleanups = ExitStack()
        _call("cp", "-a", root, self._root)

    def __enter__(self) -> Self:
        self._boot()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanups.close()

    def _own_control_groups(self) -> list[Path]:
        """Without systemd on the host, nothing else would make or remove them."""
        mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
        groups = [Path(place, self._name) for _, place, kind, options, *_ in mounts
                  if kind == "cgroup2" or (kind == "cgroup" and "name=systemd" in options)]
        for group in groups:
            group.mkdir()
            self._cleanups.callback(_call, "find", group, "-depth", "-type", "d", "-delete")
        return groups

    def _boot(self) -> None:
        groups = self._own_control_groups()

        def join_groups() -> None:
            for group in groups:
                (group / "cgroup.procs").write_text("0")

        # systemd-nspawn covers parts of /proc, which alone would keep a sandbox from mounting one.
        # The fresh one is a real machine's, and the user namespace protects the host's settings.
        with self._console.open("ab") as console:
            self._process = subprocess.Popen(
                ["systemd-nspawn", "--quiet", "--directory", self._root, "--machine", self._name,
                 "--register=no", "--keep-unit", "--private-users=pick", "--link-journal=no",
                 "--private-users-ownership=auto", "--console=read-only", "--kill-signal=SIGKILL",
                 "sh", "-c", f"mount -t proc proc /proc && touch /run/booted && exec {self._init}"],
                env={"PATH": PATH, "SYSTEMD_NSPAWN_UNIFIED_HIERARCHY": "1"}, preexec_fn=join_groups,
                stdin=subprocess.DEVNULL, stdout=console, stderr=console)
        self._cleanups.callback(_call, "rm", "-df", f"/run/systemd/nspawn/propagate/{self._name}")
        self._cleanups.callback(self._process.wait, PATIENCE)
        self._cleanups.callback(self._process.terminate)
        self._first = wait_for("the container", self._first_process)

    def _first_process(self) -> int | None:
        assert self._process.poll() is None, self._console.read_text(errors="replace")
        for process in descendants(self._process.pid):
            with suppress(OSError):
                Path(f"/proc/{process.id}/root/run/booted").stat()
                return process.id
        return None

    def reboot(self) -> None:
        self.run("systemctl", "reboot")
        code = self._process.wait(PATIENCE)
        assert code == REBOOT, self._console.read_text(errors="replace")
        self._cleanups.close()
        self._boot()

    def run(self, *command: str, user: str = "root", stdin: str = "",
            environment: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["nsenter", "--target", str(self._first), "--all",
             "setpriv", "--reuid", user, "--regid", user, "--init-groups", *command],
            env={"PATH": PATH, "LANG": "C.UTF-8", **(environment or {})},
            input=stdin, capture_output=True, text=True, errors="replace", timeout=3 * PATIENCE)

    def shell(self, script: str, user: str = "root", stdin: str = "") -> str:
        """Gives the output of a script that must succeed."""
        done = self.run("sh", "-ec", script, user=user, stdin=stdin)
        assert done.returncode == 0, done
        return done.stdout.strip()

    def add_file(self, source: Path) -> str:
        shutil.copy(source, self._root / "srv")
        return f"/srv/{source.name}"
