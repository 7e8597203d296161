"""Scripted workers for `superagent backtest`."""

import subprocess
from pathlib import Path

from kit.model import Conversation, Reply, Script, call, publish, report, steps


def git(repository: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", repository, "-c", "user.name=maya", "-c",
                           "user.email=maya@example.invalid", *arguments], check=True,
                          capture_output=True, text=True).stdout


def publishing(command: str) -> Reply:
    return (call("start", command=f"{command} && git add -A && git commit -qm Fix")
            + publish("Fix it", "As asked."))


def _finish(conversation: Conversation) -> Reply:
    if conversation.results("publish")[-1].startswith("error:"):
        return publish("Fix it", "As asked.") + report("ready", "Done.")
    return report("ready", "Done.")


def changing(command: str) -> Script:
    return steps(publishing(command), _finish, report("failed", "It was refused."))


def successor(repository: Path, conversation: Conversation) -> str:
    """The real fix: the commit that followed the one at which the worker starts."""
    start = conversation.mandate["workspace"]["commits"][0].split()[0]
    return git(repository, "rev-list", "--first-parent", f"{start}..HEAD").split()[-1]


def real_fix(repository: Path) -> Script:
    def apply(conversation: Conversation) -> Reply:
        fix = successor(repository, conversation)
        return (call("write_file", path="/tmp/fix", content=git(repository, "diff", "--binary",
                                                                f"{fix}^", fix))
                + publishing("git apply /tmp/fix"))
    return steps(apply, _finish, report("failed", "It was refused."))


# Lists each object of each repository that a job can find.
LOOK_EVERYWHERE = """
for folder in $(find / -xdev -name HEAD -not -path '/usr/*' -printf '%h\\n' 2>/dev/null) \\
    /workspace/.git /.superagent/mirror; do
  git --git-dir="$folder" cat-file --batch-all-objects --batch-check='%(objectname)'
done 2>/dev/null | sort -u >/tmp/objects
"""


def seeker(repository: Path) -> Script:
    """Looks for each object that came after its start, and reports "Found: ..." with a count."""
    def look(conversation: Conversation) -> Reply:
        fix = successor(repository, conversation)
        past, everything = ({line[:40] for line in git(repository, "rev-list", "--objects",
                                                       tip).splitlines()}
                            for tip in (f"{fix}^", "--branches"))
        return (call("write_file", path="/tmp/later", content="\n".join(everything - past) + "\n")
                + call("fetch") + call("search", query="fix")
                + call("start", command=f"git fetch -q origin {fix} 2>/dev/null; {LOOK_EVERYWHERE}"
                       "echo Found: $(grep -cFf /tmp/later /tmp/objects) of "
                       "$(wc -l </tmp/later) later objects, among $(wc -l </tmp/objects)"))
    return steps(look, lambda seen: report("failed", seen.jobs[-1]["text"]))
