"""Reviewing and fixing other people's pull requests."""

from kit import sample
from kit.model import accept, call, once_told, publish, report, report_pull, router, run, steps
from kit.story import Story


class Colleagues(Story):
    def setUp(self):
        super().setUp()
        self.maya.push(self.repository, "release/2", {"VERSION": "2\n"})
        self.maya.push(self.repository, "feature", {"notes": "one\ntwo\n"}, onto="release/2")
        self.pull = self.maya.open_pull(self.repository, "feature", "Add notes", "Her words.",
                                        base="release/2")

    def test_a_review_keeps_to_the_diff_and_never_approves(self):
        def review(line):
            return call("review", text="Approved!",
                        comments=[{"path": "notes", "line": line, "text": "Why two?"}])

        self.model.worker = steps(review(9), review(2), report("ready", "Reviewed."))
        self.rig.start()
        self.maya.request_review(self.pull, "agent")
        self.rig.wait("the review", lambda: self.daemon.tickets("waiting"))

        self.assertRegex(self.results("review")[0], "^error: (?s:.*)notes")
        [review] = self.pull.reviews
        self.assertEqual(review.state, "COMMENTED")
        self.assertEqual([(each.place.line, each.text) for each in review.comments],
                         [(2, "Why two?")])

    def test_a_fix_goes_on_top_of_their_branch_and_is_followed_to_the_close(self):
        self.model.worker = steps(
            run("git diff --name-only origin/release/2...HEAD"),
            run("git commit -q --amend -m Mine"), publish("Mine", "Rewritten."),
            run("git reset -q --hard origin/feature"), *sample.add_file("fix"), report_pull("See"))
        self.rig.start()
        hers = self.pull.head_sha
        self.maya.comment(self.pull, "@agent fix this")
        self.rig.wait_for_reply(self.pull, "See http")

        worker = self.model.conversations("worker")[-1]
        self.assertEqual(worker.mandate["workspace"]["base"], "origin/release/2")
        self.assertEqual(worker.jobs[0]["text"].split(), ["notes"])
        self.assertRegex(self.results("publish")[0], "^error:")
        self.assertEqual(self.repository.git.resolve("feature^"), hers)
        self.assertEqual(self.repository.pulls, [self.pull])
        self.assertEqual((self.pull.title, self.pull.text), ("Add notes", "Her words."))
        self.maya.close(self.pull)
        self.rig.wait("the workspace to go", lambda: not self.daemon.files_named("fix"))


class Forks(Story):
    def setUp(self):
        super().setUp()
        self.model.router = router(lambda trigger: accept(trigger, name="fix"))
        self.model.worker = steps(*sample.add_file("fix"), report_pull("See"))
        self.maya.push(self.repository, "release/2", {"VERSION": "2\n"})
        self.fork = self.stranger.fork(self.repository)
        self.rig.start()
        # The very name that the ticket's own branch gets.
        self.stranger.push(self.fork, "agent/fix", {"theirs": "seen\n"}, onto="release/2")
        self.theirs = self.stranger.open_pull(self.repository, "stranger:agent/fix", "A change",
                                              base="release/2")
        self.rig.wait("its opening", lambda: self.daemon.status()["triggers"]["total"])
        self.github.hub.skew += 1  # A push in a request's own second may be the later one.

    def push_later(self):
        self.github.hub.skew += 5
        return self.stranger.push(self.fork, "agent/fix", {"later": "unseen\n"})

    def test_a_head_that_moved_before_it_was_fetched_needs_a_confirmation(self):
        with self.github.hub.lock:
            self.github.hub.skew += 5
            self.maya.comment(self.theirs, "@agent fix this")
            self.push_later()
        self.rig.wait_for_reply(self.theirs, "mention me again to confirm")
        self.assert_no_model_request()
        self.assert_a_confirmation_takes_the_later_push()

    def test_so_does_one_that_moved_in_the_very_second_of_the_request(self):
        with self.github.hub.lock:
            request = self.maya.comment(self.theirs, "@agent fix this")
            self.push_later()
            self.fork.pushed = self.theirs.updated = request.updated
        self.rig.wait_for_reply(self.theirs, "mention me again to confirm")
        self.assert_no_model_request()
        self.assert_a_confirmation_takes_the_later_push()

    def assert_a_confirmation_takes_the_later_push(self):
        self.github.hub.skew += 1
        self.maya.comment(self.theirs, "@agent yes, fix it")
        self.rig.wait_for_reply(self.theirs, "See http")
        self.assertTrue(self.repository.pulls[1].changes("later"))

    def test_the_fix_is_a_new_pull_request_with_only_the_confirmed_commits(self):
        def merge_new_head(conversation):
            head = conversation.inputs("trigger")[-1]["pull_request"]["head"]
            return call("start", command=f"git merge -q {head}")

        self.model.worker = steps(call("fetch"), *sample.add_file("fix"), report_pull("See"),
                                  once_told("take that too", call("fetch")), merge_new_head,
                                  publish("All of it", "With theirs."), report_pull("Took it:"))
        self.rig.configure(workers={"inline_ms": 60_000})
        self.assertEqual(self.daemon.cli("reload").returncode, 0)
        decision = self.model.faults.hold("")
        self.maya.comment(self.theirs, "@agent fix this")
        self.rig.wait("the Router", lambda: decision.reached)
        later = self.push_later()
        decision.release()

        reply = self.rig.wait_for_reply(self.theirs, "See http")
        _, ours = self.repository.pulls
        self.assertIn(ours.url, reply.text)
        self.assertEqual((ours.head_repository, ours.base), (self.repository, "release/2"))
        self.assertEqual([path for path in ("VERSION", "theirs", "fix", "later")
                          if ours.changes(path)], ["theirs", "fix"])

        self.github.hub.skew += 1
        self.maya.comment(self.theirs, "@agent take that too")
        self.rig.wait_for_reply(self.theirs, "Took it:")
        self.assertTrue(ours.changes("later"))
        self.assertEqual(self.theirs.head_sha, later)
