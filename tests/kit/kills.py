"""Many requests, with the daemon killed again and again while it works on them."""

import os
import random
import re
import signal
import time
from collections import Counter

from kit.github import Comment
from kit.messages import Json
from kit.model import Conversation, Reply, accept, call, publish, report, router, wait
from kit.model.router import ACKNOWLEDGEMENT
from kit.processes import Process, descendants
from kit.rig import AGENT
from kit.story import Story
from kit.waiting import PATIENCE

PREPARE = "echo begun >.git/prepared && sleep 0.05 && echo whole >>.git/prepared"

# A run notes its own number first, so one that was started twice shows in the pull request.
JOB = """echo {run} >>runs.txt
sleep {seconds}
find .git -name '*.lock' -delete
cp .git/prepared prepared.txt && git add -A && git commit -qm 'Run {run}'"""


def _name(trigger: Json) -> Json:
    return accept(trigger, name="-".join(re.findall(r"request|\d+", trigger["text"])))


class KillStory(Story):
    def survive(self, requests: int, kills: int, seed: int) -> None:
        self._chance = random.Random(seed)
        self._killing = True
        self._doomed: list[Process] = []
        self.model.router = router(_name)
        self.model.worker = self._work
        self.rig.configure(policy={"mode": "off"}, workers={"max": 4, "prepare": PREPARE},
                           timing={"settle_ms": 1500})
        # Each start reads the followed pull requests afresh, and hundreds would use up the hour.
        self.github.hub.quota(self.github.hub.user(AGENT)).limit = 10**9
        self.rig.start()

        asked: list[Comment] = []
        for kill in range(1, kills + 1):
            while len(asked) * kills < kill * requests:
                asked.append(self.rig.mention(f"@agent do request {len(asked)}"))
            self._close_finished_pulls(asked)
            self._wait_for_a_random_moment()
            self._killing = kill < kills
            self._kill()
            self.daemon.launch()
        self._expect_no_orphan()
        for request in asked:
            self.rig.wait(f"the result on #{request.issue.number}",
                          lambda: len(self.rig.replies(request.issue)) >= 2, 5 * PATIENCE)
        self.rig.settle()
        self._expect_each_done_once(asked)
        self._close_finished_pulls(asked)
        self._expect_nothing_left_behind()

    def _work(self, conversation: Conversation) -> Reply:
        if conversation.pull_url:
            return report("ready", f"Done: {conversation.pull_url}")
        if conversation.results("publish"):
            return report("failed", conversation.results("publish")[-1])
        if conversation.has_running_job:
            return wait()
        if any(job["exit_code"] == 0 for job in conversation.jobs):
            return publish("A change", "Made despite the kills.")
        run = len(conversation.results("start"))
        # Some first runs end only by a kill, so that an orphan cannot just run out.
        endless = self._killing and run == 0 and conversation.mandate["id"][-1] in "27"
        return call("start", command=JOB.format(run=run, seconds=3600 if endless else 0))

    def _close_finished_pulls(self, asked: list[Comment]) -> None:
        """So that workspaces are removed under fire too."""
        for pull in self.repository.pulls:
            request = asked[int(pull.head.split("-")[1])]
            if pull.state == "open" and len(self.rig.replies(request.issue)) >= 2:
                self.maya.close(pull)

    def _wait_for_a_random_moment(self) -> None:
        """Goes by the daemon's progress, so that kills hit every stage at any speed."""
        seen = len(self.github.log), len(self.model.log)
        wanted, deadline = self._chance.randint(0, 5), time.monotonic() + 2.5

        def progress() -> int:
            writes = sum(each.method != "GET" for each in self.github.log[seen[0]:])
            return writes + len(self.model.log) - seen[1]
        while progress() < wanted and time.monotonic() < deadline:
            time.sleep(0.01)
        time.sleep(self._chance.uniform(0, 0.1))

    def _kill(self) -> None:
        process = self.daemon.process
        assert process and process.poll() is None, "The daemon has ended by itself."
        os.kill(process.pid, signal.SIGSTOP)
        children = descendants(process.pid)
        self.daemon.kill()
        # Those of the kill before, since the restart should not wait for these.
        self._expect_no_orphan()
        self._doomed = children

    def _expect_no_orphan(self) -> None:
        self.rig.wait(f"the end of {self._doomed}",
                      lambda: not any(each.is_alive for each in self._doomed))

    def _expect_each_done_once(self, asked: list[Comment]) -> None:
        pulls = {pull.head: pull for pull in self.repository.pulls}
        self.assertEqual(len(self.repository.pulls), len(asked))
        self.assertEqual(len(self.daemon.tickets()), len(asked))
        for number, request in enumerate(asked):
            pull = pulls[f"agent/request-{number}"]
            replies = [reply.text for reply in self.rig.replies(request.issue)]
            self.assertEqual(len(replies), 2, replies)
            self.assertIn(ACKNOWLEDGEMENT, replies[0])
            self.assertIn(pull.url, replies[1])
            self.assertEqual([each.content for each in request.reactions], ["eyes"])
            self.assertEqual(set(Counter(pull.read("runs.txt").split()).values()), {1})
            self.assertEqual(pull.read("prepared.txt").split(), ["begun", "whole"])
        self.assertEqual(self.daemon.status()["effects"], {"pending": 0, "dead": 0})

    def _expect_nothing_left_behind(self) -> None:
        self.rig.wait("every workspace and bundle to go", lambda: not any(
            os.listdir(self.daemon.state / folder) for folder in ("workspaces", "bundles", "trash")
        ), 5 * PATIENCE)
