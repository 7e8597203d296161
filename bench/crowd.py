"""256 workers at once, each in its own sandbox, with 2 s of model latency.

It measures twice: with short histories, and after each worker has read 160 kB, which is a third of
the default window. Mentions come by webhook meanwhile, with the default gap between writes.

Usage: bench/run crowd [WORKERS]
"""

import sys
import time

from agents import request_work
from figures import MB_PER_MIB, cpu_seconds, family, judge, memory_mib, p95, peak_mib, pid_of, show
from goals import Goal
from kit.rig import Rig
from stepper import Stepper
from steps import wait_until

LATENCY_SECONDS = 2
MENTIONS = 5
GAP_SECONDS = 2  # After an acknowledgement, so that the gap between writes is not what is timed.
LONG_STEPS = 8
LONG_STEP_BYTES = 20_000


def steps_of(model: Stepper) -> list[int]:
    return [len(each.gaps) for each in list(model.sessions.values())]


def measure(rig: Rig, model: Stepper, label: str) -> None:
    pid = pid_of(rig)
    issues = [rig.maya.open_issue(rig.repository, f"Part {n}") for n in range(MENTIONS)]
    began, cpu, steps = time.monotonic(), cpu_seconds(pid), sum(steps_of(model))
    written = {}
    for issue in issues:
        start = time.monotonic()
        written[rig.maya.comment(issue, "@agent please look at this").id] = start
        rig.wait("the acknowledgement", lambda: rig.replies(issue))
        time.sleep(GAP_SECONDS)
    rig.wait("every reaction", lambda: all(issue.comments[0].reactions for issue in issues))
    seconds, cpu = time.monotonic() - began, cpu_seconds(pid) - cpu
    steps = sum(steps_of(model)) - steps
    delay = p95([rig.github.requests(f"^POST .*/comments/{comment}/reactions")[0].arrived - start
                 for comment, start in written.items()])

    megabytes = peak_mib(pid) * MB_PER_MIB
    judge(Goal.CROWD, f"The daemon's peak memory, {label}", f"{megabytes:.0f} MB", "under 300 MB",
          megabytes < 300)
    # Workers that were starved would make the daemon look frugal.
    at_full_pace = cpu / steps * len(model.sessions) / LATENCY_SECONDS
    judge(Goal.CROWD, f"Its CPU at full pace, {label}", f"{at_full_pace:.2f} of a core",
          "under 0.5", at_full_pace < 0.5)
    judge(Goal.CROWD, f"The slowest of {MENTIONS} reactions, {label}", f"{delay * 1000:.0f} ms",
          "under 1 s", delay < 1)
    show("  Steps a second, and the daemon's CPU for each",
         f"{steps / seconds:.0f} of {len(model.sessions) / LATENCY_SECONDS:.0f}, "
         f"{cpu / steps * 1000:.2f} ms")
    show("  Memory with hands and sandboxes", f"{memory_mib(family(pid)):.0f} MiB PSS")


def main(workers: int) -> None:
    with Stepper(10**6, LATENCY_SECONDS) as model, Rig(model) as rig:
        hook = rig.listen_for_webhooks()
        rig.configure(workers={"max": workers}, budget={"daily_tokens": 10**12},
                      github={"poll_seconds": 5, "write_interval_ms": 1000})
        rig.start()
        rig.github.add_webhook(*hook)
        began = time.monotonic()
        request_work(rig, workers)
        wait_until(model, workers, 1)
        show(f"From {workers} requests to every worker's first result",
             f"{time.monotonic() - began:.1f} s")
        measure(rig, model, "short histories")

        model.output_bytes = LONG_STEP_BYTES
        before = sum(steps_of(model))
        rig.wait("long histories", lambda: sum(steps_of(model)) >= before + LONG_STEPS * workers,
                 seconds=900)
        model.output_bytes = 0
        measure(rig, model, f"histories of {LONG_STEPS * LONG_STEP_BYTES // 1000} kB")
        assert rig.daemon.status()["tickets"]["working"] == workers


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 256)
