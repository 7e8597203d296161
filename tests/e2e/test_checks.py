"""What checks, conflicts and review bots do to a waiting ticket."""

from kit import sample
from kit.model import call, once_told, publish, run
from kit.story import Story


class Checks(Story):
    def end(self, sha, name, conclusion, log=""):
        self.github.set_check(self.repository, sha, name, conclusion, log)

    def wake_ups(self):
        return [each["text"] for each in self.triggers_seen("worker")]

    def test_twenty_red_jobs_wake_the_worker_once_and_are_rerun_once(self):
        pull = self.start_with_pull(once_told("Timed out", call("rerun")),
                                    once_told("Timed out again", call("rerun")))
        jobs = [f"test ({n})" for n in range(20)]
        for conclusion in (None, "failure"):
            for job in jobs:
                self.end(pull.head_sha, job, conclusion, "##[error]Timed out")
        self.rig.wait("the rerun", lambda: self.repository.runs[0].attempt == 2)
        self.rig.wait_for_checks(pull)
        [first] = self.wake_ups()
        self.assertEqual([job for job in jobs if job not in first], [])

        for job in jobs:
            self.end(pull.head_sha, job, "failure", "##[error]Timed out again")
        self.rig.wait_for_checks(pull)
        self.assertEqual(len(self.wake_ups()), 2)
        self.assertIn("already been rerun", self.results("rerun")[1])
        self.assertEqual(self.repository.runs[0].attempt, 2)

    def test_checks_that_are_red_on_the_base_or_ignored_are_only_reported(self):
        self.rig.set_recipe(ignore_checks=["Deploy"])
        pull = self.start_with_pull()
        self.rig.settle()
        requests = len(self.model.log)
        with self.github.hub.lock:
            self.end(pull.base_sha, "lint", "failure")
            self.end(pull.head_sha, "lint", "failure")
            self.maya.set_status(self.repository, pull.head_sha, "deploy", "error")

        self.assertRegex(self.rig.wait_for_reply(pull, "lint (inherited").text, r"deploy \(ignored")
        self.rig.settle()
        self.assertEqual(len(self.model.log), requests)

    def test_it_stops_after_three_red_pushes_until_a_person_speaks(self):
        pull = self.start_with_pull(*sample.add_file("second", "Broken by first"),
                                    *sample.add_file("third", "Broken by second"),
                                    *sample.add_file("fourth", "Broken by third"))
        for path in ("first", "second", "third"):
            self.rig.wait(f"the {path} push", lambda: pull.changes(path))
            self.end(pull.head_sha, "test", "failure", f"Broken by {path}")
        self.rig.wait_for_reply(pull, "stopped trying")
        self.rig.settle()
        self.assertFalse(pull.changes("fourth"))

        self.maya.comment(pull, "Try once more.")
        self.rig.wait("the fourth push", lambda: pull.changes("fourth"))

    def test_a_conflict_is_resolved_by_a_merge_of_the_base(self):
        pull = self.start_with_pull(once_told("conflicts with its base", call("fetch")),
                                    run("git merge -X theirs origin/main"),
                                    publish(sample.TITLE, "With main merged in."))
        before = pull.head_sha
        self.maya.push(self.repository, "main",
                       {"first": "hers\n", ".github/workflows/ci.yml": "on: push\n"})
        self.rig.wait("the merge of the base", lambda: pull.head_sha != before)
        self.rig.wait_for_checks(pull)
        self.assertEqual(pull.read("first"), "hers\n")
        self.assertIn(before, self.repository.git.commits("main", pull.head_sha))
        self.assertEqual(len(self.wake_ups()), 1)

    def test_a_listed_review_bot_is_heard_as_untrusted_for_its_rounds(self):
        self.rig.configure(github={"review_bots": ["critic"], "review_bot_rounds": 2})
        pull = self.start_with_pull()
        self.github.person("other[bot]").review(pull, "COMMENT", "Not listed.")
        for n in range(3):
            self.github.person("critic[bot]").review(pull, "COMMENT", f"Nit {n}.")
        self.rig.wait_for_checks(pull)
        self.assertEqual([(each["text"], each["untrusted"])
                          for each in self.triggers_seen("worker")],
                         [("Nit 0.", True), ("Nit 1.", True)])

    def test_a_review_of_twelve_comments_is_one_input_once_it_is_submitted(self):
        pull = self.start_with_pull()
        review = self.maya.review(pull, None, "", [("first", 1, f"Note {n}") for n in range(12)])
        self.rig.wait_for_checks(pull)
        self.assertEqual(self.wake_ups(), [])

        self.maya.submit(review)
        self.rig.wait_for_checks(pull)
        [heard] = self.triggers_seen("worker")
        self.assertEqual([(each["path"], each["line"], each["text"]) for each in heard["comments"]],
                         [("first", 1, f"Note {n}") for n in range(12)])
        self.assertIn("+changed", heard["comments"][0]["hunk"])
