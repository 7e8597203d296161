"""The project's goals, and the table of how one run did against them."""

import json
import os
from dataclasses import asdict, dataclass
from enum import Enum
from pathlib import Path

RESULTS_VARIABLE = "SUPERAGENT_BENCH_RESULTS"


class Goal(Enum):
    COST = "The cost of a task, beside the best peer"
    STEP = "Worker overhead per step"
    BUSY_MEMORY = "Memory with busy workers"
    IDLE = "Idle, with 1,000 waiting tickets"
    CROWD = "256 workers at once"
    PODS = "Workers in pods"
    REACTION = "Mention to reaction"
    FIRST_REQUEST = "Accept to the worker's first request"
    WARM_START = "Accept to the first command, from a snapshot"
    PUBLISH = "A publish, beyond its tests"
    INTAKE = "Durable intake"
    MILLION = "A million triggers stored"
    DASHBOARD = "A million triggers and 10,000 tickets"
    BATCHING = "Router batching, in virtual time"
    WORKDAY = "300 messages, in virtual time"


@dataclass(frozen=True)
class Result:
    goal: str  # The name of a Goal.
    measure: str
    figure: str
    target: str
    met: bool | None  # None if the goal is only to report it.


def record(result: Result) -> None:
    """Keeps it for the table, if this benchmark is part of a whole run."""
    if file := os.environ.get(RESULTS_VARIABLE):
        with open(file, "a") as results:
            results.write(json.dumps(asdict(result)) + "\n")


def recorded(file: Path) -> list[Result]:
    return [Result(**json.loads(line)) for line in file.read_text().splitlines()]


def table(results: list[Result]) -> str:
    """In Markdown. A goal without a result is shown as not measured."""
    verdicts = {True: "met", False: "MISSED", None: "reported"}
    rows = [["Goal", "Measure", "superagent", "Target", "Verdict"]]
    for goal in Goal:
        own = [["", each.measure, each.figure, each.target, verdicts[each.met]]
               for each in results if each.goal == goal.name] or [["", "", "", "", "NOT MEASURED"]]
        own[0][0] = goal.value
        rows += own
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
