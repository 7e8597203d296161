"""What a task costs in model requests and input, with the same decisions in each harness.

It needs root, to run in a network namespace that has loopback only.
"""

import time
from dataclasses import astuple
from typing import Iterator

from agents import PEERS, Command, isolate, peer_session
from figures import judge, show
from goals import Goal
from kit.rig import Rig
from replayer import Cost, Replayer, files_for, filler
from transcripts import Step, Transcript, load_all

CACHE_MINUTES = 1


def wake(rig: Rig, model: Replayer, step: Step) -> None:
    pull = rig.repository.pulls[-1]
    if step.woken_by == "check":
        rig.github.set_check(rig.repository, pull.head_sha, "test", "failure",
                             summary=filler(step.news), actions=False)
        return
    # A review comes the next day, when no cache is left.
    time.sleep(CACHE_MINUTES * 60)
    model.cache.clear()
    rig.maya.review(pull, "REQUEST_CHANGES", filler(step.news, "Please."))


def our_costs(transcripts: list[Transcript]) -> Iterator[Cost]:
    """One daemon takes them in turn, so the Router's history grows as it would."""
    with Replayer() as model, Rig(model, files_for(transcripts)) as rig:
        rig.configure(models={role: {"cache_minutes": CACHE_MINUTES}
                              for role in ("router", "worker")}, policy={"mode": "off"})
        rig.set_recipe(test="true", review_rounds=0)  # The peers have no reviewer.
        rig.start()
        for task, transcript in enumerate(transcripts):
            model.begin(task, transcript, is_peer=False)
            issue = rig.maya.open_issue(rig.repository, "A fault", filler(transcript.request))
            rig.maya.comment(issue, "@agent please fix this")
            for at, step in enumerate(transcript.steps):
                if step.woken_by:
                    rig.settle()
                    wake(rig, model, step)
                left = len(transcript.steps) - at
                rig.wait(f"step {at} of {transcript.source}", lambda: len(model.left) < left)
            rig.wait_for_reply(issue, "Fixed.")
            rig.settle()
            assert len(rig.repository.pulls) == task + 1
            yield model.cost


def peer_costs(transcripts: list[Transcript], command: Command) -> Iterator[Cost]:
    for task, transcript in enumerate(transcripts):
        with Replayer() as model:
            model.begin(task, transcript, is_peer=True)
            with peer_session(command, f"{model.url}/v1", filler(transcript.request, "Fix this."),
                              files_for(transcripts)) as process:
                process.wait(300)
            assert not model.left and not model.errors, model.errors
            yield model.cost


def words_for(cost: Cost) -> str:
    return (f"{cost.requests:3} requests, {cost.input / 1000:5.0f} kB, "
            f"{cost.uncached / 1000:4.0f} kB uncached, {cost.unshared / 1000:4.0f} kB unshared")


def main() -> None:
    transcripts = load_all()
    costs = {"superagent": list(our_costs(transcripts))}
    costs |= {name: list(peer_costs(transcripts, command)) for name, command in PEERS.items()}
    for task, transcript in enumerate(transcripts):
        for name, each in costs.items():
            show(f"{transcript.source}: {name}", words_for(each[task]))
    totals = {name: Cost(*map(sum, zip(*map(astuple, each)))) for name, each in costs.items()}
    for name, total in totals.items():
        show(f"All {len(transcripts)}: {name}", words_for(total))

    ours = totals.pop("superagent")
    for measure, goal in (("requests", 1), ("input", 0.5), ("uncached", None), ("unshared", None)):
        least, best = min((getattr(total, measure), name) for name, total in totals.items())
        share = getattr(ours, measure) / least
        judge(Goal.COST, measure.capitalize(), f"{share:.2f} of {best}'s",
              f"at most {goal}" if goal else "", share <= goal if goal else None)


if __name__ == "__main__":
    isolate(__file__)
    main()
