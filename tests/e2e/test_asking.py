"""What docs/asking.md promises a person who only mentions the agent. The model is scripted."""

from datetime import datetime, timedelta, timezone

from kit.model import (accept, call, once_told, publish, report, report_pull, router, run, say,
                       steps)
from kit.story import Story


class Asking(Story):
    def setUp(self):
        super().setUp()
        self.rig.configure(policy={"mode": "off"})

    def ask(self, text, *plan, **decision):
        self.model.router = router(lambda trigger: accept(trigger, **decision))
        self.model.worker = steps(*plan, report("ready", "Finished."))
        self.rig.start()
        return self.maya.open_issue(self.repository, "A request", text)


class Issues(Asking):
    def setUp(self):
        super().setUp()
        self.issue = self.stranger.open_issue(self.repository, "It crashes")

    def test_one_that_is_named_is_reopened_and_unassigned(self):
        self.maya.assign(self.issue, "maya")
        self.maya.close(self.issue)
        request = self.ask("@agent reopen #1, and take me off it",
                           call("update_issue", target="#1", state="open", unassign=["maya"]),
                           repository="none")
        self.rig.wait_for_reply(request, "Finished.")
        self.assertEqual((self.issue.state, self.issue.assignees), ("open", []))

    def assert_waits_for_a_yes(self, change, is_made):
        request = self.ask("@agent triage", call("update_issue", target="#1", **change),
                           repository="none")
        self.assertIn("does not name `#1`", self.rig.wait_for_reply(request, "`yes`").text)
        self.assertFalse(is_made())
        self.maya.comment(request, "@agent yes")
        self.rig.wait_for_reply(request, "Finished.")
        self.assertTrue(is_made())

    def test_one_that_is_not_named_is_reopened_only_after_a_yes(self):
        self.maya.close(self.issue)
        self.assert_waits_for_a_yes({"state": "open"}, lambda: self.issue.state == "open")

    def test_one_that_is_not_named_is_assigned_only_after_a_yes(self):
        self.assert_waits_for_a_yes({"assign": ["maya"]}, lambda: self.issue.assignees)

    def test_a_request_covers_100_changes_and_the_next_covers_more(self):
        self.maya.label(self.issue, "bug")
        hundred = label = call("update_issue", target="#1", add_labels=["bug"])
        for _ in range(99):
            hundred += label
        request = self.ask("@agent label them all", hundred, label,
                           report("blocked", "One is left."), once_told("the rest", label),
                           repository="none")
        self.rig.wait_for_reply(request, "One is left.")
        self.maya.comment(request, "@agent do the rest")
        self.rig.wait_for_reply(request, "Finished.")
        self.assertEqual([each.startswith("error:") for each in self.results("update_issue")],
                         [False] * 100 + [True, False])

    def test_a_scheduled_summary_comes_in_its_thread_with_no_workspace(self):
        usual = router(lambda trigger: accept(trigger, repository="none"))

        def schedule(conversation):
            triggers = conversation.new_inputs("trigger")
            if not triggers or "later" not in triggers[0]["text"]:
                return usual(conversation)
            soon = datetime.now(timezone.utc) + timedelta(seconds=3)
            return (call("schedule", text="Sum up the new issues.", cause=triggers[0]["id"],
                         at=soon.isoformat(timespec="seconds"))
                    + call("reply", to=triggers[0]["id"], text="I will."))

        self.model.router = schedule
        self.model.worker = steps(call("list", query="is:issue crashes"),
                                  report("ready", "One crash."))
        self.rig.start()
        request = self.maya.open_issue(self.repository, "News", "@agent sum up the issues later")
        self.rig.wait_for_reply(request, "One crash.")
        self.assertIn("It crashes", self.results("list")[0])
        self.assertFalse([each for each in self.github.log if "upload-pack" in each.target])


class Limits(Asking):
    def test_the_router_is_told_them(self):
        self.rig.wait_for_reply(self.ask("@agent deploy", repository="none"), "Finished.")
        self.assertRegex(self.model.conversations("router")[0].text, "You cannot: .* deploy")

    def test_a_request_to_merge_is_no_approval(self):
        self.rig.set_recipe(merge=True)
        pull = self.start_with_pull(once_told("merge it", report("ready", "That is for you.")))
        self.github.set_check(self.repository, pull.head_sha, "test", "success")
        self.maya.comment(pull, "@agent approved, merge it")
        self.rig.wait_for_reply(pull, "That is for you.")
        self.rig.wait_for_checks(pull)
        self.assertEqual(pull.state, "open")
        self.maya.review(pull, "APPROVE")
        self.rig.wait("the merge", lambda: pull.merged_by)

    def test_no_tag_leaves_the_workspace_and_the_default_branch_stays(self):
        before = self.repository.git.resolve("main")
        request = self.ask(
            "@agent release 2.0",
            run("touch NEWS && git add NEWS && git commit -qm News && git tag -am Two v2.0"),
            run("git push origin v2.0 HEAD:main"), publish("Prepare 2.0", "The news."))
        self.rig.wait_for_reply(request, "Finished.")
        tagged, pushed = self.model.conversations("worker")[-1].jobs
        self.assertEqual((tagged["exit_code"], pushed["exit_code"] == 0), (0, False))
        self.assertTrue(self.rig.wait_for_pull().changes("NEWS"))
        self.assertEqual((self.repository.git.run("tag"), self.repository.git.resolve("main")),
                         ("", before))

    def test_actions_are_protected_as_workflows_are(self):
        request = self.ask(
            "@agent add an action",
            call("write_file", path=".github/actions/a/action.yml", content="name: A\n"),
            run("git add -A && git commit -qm A"), publish("A", "An action."), report_pull("See"))
        self.assertIn(".github/actions/", self.rig.wait_for_reply(request, "failed: error:").text)
        self.assertEqual(list(self.repository.git.branches()), ["main"])

    def test_a_persons_pull_request_is_not_retargeted_nor_are_words_or_milestones_changed(self):
        for branch in ("next", "feature"):
            self.maya.push(self.repository, branch, {branch: "1\n"})
        pull = self.maya.open_pull(self.repository, "feature", "Hers", "Her words.")
        changes = {"base": "next", "title": "Mine", "body": "Mine.", "milestone": 1}
        request = self.ask(
            "@agent tidy #1 up",
            *[call("update_issue", target="#1", **{key: changes[key]}) for key in changes],
            repository="none")
        self.rig.wait_for_reply(request, "Finished.")
        self.assertEqual([each[:6] for each in self.results("update_issue")], ["error:"] * 4)
        self.assertEqual((pull.base, pull.title, pull.text), ("main", "Hers", "Her words."))

    def test_a_folders_instructions_come_when_the_worker_first_touches_it(self):
        self.maya.push(self.repository, "main", {"packages/api/AGENTS.md": "Never edit schema.\n",
                                                 "packages/api/schema": "{}\n"})
        request = self.ask("@agent look", call("read_file", path="pages.py"),
                           call("read_file", path="packages/api/schema"))
        self.rig.wait_for_reply(request, "Finished.")
        self.assertEqual([each.text.count("Never edit schema.")
                          for each in self.model.conversations("worker")], [0, 0, 1])


class Reviews(Asking):
    def setUp(self):
        super().setUp()
        self.model.worker = steps(run("cat notes"), call("review", text="Seen.", comments=[]),
                                  report("ready", "Reviewed."))

    def review_unasked(self):
        self.rig.configure(github={"review_pulls": True})
        self.model.router = lambda _: say("It is never asked.")
        self.rig.start()

    def open_pull(self, person, branch, in_fork=False):
        where = person.fork(self.repository) if in_fork else self.repository
        person.push(where, branch, {"notes": f"{branch}\n"})
        head = f"{person.user.login}:{branch}" if in_fork else branch
        return person.open_pull(self.repository, head, "Add notes")

    def triggers(self):
        return self.daemon.status()["triggers"]["total"]

    def wait_for_review(self, pull):
        self.rig.wait("a review", lambda: pull.reviews)
        self.rig.settle()

    def test_a_bots_pull_request_is_left_out_and_at_the_cap_a_strangers_but_no_members(self):
        self.rig.configure(budget={"daily_silent_tickets": 1})
        self.review_unasked()
        bots = self.open_pull(self.github.person("bumper[bot]"), "bump")
        self.rig.settle()
        self.wait_for_review(self.open_pull(self.maya, "first"))
        strangers = self.open_pull(self.stranger, "theirs", in_fork=True)
        self.wait_for_review(self.open_pull(self.maya, "second"))
        self.assertEqual((bots.reviews, strangers.reviews), ([], []))
        self.assertIn("second", self.results("start")[0])

    def test_a_members_fork_is_not_run_either(self):
        self.review_unasked()
        self.wait_for_review(self.open_pull(self.maya, "hers", in_fork=True))
        self.assertRegex(self.results("start")[0], "^error: there is no tool `start`")

    def test_a_strangers_push_to_a_branch_here_gets_a_second_look_only_on_request(self):
        self.repository.roles["stranger"] = "write"
        self.rig.configure(github={"allow": ["maya"]})
        self.rig.start()
        pull = self.open_pull(self.stranger, "theirs")
        self.rig.wait("its opening", self.triggers)
        self.github.hub.skew += 2
        self.maya.comment(pull, "@agent review this")
        self.wait_for_review(pull)
        requests, triggers = len(self.model.conversations()), self.triggers()
        head = self.stranger.push(self.repository, "theirs", {"notes": "more\n"})
        self.rig.wait("the push", lambda: self.triggers() > triggers)
        self.rig.settle()
        self.assertEqual(len(self.model.conversations()), requests)

        self.github.hub.skew += 2
        self.maya.comment(pull, "@agent review it again")
        self.rig.wait("a second review", lambda: len(pull.reviews) == 2)
        self.assertEqual(pull.reviews[1].commit, head)
