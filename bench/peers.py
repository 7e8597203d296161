"""The measures of steps.py for superagent and its peers, side by side.

It needs root, to run in a network namespace that has loopback only.
"""

from agents import isolate, peer, superagent
from figures import judge
from goals import Goal
from steps import measure


def compare(goal: Goal, what: str, figures: dict[str, float], unit: str, factor: int) -> None:
    ours = figures.pop("superagent")
    best = min(figures, key=figures.__getitem__)
    judge(goal, what, f"{ours:.1f} {unit}, 1/{figures[best] / ours:.1f} of the best peer's",
          f"at most 1/{factor} of {best}'s {figures[best]:.1f} {unit}",
          ours * factor <= figures[best])


def main() -> None:
    costs = {"superagent": measure("superagent", superagent)}
    costs |= {name: measure(name, peer(name)) for name in ("dsh", "Codex")}
    for step in costs["superagent"].step_ms:
        compare(Goal.STEP, f"Around step {step:,}",
                {name: each.step_ms[step] for name, each in costs.items()}, "ms", 2)
    for workers in costs["superagent"].memory_mib:
        compare(Goal.BUSY_MEMORY, f"PSS with {workers} workers",
                {name: each.memory_mib[workers] for name, each in costs.items()}, "MiB", 10)


if __name__ == "__main__":
    isolate(__file__)
    main()
