"""Memory and CPU when idle."""

import time

from agents import request_work
from figures import cpu_seconds, family, memory_mib, pid_of, scripted_rig, show
from kit.model.worker import report, steps
from kit.rig import Rig

IDLE_SECONDS = 20
WAITING = 1000


def show_idle(rig: Rig, label: str) -> None:
    pid = pid_of(rig)
    before, requests = cpu_seconds(pid), len(rig.model.log)
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(pid) - before) / IDLE_SECONDS
    show(f"Idle memory, {label}",
         f"{memory_mib(family(pid)):.1f} MiB PSS, {memory_mib([pid], 'Rss'):.1f} RSS",
         "under 30 MB")
    show(f"Idle CPU and model requests, {label}",
         f"{share:.2%}, {len(rig.model.log) - requests} requests", "under 0.5%, none")


def main() -> None:
    with scripted_rig() as (model, rig):
        model.worker = steps(report("blocked", "Which one?"))
        rig.start()
        show_idle(rig, "empty store")
        request_work(rig, WAITING)
        rig.wait("all to wait", lambda: rig.daemon.status()["tickets"]["waiting"] == WAITING
                 and rig.daemon.is_idle(), seconds=900)
        show_idle(rig, f"{WAITING:,} waiting tickets")


if __name__ == "__main__":
    main()
