"""Looking at processes through /proc."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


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
