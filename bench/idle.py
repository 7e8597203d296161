"""Memory and CPU when idle."""

import time

from agents import request_work
from figures import MB_PER_MIB, cpu_seconds, family, judge, memory_mib, pid_of, scripted_rig, show
from goals import Goal
from kit.model.worker import report, steps
from kit.rig import Rig

IDLE_SECONDS = 20
WAITING = 1000


def measure(rig: Rig) -> tuple[float, float, int]:
    """Megabytes, the share of a core, and model requests."""
    pid = pid_of(rig)
    before, requests = cpu_seconds(pid), len(rig.model.log)
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(pid) - before) / IDLE_SECONDS
    return memory_mib(family(pid)) * MB_PER_MIB, share, len(rig.model.log) - requests


def main() -> None:
    with scripted_rig() as (model, rig):
        model.worker = steps(report("blocked", "Which one?"))
        rig.start()
        show("Idle with an empty store",
             "{:.1f} MB PSS, {:.2%} CPU, {} model requests".format(*measure(rig)))
        request_work(rig, WAITING)
        rig.wait("all to wait", lambda: rig.daemon.status()["tickets"]["waiting"] == WAITING
                 and rig.daemon.is_idle(), seconds=900)
        megabytes, share, requests = measure(rig)
        resident = memory_mib([pid_of(rig)], "Rss") * MB_PER_MIB
    judge(Goal.IDLE, f"Idle memory with {WAITING:,} waiting tickets",
          f"{megabytes:.1f} MB PSS ({resident:.1f} RSS)", "under 30 MB", megabytes < 30)
    judge(Goal.IDLE, "Idle CPU", f"{share:.2%} of a core", "under 0.5%", share < 0.005)
    judge(Goal.IDLE, "Idle model requests", str(requests), "none", requests == 0)


if __name__ == "__main__":
    main()
