"""A worker's overhead per step, and memory with busy workers."""

import time
from dataclasses import dataclass
from statistics import median

from agents import Agent, superagent
from figures import family, memory_mib, show, spread_ms
from kit.waiting import wait_for
from stepper import Stepper

STEPS = 1020


@dataclass
class Costs:
    step_ms: dict[int, float]  # Around that step.
    memory_mib: dict[int, float]  # With that many busy workers.


def wait_until(model: Stepper, sessions: int, steps: int) -> None:
    def reached() -> bool:
        assert not model.errors, model.errors[0]
        time.sleep(0.5)
        return sum(len(each.gaps) >= steps for each in list(model.sessions.values())) == sessions
    wait_for(f"{steps} steps", reached, 900)


def measure(name: str, agent: Agent) -> Costs:
    with Stepper(STEPS) as model, agent(model, 1):
        wait_until(model, 1, STEPS)
        [session] = model.sessions.values()
    costs = Costs({}, {})
    for step, gaps in ((10, session.gaps[1:21]), (1000, session.gaps[980:])):
        costs.step_ms[step] = median(gaps) * 1000
        show(f"{name}: overhead per step, around step {step:,}", spread_ms(gaps))
    show(f"{name}: requests that start with the whole of the last",
         f"{session.extensions} of {STEPS}")

    for sessions in (8, 32):
        with Stepper(STEPS, latency_seconds=0.2) as model, agent(model, sessions) as pids:
            wait_until(model, sessions, 3)
            samples = []
            for _ in range(20):
                samples.append(memory_mib([each for pid in pids for each in family(pid)]))
                time.sleep(0.1)
            assert not any(each.finished for each in model.sessions.values())
        costs.memory_mib[sessions] = median(samples)
        show(f"{name}: memory with {sessions} busy workers", f"{median(samples):.0f} MiB PSS")
    return costs


if __name__ == "__main__":
    measure("superagent", superagent)
