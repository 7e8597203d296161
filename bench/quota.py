"""The share of GitHub's hourly limit that 200 quiet repositories spend.

Usage: bench/run quota [MINUTES]     The default is 1; only 60 measures a whole hour.
"""

import sys
import time

from figures import cpu_seconds, memory_mib, pid_of, scripted_rig, show
from kit.rig import ROLES

REPOSITORIES = 200
HOURLY_LIMIT = 5000


def main() -> None:
    minutes = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    with scripted_rig() as (_, rig):
        names = [rig.github.add_repository(f"acme/quiet-{n}", {"README": "Quiet."}, ROLES).full_name
                 for n in range(REPOSITORIES)]
        rig.configure(github={"repositories": names})
        log = rig.github.log

        def take() -> tuple[int, int]:
            answered = [each.status for each in log if each.status]
            del log[:len(answered)]
            return sum(status != 304 for status in answered), len(answered)

        started = time.monotonic()
        rig.daemon.launch()
        rig.wait("the daemon to be ready", rig.daemon.is_ready, seconds=900)
        show(f"First contact with {REPOSITORIES} repositories, once",
             f"{take()[0]} counted, {time.monotonic() - started:.0f} s")
        cpu = cpu_seconds(pid_of(rig))
        by_minute = []
        for _minute in range(minutes):
            time.sleep(60)
            by_minute.append(take())
        counted = sum(spent for spent, _all in by_minute)
        show(f"Rate limit spent by them in the next {minutes} min",
             f"{counted} ({counted / HOURLY_LIMIT:.1%})", "under 5% in an hour")
        show("The last minute in which any of that was spent",
             str(max((n for n, (spent, _all) in enumerate(by_minute, 1) if spent), default="none")))
        show("Their requests in the busiest minute, 304s included",
             str(max(every for _spent, every in by_minute)), "under 900")
        show("The daemon meanwhile",
             f"{(cpu_seconds(pid_of(rig)) - cpu) / (60 * minutes):.2%} CPU, "
             f"{memory_mib([pid_of(rig)]):.1f} MiB PSS")


if __name__ == "__main__":
    main()
