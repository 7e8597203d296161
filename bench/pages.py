"""Three commands and the dashboard's pages, with a million triggers and 10,000 tickets.

The triggers come through `emit`; the tickets are written into the stopped daemon's store. A page is
timed as all the calls that it makes, one after another and without a browser. Commands are timed
whole, with the start of a process. The open dashboard is a client that asks as the board does.

Usage: bench/run pages [--triggers N]
"""

import argparse
import threading
from contextlib import contextmanager
from statistics import median
from typing import Iterator

from figures import cpu_seconds, judge, p95, pid_of, scripted_rig, show, spread_ms, timed
from goals import Goal
from history import fill_with_tickets
from intake import SAMPLE, emit_seconds
from kit.messages import Json
from kit.rig import Rig
from kit.web import Web
from recall import TRIGGERS

TICKETS = 10_000
LIMIT_SECONDS = 0.1
REST_SECONDS = 0.7  # As in the dashboard's live.js.
ROUNDS = 5
TICKET: Json = {"ticket": "tk5000"}

Calls = list[tuple[str, Json]]
FRAME: Calls = [("attention", {})]
PAGES: dict[str, Calls] = {
    "board": [("board", {}), ("problems", {})],
    "tickets": [("browse", {})],
    "tickets, a filter that matches none": [("browse", {"text": "nothing"})],
    "a ticket's timeline": [("ticket", TICKET), ("timeline", TICKET)],
    "a ticket's transcript": [("ticket", TICKET), ("transcript", {"id": "tk5000"})],
    "a ticket's jobs": [("ticket", TICKET), ("jobs", TICKET), ("output", {"job": "jb15000"})],
    "inbox": [("inbox", {})],
    "inbox, a fate that none has met": [("inbox", {"fate": "set_aside"})],
    "inbox, candidates": [("inbox", {"fate": "observed"})],
    "chat": [("chat", {"thread": "dashboard"})],
    "outcomes": [("outcomes", {})],
    "spend": [("spend", {}), ("budget", {})],
    "memory": [("memories", {})],
    "health": [(name, {}) for name in ("status", "sources", "machines", "routers")],
}


@contextmanager
def open_dashboard(web: Web) -> Iterator[None]:
    closed = threading.Event()

    def watch() -> None:
        version = ""
        while not closed.is_set():
            version = web.call("changes", version=version)["version"]
            web.call("attention")
            web.call("board")
            closed.wait(REST_SECONDS)

    thread = threading.Thread(target=watch)
    thread.start()
    yield
    closed.set()
    web.call("pause")  # A change, which ends its wait.
    thread.join()
    web.call("resume")


def report(measure: str, seconds: list[float]) -> None:
    judge(Goal.DASHBOARD, measure, spread_ms(seconds), "under 100 ms", p95(seconds) < LIMIT_SECONDS)


def time_pages(rig: Rig, web: Web) -> None:
    assert len(rig.daemon.tickets()) == TICKETS
    for command in ("status", "tickets", "outcomes"):
        report(f"superagent {command} --json",
               timed(lambda: rig.daemon.cli(command, "--json").check_returncode(), times=20))
    report("/metrics", timed(lambda: web.fetch("/metrics", web.bearer), times=20))
    slowest = [0.0]
    for page, calls in PAGES.items():
        before = cpu_seconds(pid_of(rig))
        seconds = timed(lambda: [web.call(name, **arguments)
                                 for name, arguments in FRAME + calls], times=20)
        cpu_ms = (cpu_seconds(pid_of(rig)) - before) / len(seconds) * 1000
        show(f"Page: {page}", f"{spread_ms(seconds)}, {cpu_ms:.0f} ms of CPU")
        slowest = max(slowest, seconds, key=p95)
    report("The slowest page", slowest)


def time_intake(rig: Rig, web: Web, stored: int) -> None:
    alone, watched = [], []
    for first in range(stored, stored + 2 * ROUNDS * SAMPLE, 2 * SAMPLE):
        alone.append(emit_seconds(rig, first, SAMPLE))
        with open_dashboard(web):
            watched.append(emit_seconds(rig, first + SAMPLE, SAMPLE))
    ratio = median(watched) / median(alone)
    judge(Goal.DASHBOARD, "Time for intake with the board open", f"{ratio:.2f} of that without",
          "within 1.1", ratio <= 1.1)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--triggers", type=int, default=TRIGGERS)
    triggers = parser.parse_args().triggers
    with scripted_rig() as (_, rig):
        web = Web(rig)
        rig.start()
        emit_seconds(rig, 0, triggers)
        rig.daemon.stop()
        fill_with_tickets(rig.daemon.state / "superagent.db", TICKETS)
        rig.start()
        time_pages(rig, web)
        time_intake(rig, web, triggers)


if __name__ == "__main__":
    main()
