"""From a mention to a pull request."""

import re

from kit import sample
from kit.model import (accept, background, call, once_told, publish, report, report_pull, router,
                       run, steps, worker_requests)
from kit.story import Story


class Requests(Story):
    def test_a_mention_ends_in_a_tested_pull_request(self):
        self.rig.start()
        pull = self.assert_fixed_once(self.rig.mention())

        worker = self.model.conversations("worker")[-1]
        self.assertEqual([job["exit_code"] for job in worker.jobs], [1, 0, 0])
        self.assertIn(sample.FILES["AGENTS.md"].strip(), worker.text)
        self.assertEqual((pull.title, pull.base, pull.author), (sample.TITLE, "main", "agent"))
        self.assertEqual([ticket["state"] for ticket in self.daemon.tickets()], ["waiting"])

    def test_eyes_come_before_any_model_answers(self):
        self.model.stall(times=float("inf"))
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the reaction", lambda: request.reactions)
        self.assertEqual(self.rig.replies(request.issue), [])

    def test_a_private_repository_with_another_default_branch_and_a_reasoning_model(self):
        self.repository.private = True
        self.repository.git.run("branch", "-m", "main", "trunk")
        self.repository.default_branch = "trunk"
        self.model.reasoning = True
        self.rig.start()
        self.assertEqual(self.assert_fixed_once(self.rig.mention()).base, "trunk")

    def test_twenty_requests_at_once_give_twenty_pull_requests(self):
        def word_in(text):
            return re.search(r"word\d\d", text)[0]

        def worker(conversation):
            word = word_in(conversation.mandate["text"])
            return steps(run(f"touch {word} && git add {word} && git commit -qm {word}"),
                         publish(word, "Adds a file."), report_pull(f"Added {word}:"))(conversation)

        self.model.router = router(lambda it: accept(it, reply=f"Adding {word_in(it['text'])}."))
        self.model.worker = worker
        first_steps = [self.model.faults.hold(worker_requests) for _ in range(8)]
        self.rig.configure(workers={"max": 8}, policy={"mode": "off"})
        self.rig.start()
        requests = {f"word{n:02}": self.rig.mention(f"@agent add word{n:02}") for n in range(20)}

        self.rig.wait("twenty tickets", lambda: len(self.daemon.tickets()) == 20)
        self.rig.wait("eight workers", lambda: all(hold.reached for hold in first_steps))
        self.assertEqual(len(self.daemon.tickets("queued")), 12)
        for hold in first_steps:
            hold.release()
        for request in requests.values():
            self.rig.wait_for_reply(request.issue, "Added")
        self.rig.settle()

        pulls = {pull.title: pull for pull in self.repository.pulls}
        self.assertEqual(len(self.repository.pulls), 20)
        for word, request in requests.items():
            acknowledgement, result = self.rig.replies(request.issue)
            self.assertIn(f"Adding {word}.", acknowledgement.text)
            self.assertRegex(result.text, rf"Added {word}: {re.escape(pulls[word].url)}\b")
            self.assertEqual(set(re.findall(r"word\d\d", pulls[word].diff())), {word})

    def test_a_follow_up_reaches_the_worker_during_a_job_and_passes_the_router_by(self):
        self.model.worker = steps(background("sleep 600"),
                                  once_told("make it blue", report("ready", "It is blue.")))
        self.rig.configure(policy={"mode": "off"}, workers={"inline_ms": 100})
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the job", lambda: any(each.has_running_job
                                             for each in self.model.conversations("worker")))
        self.maya.comment(request.issue, "Please make it blue")

        self.rig.wait_for_reply(request.issue, "It is blue.")
        self.assertEqual([each["text"] for each in self.triggers_seen("router")], [sample.REQUEST])

    def test_stop_needs_no_model(self):
        self.model.stall(worker_requests, times=float("inf"))
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the worker", lambda: self.model.conversations("worker"))
        with self.model.faults.outage(503):
            self.maya.comment(request.issue, "@agent stop")
            self.rig.wait("the ticket to stop", lambda: self.daemon.tickets("stopped"))

    def test_a_change_to_a_workflow_is_not_pushed(self):
        self.model.worker = steps(
            call("write_file", path=".github/workflows/ci.yml", content="on: push\n"),
            run("git add -A && git commit -qm 'Add CI'"), publish("Add CI", "Adds a workflow."),
            report_pull("See"))
        self.rig.start()
        reply = self.rig.wait_for_reply(self.rig.mention().issue, "Publishing failed: error:")
        self.assertIn(".github/workflows/", reply.text)
        self.assertEqual(list(self.repository.git.branches()), ["main"])

    def test_work_pauses_at_the_tickets_budget_until_told_to_continue(self):
        self.model.worker = steps(*[call("read_file", path=name) for name in sample.FILES][:4],
                                  report("ready", "Read it all."))
        self.rig.configure(budget={"ticket_requests": 3})
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait_for_reply(request.issue, "continue")
        self.rig.settle()
        self.assertEqual(len(self.model.conversations("worker")), 3)

        self.maya.comment(request.issue, "@agent continue")
        self.rig.wait_for_reply(request.issue, "Read it all.")


class Enterprise(Story):
    enterprise = True

    def test_a_mention_ends_in_a_pull_request(self):
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
