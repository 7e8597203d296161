"""Running servers, and looking at processes through /proc."""

import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Callable, Iterator, Mapping, NamedTuple, Sequence

from kit.waiting import wait_for


class Process(NamedTuple):
    """With its start time, since an id alone may be given out again."""
    id: int
    started: str
    name: str

    @property
    def is_alive(self) -> bool:
        found = _read(self.id)
        return found is not None and found[0].started == self.started


def _read(id: int) -> tuple[Process, int] | None:
    """The process and its parent's id, unless it has ended."""
    with suppress(OSError):
        before, _, after = Path(f"/proc/{id}/stat").read_text().rpartition(")")
        state, parent, *others = after.split()
        if state != "Z":
            return Process(id, others[17], before.partition("(")[2]), int(parent)
    return None


def descendants(id: int) -> list[Process]:
    everyone = [each for folder in Path("/proc").glob("[0-9]*")
                if (each := _read(int(folder.name)))]

    def below(ancestor: int) -> list[Process]:
        return [each for child, parent in everyone if parent == ancestor
                for each in (child, *below(child.id))]
    return below(id)


@contextmanager
def serving(command: Sequence[str | Path], environment: Mapping[str, str], log_file: Path,
            is_ready: Callable[[], bool]) -> Iterator[None]:
    """Starts a server, waits until it is ready, and kills it at the end."""
    with log_file.open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def is_up() -> bool:
        assert process.poll() is None, log_file.read_text()
        return is_ready()
    try:
        wait_for(f"{Path(command[0]).name} to be ready", is_up)
        yield
    finally:
        process.kill()
        process.wait()
