"""From a mention to a pull request, on a local fake GitHub."""

import argparse
import os
import signal
import sys
import textwrap
import time
import tomllib
from contextlib import suppress
from pathlib import Path

from kit import sample
from kit.github import Comment, Pull
from kit.messages import Json
from kit.model import ScriptedModel, accept, router, steps
from kit.rig import Rig
from kit.transcript import thread_text
from kit.waiting import PATIENCE
from kit.web import Web

LIVE_SECONDS = 900
# What the daemon may need to reach a real model from the operator's network.
NETWORK_VARIABLES = ["https_proxy", "HTTPS_PROXY", "http_proxy", "all_proxy", "ALL_PROXY",
                     "SSL_CERT_FILE", "SSL_CERT_DIR"]


def _fail(code: int, message: str) -> SystemExit:
    print(message, file=sys.stderr)
    return SystemExit(code)


def _heading(text: str) -> None:
    print(f"\n── {text} ".ljust(80, "─"), flush=True)


def _operators_models() -> Json:
    file = Path(os.environ.get("SUPERAGENT_CONFIG")
                or Path.home() / ".config/superagent/config.toml")
    try:
        return dict(tomllib.loads(file.read_text(encoding="utf-8-sig"))["models"])
    except (OSError, ValueError, KeyError) as error:
        raise _fail(2, f"--live takes its [models] from {file}, but cannot read them ({error}).\n"
                       "Write a config with `build/superagent init`, or set SUPERAGENT_CONFIG.")


def _use_models(rig: Rig, models: Json) -> None:
    keys = [model["api_key_env"] for model in models.values() if "api_key_env" in model]
    if missing := [name for name in keys if not os.environ.get(name)]:
        raise _fail(3, f"{missing[0]} is not set. Export the model's key under that name.")
    rig.configure(models=None, timing=None)
    rig.configure(models=models, budget={"ticket_requests": 40})
    rig.daemon.environment |= {name: os.environ[name] for name in keys + NETWORK_VARIABLES
                               if name in os.environ}
    rig.daemon.environment["no_proxy"] = f"127.0.0.1,localhost,{os.environ.get('no_proxy', '')}"


def _follow(rig: Rig, request: Comment, seconds: float) -> None:
    """Says what happens, until the request has been answered."""
    began, told = time.monotonic(), set[str]()

    def is_over() -> bool:
        replies = rig.replies(request.issue)
        happened = ["agent reacts with 👀"] if request.reactions else []
        happened += ["agent acknowledges"] if replies else []
        happened += [f"agent opens {pull.url}" for pull in rig.repository.pulls]
        happened += ["agent replies"] if replies[1:] else []
        for event in (each for each in happened if each not in told):
            told.add(event)
            print(f"{time.monotonic() - began:6.1f} s  {event}", flush=True)
        return bool(replies[1:])

    rig.wait("the agent's final reply", is_over, seconds)
    rig.settle()


def _show_jobs(model: ScriptedModel) -> None:
    for last in model.conversations("worker")[-1:]:
        _heading("What the worker's commands printed in the sandbox")
        for name, job in zip(["tests before the edit", "tests after it", "commit"], last.jobs):
            print(f"{name}: exit code {job['exit_code']}")
            print(textwrap.indent("\n".join(job["text"].strip().splitlines()[-3:]), "    "))


def _holds_fix(pull: Pull, live: bool) -> bool:
    # A real model's code is never run outside the sandbox, so only its place can be checked.
    return pull.read("pages.py") != sample.FILES["pages.py"] and (live or sample.FIX in pull.diff())


def _demonstrate(rig: Rig, model: ScriptedModel, live: bool) -> None:
    rig.start()
    _heading(f"maya comments: {sample.REQUEST}")
    request = rig.mention()
    _follow(rig, request, LIVE_SECONDS if live else PATIENCE)
    _show_jobs(model)
    for issue in rig.repository.live_issues:
        _heading("The pull request" if isinstance(issue, Pull) else "The thread")
        print(thread_text(issue))
    _heading("superagent status")
    print(rig.daemon.cli("status").stdout)
    if not any(_holds_fix(pull, live) for pull in rig.repository.pulls):
        raise AssertionError("No pull request with the fix appeared.")


def _has_terminal() -> bool:
    # Reading from a terminal would stop a job in the background.
    with suppress(OSError):
        return sys.stdout.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return False


def _stay_open(web: Web) -> None:
    _heading("The dashboard")
    print(f"Open {web.link()}\nto see this ticket's timeline, transcript and diff.")
    with suppress(EOFError, KeyboardInterrupt):
        input("Press Enter to end the demo. ")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/superagent demo", description=__doc__)
    parser.add_argument("--live", action="store_true", help="use the [models] of your config")
    live = parser.parse_args().live
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ScriptedModel() as model, Rig(model) as rig:
        model.router = router(lambda trigger: accept(trigger, name="fix-parse"))
        model.worker = steps(*sample.FIX_STEPS)
        rig.configure(policy={"mode": "off"}, workers={"test": sample.TEST_COMMAND})
        web = Web(rig)
        if live:
            _use_models(rig, _operators_models())
        print("The daemon, gh, git and the sandbox are real. GitHub is a local fake.")
        print("The models are those of your config, and may charge for this." if live else
              "The model is scripted: it plays fixed steps. `demo --live` uses your real one.")
        try:
            _demonstrate(rig, model, live)
        except AssertionError as failure:
            print(f"{rig.diagnosis()}\n\nThe demo failed. {failure}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
        if _has_terminal():
            _stay_open(web)
    print("The demo is over, and has left nothing behind.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
