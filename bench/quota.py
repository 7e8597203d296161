"""The share of GitHub's hourly limit that 200 quiet repositories spend.

Each has had a comment since the first contact. Their requests are counted until every list has been
polled again; nothing counts after that. To get there sooner the polls are hurried, which changes no
count. With MINUTES, a last restart is watched for that long at the default pace.

Usage: bench/run quota [MINUTES]
"""

import sys
import time

from figures import cpu_seconds, memory_mib, pid_of, scripted_rig, show
from kit.github.state import Repository
from kit.rig import AGENT, ROLES, TOKEN_VARIABLE, Rig

REPOSITORIES = 200
HOURLY_LIMIT = 5000
HURRIED_POLL_SECONDS = 0.015
GOAL = "under 5% in an hour"


def add_repositories(rig: Rig, count: int) -> list[Repository]:
    """Each has an issue from yesterday."""
    rig.github.hub.skew -= 86_400
    repositories = [rig.github.add_repository(f"acme/quiet-{n}", {}, ROLES) for n in range(count)]
    for repository in repositories:
        rig.maya.comment(rig.maya.open_issue(repository, "A thought"), "Later.")
    rig.github.hub.skew += 86_400
    rig.configure(github={"repositories": [each.full_name for each in repositories]})
    return repositories


def share(counted: int) -> str:
    return f"{counted} ({counted / HOURLY_LIMIT:.1%})"


def take(rig: Rig) -> tuple[int, int]:
    """The requests since the last call: those that count, and all."""
    answered = [each for each in list(rig.github.log) if each.status]
    del rig.github.log[:len(answered)]
    return sum(each.status not in (304, 401) and each.method == "GET"
               for each in answered), len(answered)


def counted_in_a_round(rig: Rig) -> int:
    def polled() -> int:
        return len({each.path for each in rig.github.requests(r"/pulls/comments$")
                    if each.status in (200, 304)})
    rig.wait("a poll of each", lambda: polled() == REPOSITORIES, seconds=900)
    return take(rig)[0]


def come_to_rest(rig: Rig, repositories: list[Repository]) -> None:
    rig.daemon.stop()
    rig.github.hub.skew += 60
    for repository in repositories:
        rig.maya.comment(repository.issues[1], "Not yet.")
    rig.github.hub.skew += 86_400
    take(rig)
    rig.daemon.launch()
    counted_in_a_round(rig)


def restart(rig: Rig) -> None:
    rig.daemon.stop()
    take(rig)
    rig.daemon.launch()


def watch(rig: Rig, minutes: int) -> None:
    rig.configure(github={"poll_seconds": 5})
    restart(rig)
    by_minute = []
    for _ in range(minutes):
        time.sleep(60)
        by_minute.append(take(rig))
    show(f"Counted in {minutes} min from a restart, at the default pace",
         share(sum(spent for spent, _all in by_minute)), GOAL)
    show("Requests in the busiest minute, 304s included",
         str(max(every for _spent, every in by_minute)), "under 900")
    show("The daemon meanwhile", f"{cpu_seconds(pid_of(rig)) / (60 * minutes):.2%} CPU, "
                                 f"{memory_mib([pid_of(rig)]):.1f} MiB PSS")


def main() -> None:
    with scripted_rig() as (_, rig):
        repositories = add_repositories(rig, REPOSITORIES)
        rig.configure(github={"poll_seconds": HURRIED_POLL_SECONDS})
        rig.daemon.launch()
        rig.wait("the daemon to be ready", rig.daemon.is_ready, seconds=900)
        show(f"Counted in the first contact with {REPOSITORIES} repositories, once",
             share(take(rig)[0]))
        show("Counted after it", share(counted_in_a_round(rig)), GOAL)
        come_to_rest(rig, repositories)
        restart(rig)
        show("Counted after a restart", share(counted_in_a_round(rig)), GOAL)

        rig.daemon.environment[TOKEN_VARIABLE] = rig.github.token_for(AGENT)
        restart(rig)
        show("Counted with a new token, which an App gets every hour",
             share(counted_in_a_round(rig)), GOAL)
        if len(sys.argv) > 1:
            watch(rig, int(sys.argv[1]))


if __name__ == "__main__":
    main()
