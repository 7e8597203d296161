"""The Router's batching, and a working half hour, in virtual time: see virtual/.

The engine and the store are real. The models are scripted, so this measures scheduling and not
judgement, and the figures are the same on any machine. Tokens are estimated from bytes.
"""

import json
import subprocess
from bisect import bisect_right
from dataclasses import dataclass
from statistics import mean, median

from figures import judge, p95, show
from goals import Goal
from kit.daemon import PROGRAM
from kit.messages import Json

RATES = (1, 5, 10, 20, 40, 100, 200, 400)
LEAST_MINUTES = 15
LEAST_TRIGGERS = 500
SEEDS = range(1, 6)
REQUESTS = 20
DEFAULT_WORKERS = 8


def run(*arguments: object) -> Json:
    return dict(json.loads(subprocess.check_output(
        [PROGRAM.with_name("virtual-bench"), *map(str, arguments)])))


def requests_in(figures: Json) -> int:
    return sum(figures[kind] for kind in ("deciding", "relaying", "compacting", "other"))


@dataclass
class Stream:
    per_decision: float  # All requests but those that only relay reports.
    with_relays: float
    largest_backlog: int
    is_bounded: bool


def stream(rate: int, *variant: str) -> Stream:
    figures = run("batching", rate, max(LEAST_MINUTES, LEAST_TRIGGERS // rate), *variant)
    asked, count = figures["asked"], len(figures["asked"])
    waits = [done - at for at, done in zip(asked, figures["acknowledged"])]
    acknowledged = sorted(figures["acknowledged"])
    backlog = [n - bisect_right(acknowledged, at) for n, at in enumerate(asked, 1)]
    # A backlog that grows steadily is 5/3 as large in the last third as in the middle one. Reports
    # that the Router leaves for three minutes are posted as written, which would hide a backlog.
    middle, last = mean(backlog[count // 3:-count // 3]), mean(backlog[-count // 3:])
    result = Stream((requests_in(figures) - figures["relaying"]) / count,
                    requests_in(figures) / count, max(backlog),
                    last <= 1.2 * middle + 1 and not figures["unrelayed"])
    show(", ".join([f"{rate} triggers a minute", *variant]),
         f"{result.per_decision:.3f} requests a decision ({result.with_relays:.2f} with relays), "
         f"{figures['compacting']} compactions, batch {count / figures['deciding']:.1f}, "
         f"decided in {median(waits):.1f} s (p95 {p95(waits):.1f}), backlog at most "
         f"{result.largest_backlog}, {'bounded' if result.is_bounded else 'GROWING'}")
    return result


def batching() -> None:
    streams = [stream(rate) for rate in RATES]
    calm, busy = streams[0], streams[-1]
    judge(Goal.BATCHING, f"Requests per decision at {RATES[0]} a minute",
          f"{calm.per_decision:.3f}; {calm.with_relays:.2f} with the result's relay", "at most 1",
          calm.per_decision <= 1)
    judge(Goal.BATCHING, f"Backlog at {RATES[-1]} a minute",
          f"at most {busy.largest_backlog}, {'bounded' if busy.is_bounded else 'growing'}",
          "bounded", busy.is_bounded)
    for rate in (10, 20, 30, 40):
        stream(rate, "extrapolated")


def completion(runs: list[Json]) -> tuple[str, float]:
    """In words, and the share by which its p95 exceeds that of the work itself."""
    done, work = ([each for figures in runs for each in figures[name]]
                  for name in ("completion", "work"))
    excess = p95(done) / p95(work) - 1
    return (f"{p95(done) / 60:.1f} min, {excess:+.1%}; each takes "
            f"{median(a - b for a, b in zip(done, work)):.0f} s more", excess)


def workday() -> None:
    direct = [run("workday", seed, REQUESTS) for seed in SEEDS]
    routed = [run("workday", seed, REQUESTS, "through-the-router") for seed in SEEDS]
    words, excess = completion(direct)
    judge(Goal.WORKDAY, "p95 completion, with a slot for each request", words,
          "within 5% of the work's", excess <= 0.05)
    judge(Goal.WORKDAY, f"The same with the default of {DEFAULT_WORKERS} slots",
          completion([run("workday", seed, DEFAULT_WORKERS) for seed in SEEDS])[0], "", None)
    show("The same without pass-through", completion(routed)[0])
    for figures in direct + routed:
        figures["requests"] = requests_in(figures)
    for name, key in (("requests", "requests"), ("decisions", "triggers"),
                      ("input tokens", "input_tokens")):
        ours, without = (mean(figures[key] for figures in runs) for runs in (direct, routed))
        judge(Goal.WORKDAY, f"Router {name} in a run",
              f"{ours:,.0f}; pass-through saved {1 - ours / without:.0%}", "", None)


if __name__ == "__main__":
    batching()
    workday()
