"""Memory and CPU when idle, and memory with busy workers."""

import json
import time
from statistics import median

from figures import cpu_seconds, family, memory_mib, pid_of, scripted_rig, show
from kit.model.conversation import Conversation
from kit.model.reply import Reply, call
from kit.model.worker import report, steps
from kit.rig import Rig

IDLE_SECONDS = 20
WAITING = 1000


def request_work(rig: Rig, count: int) -> None:
    lines = (json.dumps({"key": f"k{n}", "thread": f"t{n}", "sender": "bench",
                         "text": f"task {n}", "standing": "explicit"}) for n in range(count))
    rig.daemon.cli("emit", stdin="\n".join(lines)).check_returncode()


def counting_worker(conversation: Conversation) -> Reply:
    return call("start", command=f"echo step-{len(conversation.messages)}")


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


def idle() -> None:
    with scripted_rig() as (model, rig):
        model.worker = steps(report("blocked", "Which one?"))
        rig.start()
        show_idle(rig, "empty store")
        request_work(rig, WAITING)
        rig.wait("all to wait", lambda: rig.daemon.status()["tickets"]["waiting"] == WAITING
                 and rig.daemon.is_idle(), seconds=900)
        show_idle(rig, f"{WAITING:,} waiting tickets")


def busy(workers: int) -> None:
    with scripted_rig() as (model, rig):
        model.latency_seconds = 0.2
        model.worker = counting_worker
        rig.configure(workers={"max": workers})
        rig.start()
        request_work(rig, workers)
        rig.wait("all to be at work", lambda: len(model.log) > 5 * workers)
        samples = []
        for _ in range(40):
            samples.append(memory_mib(family(pid_of(rig))))
            time.sleep(0.1)
        assert rig.daemon.status()["tickets"]["working"] == workers
        show(f"Memory with {workers} busy workers: daemon, hands and sandboxes",
             f"{median(samples):.1f} MiB PSS (peak {max(samples):.1f})")


if __name__ == "__main__":
    idle()
    busy(8)
    busy(32)
