"""The commands, and the Router's tools, with 1,000 tickets and with 10,000. Half of them wait.

Commands are timed whole, with the start of the process. `emit` is in intake.py.

Usage: bench/run wide_cli [TICKETS...]
"""

import json
import subprocess
import sys
import time
from typing import Callable

from figures import Meter, scripted_rig, show, timed
from kit.daemon import PROGRAM
from kit.model import Conversation, Reply, ScriptedModel, accept, call, report, router
from kit.rig import Rig

TOPICS = ["login", "export", "billing", "search", "upload", "invoice", "timeout"]


def add_tickets(rig: Rig, model: ScriptedModel, first: int, end: int) -> None:
    def work(conversation: Conversation) -> Reply:
        model.log.clear()
        text = conversation.mandate["text"]
        return report("blocked" if int(text.split()[-1]) % 2 else "ready", f"I looked at: {text}")

    model.router = router(lambda trigger: accept(trigger, repository="none"))
    model.worker = work
    meter = Meter(rig)
    rig.daemon.cli("emit", stdin="\n".join(json.dumps(
        {"key": f"k{n}", "thread": f"t{n}", "sender": "maya", "standing": "explicit",
         "text": f"Why does {TOPICS[n % len(TOPICS)]} fail for customer {n}"})
        for n in range(first, end))).check_returncode()
    rig.wait("the tickets", rig.daemon.is_idle, seconds=1800)
    show(f"{end - first:,} more requests, each to its result", meter.reading())


def time_command(rig: Rig, *words: str) -> None:
    usage = rig.directory / "usage"
    meter = Meter(rig)
    done = subprocess.run(["time", "-o", usage, "-f", "%U %S %M", PROGRAM, *words],
                          env=rig.daemon.environment, cwd=rig.directory, capture_output=True)
    reading = meter.reading()
    assert done.returncode == 0, done
    user, system, kib = map(float, usage.read_text().split())
    show(f"  {' '.join(words)}",
         f"{reading}; itself {(user + system) * 1000:.0f} ms CPU, {kib / 1024:.0f} MiB")


def time_commands(rig: Rig, model: ScriptedModel, size: int) -> None:
    waiting = rig.daemon.tickets("waiting")[0]["id"]
    model.router = router(lambda _: {"kind": "ignore", "reply": "All is well."})
    for line in ("status", "status --json", "tickets", "tickets --json", f"show {waiting}",
                 "show th1", "show tg1", "search login", f"search customer {size - 1}",
                 f"why k{size - 1}", "observed", "memory add Be brief", "memory list", "logs",
                 f"backup copy-{size}.db", "ask How are things", f"note {waiting} Look again",
                 f"pause {waiting}", f"stop {waiting}", f"retry {waiting}", "pause --drain",
                 "resume", "reload", "doctor", "completion bash", "manual"):
        time_command(rig, *line.split())
    rig.wait("the daemon to be idle", rig.daemon.is_idle)
    show("  A stop", f"{timed(rig.daemon.stop)[0] * 1000:.0f} ms")
    show("  A start, to ready", f"{timed(rig.start)[0] * 1000:.0f} ms")


def time_router_tool(rig: Rig, model: ScriptedModel, make_call: Callable[[str], Reply]) -> None:
    """None of these settles its trigger, so another request follows."""
    begun: list[tuple[str, Reply, Meter]] = []
    results = []

    def script(conversation: Conversation) -> Reply:
        if not begun:
            trigger = conversation.new_inputs("trigger")[0]["id"]
            begun.append((trigger, make_call(trigger), Meter(rig)))
            return begun[0][1]
        trigger, reply, meter = begun[0]
        results.append(conversation.results()[-1])
        tool, arguments = reply.calls[0]
        show(f"  The Router's {tool} {json.dumps(arguments)[:40]}",
             meter.reading(conversation.request.arrived))
        return call("reply", to=trigger, text="Done.")

    model.router = script
    rig.daemon.cli("ask", f"Do it, {time.monotonic()}").check_returncode()
    assert results and not results[0].startswith("error:"), results


def time_router_tools(rig: Rig, model: ScriptedModel) -> None:
    def remembered() -> object:
        return next(each["id"] for each in rig.daemon.json("memory", "list")
                    if each["text"] == "Tabs.")

    for make_call in (
            lambda _: call("search", query="fail customer"),
            lambda _: call("read", id="tk2"),
            lambda _: call("read", id="ss1"),
            lambda cause: call("remember", text="Tabs.", scope="team", cause=cause),
            lambda cause: call("forget", id=remembered(), cause=cause),
            lambda cause: call("schedule", text="Tidy up.", cron="0 9 1 1 *", cause=cause)):
        time_router_tool(rig, model, make_call)


def main(sizes: list[int]) -> None:
    with scripted_rig() as (model, rig):
        rig.configure(budget={"daily_tokens": 10**12})
        rig.start()
        for first, size in zip([0, *sizes], sizes):
            add_tickets(rig, model, first, size)
            print(f"With {size:,} tickets:")
            time_router_tools(rig, model)
            time_commands(rig, model, size)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 10_000])
