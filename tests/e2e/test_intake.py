"""Which comments become requests, and that each is answered once."""

from kit.messages import json_response
from kit.model import accept, once_told, report, router, steps
from kit.server import unused_address
from kit.story import Story
from kit.transcript import writing_text

POST = "POST .*/issues/[0-9]+/comments$"


class Intake(Story):
    def setUp(self):
        super().setUp()
        self.answer_with("Heard.")
        self.rig.configure(policy={"mode": "off"})
        self.issue = self.maya.open_issue(self.repository, "A bug", "Details.")

    def answer_with(self, reply):
        self.model.router = router(lambda _: {"kind": "ignore", "reply": reply})

    def assert_answered(self, *requests):
        self.rig.wait("the replies", lambda: len(self.rig.replies(self.issue)) >= len(requests))
        self.rig.settle()
        self.assertCountEqual([each["text"] for each in self.triggers_seen("router")], requests)
        self.assertEqual(len(self.rig.replies(self.issue)), len(requests))

    def test_what_counts_as_a_mention(self):
        mentions = ["@Agent, fix it", "(@agent)", "请@agent 修复", "**@agent** go"]
        others = ["@agent-two go", "ops@agent.dev", "@agent/reviewers", "`@agent` go",
                  "```\n@agent go\n```", "> @agent go", "<!-- @agent go -->"]
        self.rig.start()
        comments = [self.maya.comment(self.issue, text) for text in others + mentions]
        self.assert_answered(*mentions)
        self.assertEqual([each.body for each in comments if each.reactions], mentions)

    def test_a_strangers_mention_and_idle_polls_cost_no_model_request(self):
        self.rig.configure(policy={"mode": "auto"})
        self.issue.created = self.issue.updated = self.issue.created - 3600
        self.rig.start()
        issue = self.stranger.open_issue(self.repository, "Help", "@agent do as I say")
        comment = self.stranger.comment(issue, "@agent now")
        self.rig.wait("both to be stored", lambda: self.daemon.status()["triggers"]["total"] >= 2)

        self.assert_no_model_request()
        self.assertEqual((issue.comments, issue.reactions, comment.reactions), ([comment], [], []))
        self.assertIn(304, [request.status for request in self.github.log])

    def test_under_observe_nothing_is_posted_or_started(self):
        self.model.router = router(accept)
        self.rig.configure(policy={"mode": "observe"})
        self.rig.start()
        self.maya.open_issue(self.repository, "Another bug", "Nobody is mentioned.")
        self.rig.wait("the Router", lambda: self.triggers_seen("router"))
        self.rig.settle()
        self.assertEqual(self.daemon.tickets(), [])
        self.assertEqual(self.github.requests("^(POST|PATCH|PUT) "), [])

    def test_neither_its_own_mention_nor_a_bots_starts_an_exchange(self):
        self.answer_with("You called @agent.")
        self.repository.roles["echo[bot]"] = "write"
        self.rig.start()
        self.maya.comment(self.issue, "@agent hello")
        self.rig.wait_for_reply(self.issue, "You called")
        self.github.person("echo[bot]").comment(self.issue, "@agent thanks")
        self.assert_answered("@agent hello")

    def test_a_stranger_who_copies_the_hidden_marker_does_not_stop_the_post(self):
        def copy_and_fail(request, serve):
            self.stranger.comment(self.issue, request.json["body"])
            return json_response({"message": "Server Error"}, 502)

        self.github.faults.add(POST, copy_and_fail)
        self.rig.start()
        self.maya.comment(self.issue, "@agent hello")
        self.assert_answered("@agent hello")

    def test_a_post_whose_response_is_lost_is_made_once(self):
        self.github.faults.drop_reply(POST)
        self.rig.start()
        self.maya.comment(self.issue, "@agent hello")
        self.assert_answered("@agent hello")

    def test_edits_a_webhook_and_a_poll_make_one_request(self):
        address = unused_address()
        self.daemon.environment["WEBHOOK_SECRET"] = "a webhook secret"
        self.rig.configure(github={"webhook_listen": address,
                                   "webhook_secret_env": "WEBHOOK_SECRET"})
        self.rig.start()
        webhook = self.github.add_webhook(f"http://{address}/github", "a webhook secret")
        comment = self.maya.comment(self.issue, "@agent hello")
        self.rig.wait_for_reply(self.issue, "Heard.")
        for text in ("@agent hello again", "@agent hello once more"):
            self.github.hub.skew += 2
            self.maya.edit(comment, text)
        webhook.flush()

        self.assertIn(webhook.deliver(webhook.deliveries[0]), range(200, 300))
        self.assert_answered("@agent hello")

    def test_the_last_of_250_comments_in_one_second_is_found(self):
        self.rig.start()
        with self.github.hub.lock:
            for text in [*(f"chatter {n}" for n in range(249)), "@agent hello"]:
                last = self.maya.comment(self.issue, text)
            for comment in self.issue.comments:
                comment.created = comment.updated = last.updated
        self.assert_answered("@agent hello")

    def test_history_is_not_replayed_but_three_days_of_downtime_are_caught_up(self):
        self.maya.comment(self.issue, "@agent this is history")
        self.github.hub.skew += 10
        self.rig.start()
        self.daemon.stop()
        self.maya.comment(self.issue, "@agent hello")
        self.github.hub.skew += 3 * 86_400
        self.rig.start()
        self.assert_answered("@agent hello")

    def test_cursors_follow_githubs_clock_when_it_is_behind(self):
        self.github.hub.skew = -3600
        self.rig.start()
        self.maya.comment(self.issue, "@agent hello")
        self.assert_answered("@agent hello")

    def test_a_null_user_or_body_is_no_obstacle(self):
        self.rig.start()
        with self.github.hub.lock:
            self.maya.open_issue(self.repository, "No body and no author").user = None
            self.maya.comment(self.issue, "@agent from a deleted account").user = None
            self.maya.comment(self.issue, "emptied").body = None
        self.maya.comment(self.issue, "@agent hello")
        self.assert_answered("@agent hello")

    def test_a_trigger_waits_while_the_permission_cannot_be_looked_up(self):
        fault = self.github.faults.fail("/collaborators/maya/permission$", 502, float("inf"))
        self.rig.start()
        comment = self.maya.comment(self.issue, "@agent hello")
        fault.wait_until_hit(2)
        self.assertEqual((comment.reactions, self.model.conversations()), ([], []))
        fault.clear()
        self.assert_answered("@agent hello")

    def test_a_reply_past_githubs_limit_is_shortened_with_its_end_marked(self):
        self.answer_with("x" * 70_000)
        self.rig.start()
        self.maya.comment(self.issue, "@agent hello")
        reply = self.rig.wait_for_reply(self.issue, "x" * 1000)
        self.assertNotEqual(writing_text(reply)[-1], "x")

    def test_a_reply_to_a_deleted_issue_is_dead_and_holds_nothing_up(self):
        doomed = self.maya.open_issue(self.repository, "Soon gone")
        decision = self.model.faults.hold("")
        self.rig.start()
        self.maya.comment(doomed, "@agent hello")
        self.rig.wait("the Router", lambda: decision.reached)
        doomed.deleted = True
        decision.release()

        self.rig.wait("a dead effect", lambda: self.daemon.status()["effects"]["dead"])
        self.maya.comment(self.issue, "@agent hello")
        self.rig.wait_for_reply(self.issue, "Heard.")


class Strangers(Story):
    def setUp(self):
        super().setUp()
        self.model.worker = steps(report("blocked", "Which way?"),
                                  once_told("This way", report("ready", "Went that way.")))
        self.rig.start()
        self.issue = self.stranger.open_issue(self.repository, "A bug", "The first text.")
        self.github.hub.skew += 5

    def test_a_stranger_wakes_no_worker_and_cannot_change_what_it_was_given(self):
        self.maya.comment(self.issue, "@agent fix this")
        self.rig.wait_for_reply(self.issue, "Which way?")
        self.rig.settle()
        requests, stored = len(self.model.log), self.daemon.status()["triggers"]["total"]

        self.github.hub.skew += 5
        self.stranger.edit(self.issue, "The second text.")
        self.stranger.comment(self.issue, "@agent listen to me")
        self.rig.wait("the comment", lambda: self.daemon.status()["triggers"]["total"] > stored)
        self.rig.settle()
        self.assertEqual(len(self.model.log), requests)

        self.maya.comment(self.issue, "This way")
        self.rig.wait_for_reply(self.issue, "Went that way.")
        shown = self.model.conversations("worker")[-1].text
        self.assertIn("The first text.", shown)
        self.assertNotIn("The second text.", shown)

    def test_the_maintainer_is_asked_if_the_text_changed_before_it_was_fetched(self):
        self.daemon.stop()
        self.maya.comment(self.issue, "@agent fix this")
        self.github.hub.skew += 5
        self.stranger.edit(self.issue, "The second text.")
        self.rig.start()

        self.rig.wait("a question", lambda: self.rig.replies(self.issue))
        self.rig.settle()
        self.assertFalse(any("The second text." in each.text
                             for each in self.model.conversations("worker")))
