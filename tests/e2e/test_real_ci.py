"""CI and branch rules as they are on GitHub: late, superseded, skipped, or waiting for people."""

import time

from kit.model import call, once_told
from kit.story import Story


class RealCi(Story):
    def end(self, pull, name, conclusion, **more):
        return self.github.set_check(self.repository, pull.head_sha, name, conclusion, **more)

    def queue(self, pull, *what):
        return self.github.queue_run(self.repository, pull.head_sha, *what)

    def approved_pull(self, **recipe):
        self.rig.set_recipe(merge=True, **recipe)
        pull = self.start_with_pull()
        self.maya.review(pull, "APPROVE")
        return pull

    def assert_stays_open(self, pull):
        self.rig.wait_for_checks(pull)
        self.assertEqual(self.github.requests("PUT .*/merge"), [])

    def wait_for_merge(self, pull):
        self.rig.wait("the merge", lambda: pull.merged_by)

    def wake_up(self):
        [heard] = self.rig.wait("the worker to hear", lambda: self.triggers_seen("worker"))
        return heard["text"]

    def test_a_quick_check_merges_nothing_while_the_tests_are_queued_or_between_jobs(self):
        pull = self.approved_pull()
        run = self.queue(pull)
        self.end(pull, "spelling", "success", run=self.queue(pull, "Docs"))
        self.assert_stays_open(pull)

        run.status = "in_progress"
        self.end(pull, "build", "success", run=run)
        self.assert_stays_open(pull)

        self.end(pull, "test", "success", run=run)
        run.status = None
        self.wait_for_merge(pull)

    def test_an_approval_merges_nothing_while_a_run_is_queued_after_a_pass(self):
        self.rig.set_recipe(merge=True)
        pull = self.start_with_pull()
        self.end(pull, "test", "success")
        self.rig.wait_for_checks(pull)
        run = self.queue(pull, "Slow")
        self.maya.review(pull, "APPROVE")
        self.assert_stays_open(pull)
        self.end(pull, "slow", "success", run=run)
        self.wait_for_merge(pull)
        self.assertEqual(self.rig.replies(pull), [])

    def test_tests_that_wait_for_an_ignored_job_are_waited_for(self):
        pull = self.approved_pull(ignore_checks=["preview"])
        run = self.queue(pull)
        with self.github.hub.lock:
            self.end(pull, "lint", "success", run=run)
            self.end(pull, "preview", None, run=run)
        self.assert_stays_open(pull)
        with self.github.hub.lock:
            self.end(pull, "preview", "success", run=run)
            self.end(pull, "test", "success", run=run)
        self.wait_for_merge(pull)

    def test_ci_that_skips_drafts_runs_before_the_merge(self):
        pull = self.approved_pull(draft_until_green=True)
        self.end(pull, "test", "skipped")
        self.rig.wait("the draft to be ready", lambda: not pull.draft)
        self.assert_stays_open(pull)
        self.end(pull, "test", "success")
        self.wait_for_merge(pull)

    def test_the_runs_that_leaving_the_draft_starts_are_waited_for(self):
        pull = self.approved_pull(draft_until_green=True)
        started = []

        def note_the_time(event, _repository, _sender, payload):
            if event == "pull_request" and payload()["action"] == "ready_for_review":
                started.append(time.monotonic())

        self.github.hub.listeners.append(note_the_time)
        self.end(pull, "lint", "success")
        self.wait_for_merge(pull)
        [merge] = self.github.requests("PUT .*/merge")
        looks = [each for each in self.github.requests("/actions/runs$")
                 if started[0] < each.arrived < merge.arrived]
        self.assertGreater(len(looks), 2, "It merged with no pause in which a run could appear.")

    def test_a_draft_with_no_ci_becomes_ready_and_says_so_and_is_not_merged(self):
        pull = self.approved_pull(draft_until_green=True)
        self.end(pull, "triage", "success", run=self.queue(pull, "Labeler", "pull_request_target"))
        self.rig.wait_for_reply(pull, "No check has run")
        self.assert_stays_open(pull)
        self.assertFalse(pull.draft)

    def test_superseded_runs_neither_wake_the_worker_nor_hold_the_merge(self):
        pull = self.approved_pull(draft_until_green=True)
        with self.github.hub.lock:
            self.end(pull, "test", "cancelled")
            self.end(pull, "title", "failure", run=self.queue(pull, "Title"))
            self.end(pull, "test", "success")
            self.end(pull, "title", "success", run=self.queue(pull, "Title"))
        self.wait_for_merge(pull)
        self.assertEqual(self.triggers_seen("worker"), [])

    def test_checks_for_a_person_are_named_and_end_the_draft_but_hold_the_merge(self):
        pull = self.approved_pull(draft_until_green=True)
        with self.github.hub.lock:
            self.end(pull, "test", "success")
            self.end(pull, "require-label", "failure", run=self.queue(pull, "Labels"))
            self.maya.set_status(self.repository, pull.head_sha, "license/cla", "pending")
        self.assertIn("license/cla", self.rig.wait_for_reply(pull, "require-label").text)
        self.assert_stays_open(pull)
        self.assertFalse(pull.draft)

        with self.github.hub.lock:
            self.end(pull, "require-label", "success", run=self.queue(pull, "Labels"))
            self.maya.set_status(self.repository, pull.head_sha, "license/cla", "success")
        self.wait_for_merge(pull)
        self.assertEqual(self.triggers_seen("worker"), [])

    def test_a_second_approval_is_awaited_and_a_method_that_the_branch_allows_is_used(self):
        self.repository.required_approvals, self.repository.merge_methods = 2, ("squash",)
        self.repository.roles["noor"] = "write"
        pull = self.approved_pull()
        self.end(pull, "test", "success")
        self.assertIn("I will try again", self.rig.wait_for_reply(pull, "2 approving").text)

        self.github.person("noor").review(pull, "APPROVE")
        self.wait_for_merge(pull)
        self.assertEqual([each.json["merge_method"] for each in self.github.requests("PUT ")],
                         ["merge", "merge", "squash"])
        self.rig.wait("the branch to go", lambda: pull.head not in self.repository.git.branches())

    def assert_branch_stays(self, pull):
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.rig.settle()
        self.assertTrue(self.github.requests(f"/branches/{pull.head}"))
        self.assertIn(pull.head, self.repository.git.branches())

    def test_a_merged_branch_stays_if_a_pull_request_builds_on_it(self):
        pull = self.start_with_pull()
        self.maya.push(self.repository, "next", {"next": "hers\n"}, onto=pull.head)
        self.maya.open_pull(self.repository, "next", "On top", base=pull.head)
        self.maya.merge(pull)
        self.assert_branch_stays(pull)

    def test_a_merged_branch_stays_if_someone_has_pushed_to_it_since(self):
        pull = self.start_with_pull()
        with self.github.hub.lock:
            self.maya.merge(pull)
            self.maya.push(self.repository, pull.head, {"later": "hers\n"})
        self.assert_branch_stays(pull)

    def test_the_worker_gets_annotations_and_a_log_that_came_late(self):
        pull = self.start_with_pull()
        self.github.faults.fail("/logs$", 404)
        with self.github.hub.lock:
            job = self.end(pull, "lint", "failure", log="##[error]Exit code 1")
            job.annotations.append(("first", 1, "Trailing space"))
        self.assertRegex(self.wake_up(), r"(?s)first:1: Trailing space.*Exit code 1")

    def test_a_job_that_a_bill_kept_from_starting_is_for_a_person(self):
        pull = self.start_with_pull()
        with self.github.hub.lock:
            self.end(pull, "test", "failure", log=None).annotations.append(
                (".github", 1, "The job was not started because recent account payments have "
                               "failed or your spending limit needs to be increased."))
        self.rig.wait_for_reply(pull, "GitHub did not start these jobs")
        self.rig.wait_for_checks(pull)
        self.assertEqual(self.triggers_seen("worker"), [])

    def test_a_rerun_of_actions_succeeds_beside_another_services_red_check(self):
        pull = self.start_with_pull(once_told("codecov", call("rerun")))
        with self.github.hub.lock:
            self.end(pull, "codecov/patch", "failure", actions=False)
            job = self.end(pull, "test", "failure")
        self.assertIn("run again", self.rig.wait("the answer", lambda: self.results("rerun"))[0])
        self.assertEqual((job.run.attempt, self.github.requests("rerequest")), (2, []))
