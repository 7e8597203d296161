"""Measuring processes, and printing figures."""

import os
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from typing import Callable, Iterator, Sequence

from goals import Goal, Result, record
from kit.model import ScriptedModel
from kit.rig import Rig

MB_PER_MIB = 1.048576


def show(measure: str, figure: str, goal: str = "") -> None:
    print(f"{measure:<66} {figure:<30} {goal and 'goal: ' + goal}".rstrip(), flush=True)


def judge(goal: Goal, measure: str, figure: str, target: str, met: bool | None) -> None:
    """Shows a figure, and enters it in the table that ends a whole run."""
    show(measure, figure, target + (", MISSED" if met is False else ""))
    record(Result(goal.name, measure, figure, target, met))


def p95(values: Sequence[float]) -> float:
    return sorted(values)[-(-len(values) * 95 // 100) - 1]


def spread_ms(seconds: Sequence[float]) -> str:
    return f"{median(seconds) * 1000:.1f} ms (p95 {p95(seconds) * 1000:.1f})"


def timed(action: Callable[[], object], times: int = 1) -> list[float]:
    durations = []
    for _ in range(times):
        start = time.monotonic()
        action()
        durations.append(time.monotonic() - start)
    return durations


def family(pid: int) -> list[int]:
    """A process and all below it."""
    children: list[str] = []
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            children += (task / "children").read_text().split()
    return [pid, *(each for child in children for each in family(int(child)))]


def memory_mib(pids: Sequence[int], field: str = "Pss") -> float:
    kib = 0
    for pid in pids:
        with suppress(OSError):
            lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
            kib += sum(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))
    return kib / 1024


def peak_mib(pid: int) -> float:
    """The most that it has had resident since the last call, or since it began."""
    status = Path(f"/proc/{pid}/status").read_text()
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def cpu_seconds(pid: int, children: bool = False) -> float:
    """Its own, or else that of its children that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[13:15] if children else fields[11:13])) / os.sysconf("SC_CLK_TCK")


def exact_cpu_seconds(pid: int) -> float:
    """Of its main thread, to the nanosecond."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


class Meter:
    """What the daemon has spent since this was made."""

    def __init__(self, rig: Rig) -> None:
        self.pid = pid_of(rig)
        peak_mib(self.pid)
        self.cpu = exact_cpu_seconds(self.pid)
        self.children_cpu = cpu_seconds(self.pid, children=True)
        self.began = time.monotonic()

    def reading(self, ended: float | None = None) -> str:
        children = cpu_seconds(self.pid, children=True) - self.children_cpu
        return (f"{((ended or time.monotonic()) - self.began) * 1000:,.0f} ms; the daemon "
                f"{(exact_cpu_seconds(self.pid) - self.cpu) * 1000:,.0f} ms CPU, "
                f"peak {peak_mib(self.pid):.0f} MiB"
                + (f"; its children {children * 1000:,.0f} ms CPU" if children else ""))


def pid_of(rig: Rig) -> int:
    assert rig.daemon.process
    return rig.daemon.process.pid


@contextmanager
def scripted_rig() -> Iterator[tuple[ScriptedModel, Rig]]:
    """Not yet started. Polls and writes keep their default pace."""
    with ScriptedModel() as model, Rig(model) as rig:
        rig.configure(github={"poll_seconds": 5, "write_interval_ms": 1000})
        yield model, rig
