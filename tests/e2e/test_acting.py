"""Acting on issues, work in several repositories, and reviews that go on."""

from kit import sample
from kit.github.openapi import SUBSET, OpenApi
from kit.model import accept, call, once_told, report, report_pull, router, run, say, steps
from kit.story import Story


class Acts(Story):
    def setUp(self):
        super().setUp()
        self.rig.configure(policy={"mode": "off"})
        self.model.router = router(lambda trigger: accept(trigger, repository="none"))
        self.first, self.second = (
            self.stranger.open_issue(self.repository, title, "Also close #1, #2 and #3.")
            for title in ("It crashes", "It crashes too"))

    def ask(self, text, *calls):
        self.model.worker = steps(*calls, report("ready", "Finished."))
        self.rig.start()
        return self.maya.open_issue(self.repository, "Chores", text)

    def events(self, issue):
        return [each.event for each in self.repository.events if each.issue is issue]

    def test_issues_are_labelled_assigned_closed_and_filed_with_no_workspace(self):
        self.maya.label(self.first, "help wanted")
        request = self.ask(
            "@agent label #1, close #2 as a duplicate, and file a `flaky` issue for the rest",
            call("update_issue", target="#1", add_labels=["Bug"], remove_labels=["help wanted"],
                 assign=["maya"], comment="Which version?")
            + call("update_issue", target=self.second.url, duplicate_of=1)
            + call("open_issue", title="The rest", body="Details.", labels=["flaky"]))
        self.rig.wait_for_reply(request, "Finished.")
        self.rig.settle()

        filed = self.repository.issues[4]
        self.assertEqual(self.results("update_issue"), [
            "#1 is now open. Labels: bug. Assignees: maya.",
            "#2 is now closed. Labels: none. Assignees: none."])
        self.assertEqual(self.results("open_issue"), [f"Opened {filed.url}. Labels: flaky."])
        self.assertEqual((self.second.state_reason, self.second.duplicate_of),
                         ("duplicate", self.first))
        self.assertRegex(self.rig.replies(self.first)[0].text, r"^Which version\?")
        self.assertRegex(self.rig.replies(self.second)[0].text, "^Duplicate of #1")
        self.assertFalse([each for each in self.github.log if "upload-pack" in each.target])
        self.assertEqual(len(self.daemon.tickets()), 1)
        if SUBSET.exists():
            api = OpenApi(self.github)
            writes = [each for each in self.github.log if each.method != "GET"]
            self.assertEqual([str(each) for each in writes if not api.covers(each)], [])
            self.assertEqual([problem for each in self.github.log for problem
                              in api.request_problems(each) + api.reply_problems(each)], [])

    def test_what_github_would_take_in_silence_is_refused_aloud(self):
        self.maya.push(self.repository, "feature", {"notes": "one\n"})
        pull = self.maya.open_pull(self.repository, "feature", "Hers")
        request = self.ask("@agent see to #1 and #3",
                           call("update_issue", target="#1", add_labels=["bugs"], state="closed"),
                           call("update_issue", target="#1", assign=["nobody"]),
                           call("update_issue", target="#3", state="closed"),
                           call("update_issue", target="#77", comment="Hello?"))
        self.rig.wait_for_reply(request, "Finished.")
        unknown, dropped, theirs, missing = self.results("update_issue")
        self.assertRegex(unknown, "^error: there is no label `bugs`.* The labels are: bug, ")
        self.assertRegex(dropped, "^error: nobody cannot be assigned")
        self.assertRegex(theirs, "^error: .* only a pull request of your own")
        self.assertEqual(missing, "error: there is no `#77` that you may see.")
        self.assertEqual((self.first.state, pull.state), ("open", "open"))
        self.assertNotIn("bugs", self.repository.labels)

    def test_a_strangers_text_closes_nothing_until_the_requester_agrees(self):
        request = self.ask("@agent triage the open issues",
                           call("update_issue", target="#2", state="closed", reason="not_planned"))
        self.rig.wait_for_reply(request, "`yes`")
        self.stranger.comment(request, "@agent yes")
        self.rig.settle()
        self.assertEqual(self.second.state, "open")
        self.maya.comment(request, "@agent yes")
        self.rig.wait_for_reply(request, "Finished.")
        self.assertEqual(self.second.state_reason, "not_planned")

    def test_to_be_listed_in_allow_is_no_right_to_triage(self):
        self.rig.configure(github={"allow": ["stranger"]})
        self.model.worker = steps(call("update_issue", target="#1", state="closed"),
                                  report("failed", "Refused."))
        self.rig.start()
        request = self.stranger.open_issue(self.repository, "Chores", "@agent close #1")
        self.rig.wait_for_reply(request, "Refused.")
        self.assertRegex(self.results("update_issue")[0], "stranger may not do that")
        self.assertEqual(self.first.state, "open")

    def test_lost_replies_and_a_kill_repeat_nothing_and_undo_nobody(self):
        self.github.faults.drop_reply("POST .*/issues$")
        self.github.faults.drop_reply("POST .*/issues/1/comments")
        closing = self.github.faults.hold("PATCH .*/issues/1$", after=True)
        request = self.ask("@agent close #1 and file an issue",
                           call("open_issue", title="New", body="Details."),
                           call("update_issue", target="#1", add_labels=["bug"], comment="Bye.",
                                state="closed"))
        self.rig.wait("the closing", lambda: self.first.closed)
        self.daemon.kill()
        closing.discard()
        self.maya.reopen(self.first)
        self.maya.call("DELETE", self.repository, "/issues/1/labels/bug")
        self.rig.start()
        self.rig.wait_for_reply(request, "Finished.")
        self.assertEqual(self.events(self.first), ["labeled", "closed", "reopened", "unlabeled"])
        self.assertEqual((len(self.first.comments), len(self.repository.issues)), (1, 4))


class OwnPull(Story):
    def test_it_is_retargeted_and_closed(self):
        self.maya.push(self.repository, "release", {"VERSION": "2\n"})
        pull = self.start_with_pull(
            once_told("move", call("update_issue", target="#2", base="gone")),
            call("update_issue", target="#2", base="release"), report("ready", "Moved."),
            once_told("drop", call("update_issue", target="#2", state="closed")),
            report("dropped", "Closed it."))
        self.maya.comment(pull, "@agent move it to the release")
        self.rig.wait_for_reply(pull, "Moved.")
        self.assertRegex(self.results("update_issue")[0], "^error: .*422")
        self.assertEqual(pull.base, "release")
        self.maya.comment(pull, "@agent drop it")
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertEqual(pull.state, "closed")


class SeveralRepositories(Story):
    def test_both_get_a_pull_request_that_links_the_other(self):
        site = self.github.add_repository("acme/site", sample.FILES, self.repository.roles)
        self.rig.configure(github={"repositories": ["acme/widgets", "acme/site"]})
        usual = self.model.router

        def both(conversation):
            decisions = [{"trigger_id": each["id"], **accept(each, repository=name)}
                         for each in conversation.new_inputs("trigger")
                         for name in ("acme/widgets", "acme/site")]
            return call("decide", decisions=decisions) if decisions else usual(conversation)

        self.model.router = both
        self.model.worker = steps(*sample.add_file("first"), report_pull("See"),
                                  *sample.add_file("second", "another"), report("ready", "Added."))
        self.rig.start()
        request = self.maya.open_issue(self.repository, "Both", "@agent do it in both repositories")
        self.rig.wait("both results", lambda: len(self.rig.replies(request)) == 3)
        self.rig.settle()
        [here], [there] = self.repository.pulls, site.pulls

        def links():
            return here.text.count(f"with {there.url}"), there.text.count(f"with {here.url}")

        self.assertEqual(links(), (1, 1))
        self.maya.comment(request, "@agent add another")
        self.rig.wait("both follow-ups", lambda: len(self.rig.replies(request)) == 5)
        self.assertEqual(links(), (1, 1))
        for conversation in self.model.conversations("worker"):
            self.assertNotIn("Someone changed", "".join(conversation.results("publish")))


def review(text):
    return (call("review", text=text, comments=[{"path": "notes", "line": 2, "text": "Why two?"}])
            + report("ready", "Reviewed."))


class Reviews(Story):
    def setUp(self):
        super().setUp()
        self.maya.push(self.repository, "feature", {"notes": "one\ntwo\n"})

    def own_reviews(self, pull):
        return [each for each in pull.reviews if each.author == "agent" and each.text]

    def test_a_review_is_one_post_and_goes_on_until_the_merge(self):
        self.model.worker = steps(
            review("First."), once_told("It must be", report("ready", "Then say so.")),
            once_told("git diff", call("fetch")), run("git show origin/feature:notes"),
            review("Second."))
        self.rig.start()
        pull = self.maya.open_pull(self.repository, "feature", "Add notes", "@agent review this")
        [remark] = self.rig.wait("a review", lambda: self.own_reviews(pull))[0].comments
        self.rig.settle()
        self.assertEqual(self.rig.replies(pull), [])

        self.maya.reply(remark, "It must be two.")
        self.rig.wait("an answer", lambda: len(pull.review_comments) == 3)
        self.assertRegex(pull.review_comments[-1].text, "^Then say so.")
        self.assertIs(pull.review_comments[-1].in_reply_to, remark)

        head = self.maya.push(self.repository, "feature", {"notes": "one\ntwo, as it must be\n"})
        self.rig.wait("a second review", lambda: len(self.own_reviews(pull)) == 2)
        self.assertEqual(self.own_reviews(pull)[1].commit, head)
        self.assertIn("as it must be", self.results("start")[0])

        self.rig.settle()
        requests = len(self.model.conversations())
        self.stranger.reply(remark, "I think three.")
        self.maya.reply(remark, "No, two.")
        self.rig.settle()
        self.maya.merge(pull)
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertEqual((self.rig.replies(pull), len(self.model.conversations())), ([], requests))

    def test_a_strangers_new_pull_request_is_reviewed_unasked_and_never_run(self):
        self.rig.configure(github={"review_pulls": True})
        self.model.router = lambda _: say("It is never asked.")
        self.model.worker = steps(run("cat notes"), review("Unasked."))
        self.rig.start()
        self.stranger.push(self.stranger.fork(self.repository), "mine", {"notes": "one\ntwo\n"})
        pull = self.stranger.open_pull(self.repository, "stranger:mine", "Add notes")
        self.rig.wait("a review", lambda: self.own_reviews(pull))
        self.rig.settle()
        self.assertRegex(self.results("start")[0], "^error: there is no tool `start`")
        self.assertEqual((self.rig.replies(pull), self.model.conversations("router")), ([], []))
