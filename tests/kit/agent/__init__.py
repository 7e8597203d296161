"""Stories in which an outside coding agent is the worker, and steps for its scripted model."""

import re
from pathlib import Path
from typing import Any

from kit import sample
from kit.model import Conversation, Reply, call, say, steps
from kit.model.worker import Step
from kit.story import Story

SCRIPTED_AGENT = Path(__file__).resolve().with_name("scripted.py")


def bash(command: str) -> Reply:
    return call("bash", command=command, description="A scripted command")


def ours(tool: str, **arguments: Any) -> Reply:
    """A call of one of superagent's tools, under the name that the agent gives it."""
    return call(f"superagent_{tool}", **arguments)


def report_pull(conversation: Conversation) -> Reply:
    address = re.search(r"https?://\S+/pulls?/\d+", conversation.text)
    if not address:
        return ours("report", status="failed", text=f"No pull request: {conversation.results()}")
    return ours("report", status="ready", text=f"{sample.RESULT} {address[0]}")


FIX_COMMAND = (f"sed -i 's/or first))/or first) + 1)/' pages.py && {sample.TEST_COMMAND} && "
               f"git commit -qam '{sample.TITLE}'")
PUBLICATION = {"title": sample.TITLE, "body": "`parse()` stopped one page short."}
FIX_STEPS: list[Step] = [bash(FIX_COMMAND), ours("publish", **PUBLICATION), report_pull,
                         say("Done.")]
# Runs until the test makes the file `go` beside the file `waiting`.
LONG_COMMAND = "touch /tmp/waiting; until [ -e /tmp/go ]; do sleep 0.2; done; echo finished"


class AgentStory(Story):
    """The worker is the scripted agent, unless a test calls `use_agent` for another."""

    def setUp(self) -> None:
        super().setUp()
        self.model.worker = steps(*FIX_STEPS)
        self.rig.configure(policy={"mode": "off"}, workers={"agent": "guest"})
        self.use_agent(command=f"python3 {SCRIPTED_AGENT}", mounts=[str(SCRIPTED_AGENT.parent)])

    def use_agent(self, **keys: Any) -> None:
        self.rig.configure(agents={"guest": keys})

    def requests_charged(self) -> int:
        """Less the reviewer's."""
        spend = self.daemon.status()["spend"]["by_repository"]
        return (int(spend.get(self.repository.full_name, {}).get("requests", 0))
                - len(self.model.conversations("reviewer")))

    def wait_for_long_command(self) -> Path:
        """Gives the file that ends it."""
        found = self.rig.wait("the long command", lambda: self.daemon.files_named("waiting"))
        return found[0].with_name("go")

    def check_steering(self) -> None:
        """New words end a command that would never end, and reach the model at once."""
        self.model.worker = steps(
            bash(LONG_COMMAND),
            lambda it: ours("report", status="ready",
                            text=f"I heard: {it.inputs('trigger')[-1]['text']}"))
        self.rig.start()
        issue = self.rig.mention().issue
        self.wait_for_long_command()
        self.maya.comment(issue, "leave it, it was my mistake")
        self.rig.wait_for_reply(issue, "I heard: leave it, it was my mistake")
        self.assertEqual(len(self.model.conversations("worker")), 2)

    def check_slow_publication(self) -> None:
        """A call that outlasts `hold_seconds` runs once, and its result comes as a prompt."""
        self.use_agent(hold_seconds=1)
        self.rig.set_recipe(test=LONG_COMMAND)
        self.rig.start()
        request = self.rig.mention()
        go = self.wait_for_long_command()
        self.rig.wait("the agent to be let go", lambda: "cancelled the turn" in self.daemon.log())
        go.touch()
        pull = self.assert_fixed_once(request)
        result, = self.model.conversations("worker")[-1].inputs("result")
        self.assertEqual(result["tool"], "publish")
        self.assertIn(pull.url, result["text"])
