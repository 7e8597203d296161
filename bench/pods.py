"""Workers in the pods of a real one-node cluster, with the image present. It needs root.

A pod's own start runs from its creation until the API says that it runs, as a watch of ours sees
the two. The first command counts once its result has reached the model.
"""

import json
import subprocess
import threading
import time
import unittest
from statistics import median

from agents import request_work
from figures import family, judge, memory_mib, pid_of, show, spread_ms
from goals import Goal
from kit.kubernetes import NAMESPACE, PROJECT_IMAGE, Cluster
from kit.rig import Rig
from stepper import Stepper
from steps import wait_until

TICKETS = 5
STEPS = 100
WORKERS = 8


def time_starts(cluster: Cluster, rig: Rig, model: Stepper) -> None:
    created: dict[str, float] = {}
    running: dict[str, float] = {}
    path = f"/api/v1/namespaces/{NAMESPACE}/pods?watch=1"
    with subprocess.Popen([*cluster.command, "get", "--raw", path],
                          stdout=subprocess.PIPE) as watch:
        def note() -> None:
            for line in watch.stdout or ():
                pod = json.loads(line)["object"]
                created.setdefault(pod["metadata"]["name"], time.monotonic())
                if pod["status"]["phase"] == "Running":
                    running.setdefault(pod["metadata"]["name"], time.monotonic())

        threading.Thread(target=note, daemon=True).start()
        waits = []
        for ticket in range(1, TICKETS + 1):
            began = time.monotonic()
            rig.mention(f"@agent task {ticket}")
            rig.wait("the first result", lambda: sum(
                each.finished for each in list(model.sessions.values())) == ticket)
            waits.append((list(model.sessions.values())[-1].replied_at or 0) - began)
            rig.wait("the pod to go", lambda: not cluster.items())
        watch.terminate()
    own = [running[name] - created[name] for name in created]
    beyond = median(wait - start for wait, start in zip(waits, own, strict=True))
    show("Mention to the first command", spread_ms(waits))
    show("  The pod's own start", spread_ms(own))
    judge(Goal.PODS, "Mention to the first command, beyond the pod's own start",
          f"{beyond:.2f} s", "under 1 s", beyond < 1)


def time_steps(rig: Rig, model: Stepper, measure: str, prefix: str) -> None:
    model.sessions.clear()
    model.steps, model.prefix = STEPS, prefix
    rig.mention(f"@agent {measure}")
    wait_until(model, 1, STEPS)
    gaps = next(iter(model.sessions.values())).gaps[1:]
    judge(Goal.PODS, measure, spread_ms(gaps), "under 10 ms", median(gaps) < 0.01)


def main() -> None:
    with Cluster() as cluster, Stepper(1) as model, Rig(model) as rig:
        cluster.close_network()
        cluster.adopt(rig)
        hook = rig.listen_for_webhooks()
        rig.configure(policy={"mode": "off"}, github={"poll_seconds": 5},
                      budget={"daily_tokens": 10**12})
        rig.set_recipe(image=PROJECT_IMAGE)
        rig.start()
        rig.github.add_webhook(*hook)
        time_starts(cluster, rig, model)
        time_steps(rig, model, "A step that changes nothing", "")
        time_steps(rig, model, "A step that changes a file", "echo x >>new; ")

        model.sessions.clear()
        model.prefix, model.latency_seconds = "", 1
        request_work(rig, WORKERS)
        wait_until(model, WORKERS, 2)
        show(f"kubectl beside the daemon, for each of {WORKERS} pods",
             f"{memory_mib(family(pid_of(rig))[1:], 'Pss_Anon') / WORKERS:.1f} MiB of its own")


if __name__ == "__main__":
    try:
        main()
    except unittest.SkipTest as why:
        print(why)
