"""Drafts, merges, the rules that stand before them, and signatures."""

import subprocess

from kit import sample
from kit.model import report, report_pull, router, steps
from kit.story import Story


class Merging(Story):
    def pass_checks(self, pull):
        self.github.set_check(self.repository, pull.head_sha, "test", "success")

    def test_a_draft_is_ready_once_green_and_is_not_merged_by_default(self):
        self.rig.configure(github={"draft_until_green": True})
        pull = self.start_with_pull()
        self.assertTrue(pull.draft)
        self.assertIn("Requested by @maya", pull.text)
        self.assertEqual((pull.assignees, pull.requested_reviewers), ([self.maya.user], []))

        self.pass_checks(pull)
        self.rig.wait("the request for a review", lambda: pull.requested_reviewers)
        self.assertFalse(pull.draft)
        self.maya.review(pull, "APPROVE")
        self.rig.wait_for_checks(pull)
        self.assertEqual(pull.state, "open")
        self.assertEqual(self.triggers_seen("worker"), [])

    def test_only_the_approved_head_is_merged_and_an_ignored_check_is_no_obstacle(self):
        self.rig.set_recipe(merge=True, draft_until_green=True, ignore_checks=["deploy"])
        pull = self.start_with_pull()
        self.maya.review(pull, "APPROVE")
        self.maya.push(self.repository, pull.head, {"later": "unseen\n"})
        self.stranger.review(pull, "APPROVE")
        self.github.set_check(self.repository, pull.head_sha, "deploy", "failure")
        self.pass_checks(pull)
        self.rig.wait_for_checks(pull)
        self.assertEqual((pull.state, pull.draft), ("open", False))

        self.maya.review(pull, "APPROVE")
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertEqual(pull.merged_by.login, "agent")

    def test_a_dismissed_approval_or_a_large_change_is_not_merged(self):
        self.rig.set_recipe(merge=True, merge_max_lines=1)
        pull = self.start_with_pull()
        approval = self.maya.review(pull, "APPROVE")
        self.rig.wait_for_checks(pull)
        approval.state = "DISMISSED"
        self.pass_checks(pull)
        self.rig.wait_for_reply(pull, "No approval")

        self.maya.push(self.repository, pull.head, {"second": "line\n"})
        self.pass_checks(pull)
        self.maya.review(pull, "APPROVE")
        self.rig.wait_for_reply(pull, "It changes 2 lines")
        self.assertEqual(pull.state, "open")

    def start_behind(self):
        """Gives a green pull request, which a rule wants to be brought up to date."""
        self.repository.requires_up_to_date = True
        self.rig.set_recipe(merge=True)
        pull = self.start_with_pull()
        self.maya.push(self.repository, "main", {"news": "new\n"})
        self.pass_checks(pull)
        self.rig.wait_for_checks(pull)
        self.assertTrue(pull.is_behind)
        return pull

    def test_an_approval_outlasts_githubs_updates_of_the_branch_and_a_lost_reply(self):
        pull = self.start_behind()
        lost = self.github.faults.drop_reply("PUT .*/update-branch")
        self.maya.review(pull, "APPROVE")
        self.rig.wait("the update", lambda: not pull.is_behind)
        self.maya.push(self.repository, "main", {"news": "newer\n"})
        self.pass_checks(pull)
        self.rig.wait("the second update", lambda: not pull.is_behind)
        self.assertEqual(pull.state, "open")
        self.pass_checks(pull)

        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertEqual((pull.merged_by.login, lost.hits), ("agent", 1))
        self.assertEqual((self.rig.replies(pull), self.triggers_seen("worker")), ([], []))

    def test_an_approval_does_not_outlast_a_persons_push_just_before_the_update(self):
        pull = self.start_behind()
        update = self.github.faults.hold("PUT .*/update-branch")
        self.maya.review(pull, "APPROVE")
        self.rig.wait("the update", lambda: update.reached)
        self.maya.push(self.repository, pull.head, {"later": "unseen\n"})
        self.maya.call("PUT", self.repository, f"/pulls/{pull.number}/update-branch")
        self.rig.wait("her update", lambda: not pull.is_behind)
        update.release()
        self.pass_checks(pull)

        self.rig.wait_for_reply(pull, "needs its own approval")
        self.rig.wait_for_checks(pull)
        self.assertEqual(pull.state, "open")

    def test_it_joins_a_merge_queue_once_the_rules_are_met(self):
        self.repository.has_merge_queue, self.repository.required_approvals = True, 2
        self.repository.roles["omar"] = "write"
        self.rig.set_recipe(merge=True)
        pull = self.start_with_pull()
        self.pass_checks(pull)
        self.maya.review(pull, "APPROVE")
        refusal = self.rig.wait_for_reply(pull, "At least 2")
        self.assertIn("I will try again", refusal.text)

        lost = self.github.faults.drop_reply("PUT .*/merge-async")
        self.github.person("omar").review(pull, "APPROVE")
        self.rig.wait("the queue", lambda: pull.merge_from_queue)
        self.rig.settle()
        self.assertEqual((pull.state, self.daemon.tickets("done")), ("open", []))
        self.github.merge_from_queue(pull)
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertEqual((self.rig.replies(pull), lost.hits), ([refusal], 1))

    def test_work_that_a_merge_overtakes_gets_a_new_pull_request(self):
        pull = self.start_with_pull(*sample.add_file("second", "One more"), report_pull("Also"))
        merged = pull.head_sha
        # The first fetch of a publication comes after it has found the pull request open.
        admission = self.github.faults.hold("GET .*/info/refs")
        self.maya.comment(pull, "One more, please.")
        self.rig.wait("the publication", lambda: admission.reached)
        self.maya.merge(pull)
        admission.release()

        reply = self.rig.wait_for_reply(pull, "Also")
        self.assertEqual(self.repository.git.branches()[pull.head], merged)
        _, second = self.repository.pulls
        self.assertIn(second.url, reply.text)
        self.assertEqual((second.changes("first"), second.changes("second")), (False, True))

    def update_overtaken_by(self, deed):
        """It happens just before the push, and the daemon's polls are slow to tell of it."""
        pull = self.start_with_pull(*sample.add_file("second", "One more"), report_pull("Also"))
        push = self.github.faults.hold("POST .*/git-receive-pack")
        self.maya.comment(pull, "One more, please.")
        self.rig.wait("the push", lambda: push.reached)
        polls = [self.github.faults.hold(f"GET .*/{path}$") for path in ("issues", "pulls/2")]
        self.rig.wait("the polls", lambda: all(poll.reached for poll in polls))
        deed(pull)
        push.release()
        self.rig.wait("the answer", lambda: len(self.results("publish")) == 2)
        for poll in polls:
            poll.release()

    def test_a_pull_request_that_is_closed_during_an_update_gets_no_second(self):
        self.update_overtaken_by(self.maya.close)
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertEqual(len(self.repository.pulls), 1)

    def test_a_push_that_just_missed_the_merge_gets_a_new_pull_request(self):
        self.update_overtaken_by(self.maya.merge)
        _, second = self.repository.pulls
        self.assertTrue(second.changes("second"))

    def test_a_merge_ends_a_blocked_ticket_and_a_later_request_names_it(self):
        self.model.worker = steps(*sample.add_file("first"), report("blocked", "Is this enough?"))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Is this enough?")
        pull = self.rig.wait_for_pull()
        self.maya.merge(pull)
        [ticket] = self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))

        self.model.router = router(lambda it: {"kind": "ignore",
                                               "reply": f"That was {it['tickets'][0]['id']}."})
        self.maya.comment(pull, "@agent which ticket was this?")
        self.rig.wait_for_reply(pull, f"That was {ticket['id']}.")

    def test_commits_are_signed_with_a_key_that_stays_outside_the_sandbox(self):
        key, signers = self.rig.directory / "key", self.rig.directory / "signers"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        signers.write_text("* " + key.with_suffix(".pub").read_text())
        self.rig.configure(github={"signing_key": str(key)})
        pull = self.start_with_pull(*sample.add_file("second", "One more"))
        self.maya.comment(pull, "One more, please.")
        self.rig.wait("the second push", lambda: pull.changes("second"))
        self.rig.settle()

        checked = self.repository.git.run("-c", f"gpg.ssh.allowedSignersFile={signers}", "log",
                                          "--format=%G?", f"main..{pull.head}")
        self.assertEqual(checked.split(), ["G", "G"])
        self.assertEqual(self.rig.places_holding(key.read_text().splitlines()[3]), [])
