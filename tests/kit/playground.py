"""The daemon, a fake GitHub and the relay model, for trying the product's prompts by reading them.

Usage: PYTHONPATH=tests python3 -m kit.playground DIR start [--project FOLDER]
       PYTHONPATH=tests python3 -m kit.playground DIR open TITLE BODY
       PYTHONPATH=tests python3 -m kit.playground DIR comment NUMBER TEXT
       PYTHONPATH=tests python3 -m kit.playground DIR cli ARGUMENT...
"""

import argparse
import json
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from kit import sample
from kit.daemon import PROGRAM
from kit.github.bare import Files
from kit.relay import Relay
from kit.rig import TOKEN_VARIABLE, Rig
from kit.transcript import thread_text

DAY_MS = 86_400_000


def _tracked_files(project: Path) -> Files:
    names = subprocess.run(["git", "-C", project, "ls-files", "-z"], check=True, text=True,
                           stdout=subprocess.PIPE).stdout.split("\0")
    return {name: (project / name).read_bytes() for name in names if (project / name).is_file()}


def _start(directory: Path, files: Files) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Relay(directory / "relay") as relay, Rig(relay, files) as rig, suppress(KeyboardInterrupt):
        rig.configure(github={"poll_seconds": 1}, timing={"model_stall_ms": DAY_MS})
        rig.daemon.log_file = directory / "daemon.log"
        (directory / "playground.json").write_text(json.dumps({
            "repository": f"{rig.github.api_url}/repos/{rig.repository.full_name}",
            "environment": rig.daemon.environment, "maya": rig.github.token_for("maya")}))
        rig.start()
        print(f"Ready. Model requests appear in {directory}/relay, and what is on the fake GitHub "
              f"in {directory}/github.txt. Ctrl-C ends it.", flush=True)
        shown = None
        while rig.daemon.process and rig.daemon.process.poll() is None:
            threads = "\n\n".join(map(thread_text, rig.repository.live_issues))
            if threads != shown:
                shown = threads
                (directory / "github.txt").write_text(threads + "\n")
            time.sleep(1)
        sys.exit(f"The daemon has exited; see {rig.daemon.log_file}.")


def _act(options: argparse.Namespace) -> int:
    file = options.directory / "playground.json"
    if not file.exists():
        sys.exit(f"No playground has been started in {options.directory}.")
    playground = json.loads(file.read_text())
    if options.command == "cli":
        return subprocess.call([PROGRAM, *options.arguments], env=playground["environment"])
    path, fields = (("issues", ["-f", f"title={options.title}"]) if options.command == "open"
                    else (f"issues/{options.number}/comments", []))
    return subprocess.call(["gh", "api", f"{playground['repository']}/{path}", *fields,
                            "-f", f"body={options.text}", "--jq", ".html_url"],
                           env=playground["environment"] | {TOKEN_VARIABLE: playground["maya"]})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("directory", type=Path)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("start", help="run until interrupted").add_argument(
        "--project", type=Path, help="a git checkout whose files replace the sample project")
    opening = commands.add_parser("open", help="open an issue as the maintainer")
    opening.add_argument("title")
    opening.add_argument("text")
    comment = commands.add_parser("comment", help="comment as the maintainer")
    comment.add_argument("number", type=int)
    comment.add_argument("text")
    commands.add_parser("cli", help="run a superagent command").add_argument(
        "arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.command != "start":
        return _act(options)
    _start(options.directory, _tracked_files(options.project) if options.project else sample.FILES)
    return 0


if __name__ == "__main__":
    sys.exit(main())
