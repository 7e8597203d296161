"""SIGKILL at each stage of a request; the restart finishes it, and does nothing twice.

A request to GitHub is held either before it takes effect, or after it has and before its reply.
"""

from kit import sample
from kit.model import (Conversation, publish, report, report_pull, router_requests, run, steps,
                       worker_requests)
from kit.model.router import ACKNOWLEDGEMENT
from kit.story import Story

# The kill may also catch this job, so it is written to be run again.
FIX = f"""rm -f .git/index.lock
sed -i 's/{sample.BUG}/{sample.FIX}/' pages.py && {sample.TEST_COMMAND} &&
{{ git diff --quiet HEAD || git commit -qam 'Fix the range'; }}"""

PUSH = "POST .*/git-receive-pack$"
PULL = "POST .*/pulls$"


def posting(text):
    return lambda request: (request.method == "POST" and request.path.endswith("/comments")
                            and text in request.json["body"])


class Crashes(Story):
    def setUp(self):
        super().setUp()
        self.model.worker = steps(run(FIX, repeatable=True), publish(sample.TITLE, "A fix."),
                                  report_pull(sample.RESULT))
        self.rig.configure(policy={"mode": "off"})

    def kill_at(self, server, match, after=False):
        hold = server.faults.hold(match, after)
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the stage to be reached", lambda: hold.reached)
        self.daemon.kill()
        hold.discard()
        self.rig.start()
        self.assert_fixed_once(request)

    def test_while_the_permission_is_looked_up(self):
        self.kill_at(self.github, "/collaborators/maya/permission$")

    def test_before_the_reaction(self):
        self.kill_at(self.github, "POST .*/reactions$")

    def test_while_the_router_decides(self):
        self.kill_at(self.model, router_requests)

    def test_before_the_acknowledgement(self):
        self.kill_at(self.github, posting(ACKNOWLEDGEMENT))

    def test_after_the_acknowledgement(self):
        self.kill_at(self.github, posting(ACKNOWLEDGEMENT), after=True)

    def test_while_the_repository_is_fetched(self):
        self.kill_at(self.github, "POST .*/git-upload-pack$")

    def test_at_the_workers_first_request(self):
        self.kill_at(self.model, worker_requests)

    def test_after_the_commit(self):
        self.kill_at(self.model, lambda request: bool(Conversation(request).jobs))

    def test_before_the_push(self):
        self.kill_at(self.github, PUSH)

    def test_after_the_push(self):
        self.kill_at(self.github, PUSH, after=True)

    def test_before_the_pull_request(self):
        self.kill_at(self.github, PULL)

    def test_after_the_pull_request(self):
        self.kill_at(self.github, PULL, after=True)

    def test_a_pull_request_that_was_closed_meanwhile_is_not_opened_again(self):
        hold = self.github.faults.hold(PULL, after=True)
        self.rig.start()
        self.rig.mention()
        self.rig.wait("the pull request", lambda: hold.reached)
        self.daemon.kill()
        hold.discard()
        [pull] = self.repository.pulls
        self.maya.close(pull)
        self.rig.start()

        self.rig.wait("the ticket to end", lambda: len(self.repository.pulls) > 1 or any(
            ticket["state"] in ("done", "stopped") for ticket in self.daemon.tickets()))
        self.rig.settle()
        self.assertEqual(self.repository.pulls, [pull])
        self.assertEqual(pull.state, "closed")

    def test_while_the_router_relays_the_report(self):
        self.kill_at(self.model, lambda request: bool(Conversation(request).inputs("report")))

    def test_before_the_final_reply(self):
        self.kill_at(self.github, posting(sample.RESULT))

    def test_after_the_final_reply(self):
        self.kill_at(self.github, posting(sample.RESULT), after=True)

    def test_a_command_is_reported_as_interrupted_and_never_run_twice(self):
        self.model.worker = steps(run("echo ran >> runs.txt; sleep 600"), run("cat runs.txt"),
                                  report("ready", "Counted."))
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the job", lambda: any(file.read_text()
                                             for file in self.daemon.files_named("runs.txt")))
        self.daemon.kill()
        self.rig.start()

        self.rig.wait_for_reply(request.issue, "Counted.")
        interrupted, count = self.model.conversations("worker")[-1].jobs
        self.assertIsNone(interrupted["exit_code"])
        self.assertEqual(count["text"].split(), ["ran"])
