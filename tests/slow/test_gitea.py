"""The daemon and the real gh against a real Gitea. The model is scripted."""

from base64 import b64decode, b64encode

from kit import sample
from kit.gitea import Gitea
from kit.model import accept, call, publish, report, report_pull, router, run, steps
from kit.rig import TOKEN_VARIABLE
from kit.story import Story


def answer_the_remark(conversation):
    [remark] = conversation.inputs("trigger")[-1]["comments"]
    text = f"Done in {remark['path']}:{remark['line']}."
    return report("ready", "Addressed.", answers=[{"to": remark["id"], "text": text}])


class RealGitea(Story):
    def setUp(self):
        super().setUp()
        self.gitea = self.enterContext(Gitea(self.rig.directory / "gitea", ["maya", "agent"]))
        self.gitea.call("maya", "POST", "/user/repos", name="widgets", private=True)
        self.call("PUT", "/collaborators/agent", permission="admin")
        self.commit(sample.FILES)
        self.daemon.environment[TOKEN_VARIABLE] = self.gitea.tokens["agent"]
        self.rig.configure(policy={"mode": "off"}, github={
            "repositories": ["maya/widgets"], "api_url": self.gitea.api_url, "poll_seconds": 1,
            "draft_until_green": True, "merge": True})

    def call(self, method, path, **body):
        return self.gitea.call("maya", method, f"/repos/maya/widgets{path}", **body)

    def commit(self, files, **branches):
        self.call("POST", "/contents", **branches, files=[
            {"operation": "create", "path": path, "content": b64encode(text.encode()).decode()}
            for path, text in files.items()])

    def replies(self, number):
        return [each["body"] for each in self.call("GET", f"/issues/{number}/comments")
                if each["user"]["login"] == "agent"]

    def wait_for_reply(self, number, words):
        self.rig.wait(f"{words!r} on #{number}", lambda: words in "".join(self.replies(number)))

    def set_status(self, state, description=""):
        head = self.call("GET", "/pulls/2")["head"]
        commit = self.call("GET", f"/branches/{head['ref']}")["commit"]["id"]
        self.rig.wait("the new head", lambda: self.call("GET", "/pulls/2")["head"]["sha"] == commit)
        self.call("POST", f"/statuses/{commit}", context="lint", state=state,
                  description=description)

    def test_a_mention_ends_in_a_pull_request_and_that_in_a_merge(self):
        self.model.worker = steps(
            *sample.FIX_STEPS, *sample.add_file("for-ci", "E501"), report("ready", "Mended."),
            *sample.add_file("for-review", "Name this value."), answer_the_remark)
        self.rig.start()
        self.call("POST", "/issues", title="parse() loses pages", body="Details.")
        request = self.call("POST", "/issues/1/comments", body=sample.REQUEST)
        self.wait_for_reply(1, "/maya/widgets/pulls/2")
        pull = self.call("GET", "/pulls/2")
        self.assertEqual((pull["title"], pull["assignee"]["login"]),
                         (f"WIP: {sample.TITLE}", "maya"))
        [reaction] = self.call("GET", f"/issues/comments/{request['id']}/reactions")
        self.assertEqual(reaction["content"], "eyes")

        self.set_status("failure", "E501 line too long")
        self.wait_for_reply(2, "Mended.")
        self.call("POST", "/pulls/2/reviews", event="REQUEST_CHANGES", body="One thing.",
                  comments=[{"path": "pages.py", "new_position": 6, "body": "Name this value."}])
        self.wait_for_reply(2, "Done in pages.py:6.")
        self.set_status("success")
        self.rig.wait("the draft to be ready", lambda: not self.call("GET", "/pulls/2")["draft"])
        self.call("POST", "/pulls/2/reviews", event="APPROVED")

        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertEqual(self.call("GET", "/pulls/2")["merged_by"]["login"], "agent")
        merged = b64decode(self.call("GET", "/contents/pages.py")["content"]).decode()
        self.assertIn(sample.FIX, merged)
        self.assertEqual(len(self.replies(1)), 2)
        self.assertEqual(self.daemon.status()["effects"]["dead"], 0)

    def test_what_a_person_changed_on_the_pull_request_stays(self):
        self.model.worker = steps(
            *sample.FIX_STEPS, *sample.add_file("second", "A second"), report("ready", "Two."),
            *sample.add_file("third", "A third"), report("ready", "Three."))
        self.rig.configure(repositories={"maya/widgets": {"test": "true"}})
        self.rig.start()
        self.call("POST", "/issues", title="parse() loses pages", body=sample.REQUEST)
        self.wait_for_reply(1, "/maya/widgets/pulls/2")
        for number in range(55):  # More than a page of events.
            self.call("PATCH", "/issues/2", assignees=["maya"] * (number % 2))
        body = self.call("GET", "/pulls/2")["body"].replace("\n", "\r\n")
        self.call("PATCH", "/pulls/2", title="Hers", body=f"DO NOT MERGE\r\n\r\n{body}")
        self.call("POST", "/issues/2/comments", body="A second file, please.")
        self.wait_for_reply(2, "Two.")
        pull = self.call("GET", "/pulls/2")
        self.assertEqual((pull["title"], pull["draft"]), ("Hers", False))
        self.assertFalse(pull["assignees"])
        self.assertRegex(pull["body"], "^DO NOT MERGE\n\nNow with second.")

        self.call("PATCH", "/pulls/2", title="[WIP] Hers")
        self.set_status("success")
        self.call("POST", "/issues/2/comments", body="A third file, please.")
        self.wait_for_reply(2, "Three.")
        self.rig.wait("the daemon to be idle", self.daemon.is_idle)
        pull = self.call("GET", "/pulls/2")
        self.assertEqual(pull["title"], "[WIP] Hers")
        head = self.call("GET", f"/branches/{pull['head']['ref']}")["commit"]["id"]
        self.assertEqual((pull["body"].count("**Tests"), pull["body"].count(head)), (1, 1))

    def open_pull_of_two_commits(self):
        self.commit({"one": "1\n"}, new_branch="feature", message="One")
        self.commit({"two": "2\n"}, branch="feature", message="Two")
        self.commit({"news": "3\n"})
        self.call("POST", "/pulls", head="feature", base="main", title="Hers", body="Her text.")

    def commits_of(self, number):
        return sorted((each["commit"]["author"]["name"], each["commit"]["message"].split()[0])
                      for each in self.call("GET", f"/pulls/{number}/commits"))

    def test_another_pull_request_for_the_issue_is_noticed_and_a_review_is_requested(self):
        self.model.worker = steps(*sample.add_file("first"), report_pull("See"))
        self.rig.configure(github={"draft_until_green": False})
        self.call("POST", "/issues", title="parse() loses pages", body="Details.")
        self.commit({"hers": "1\n"}, new_branch="feature")
        self.call("POST", "/pulls", head="feature", base="main", title="Hers", body="Fixes #1.")
        self.rig.start()
        self.call("POST", "/issues/1/comments", body="@agent add a file")
        self.wait_for_reply(1, "/maya/widgets/pulls/2 (open)")
        self.assertIn("the open pull request #2", self.model.conversations("router")[0].text)

        self.call("POST", "/issues/1/comments", body="@agent yes")
        self.wait_for_reply(1, "/maya/widgets/pulls/3")
        [asked] = self.rig.wait("the request for a review",
                                lambda: self.call("GET", "/pulls/3")["requested_reviewers"])
        self.assertEqual(asked["login"], "maya")

    def test_a_pull_request_that_was_merged_by_rebase_is_backported(self):
        self.call("POST", "/branches", new_branch_name="release/1.5")
        self.open_pull_of_two_commits()
        self.rig.wait("the check for conflicts", lambda: self.call("GET", "/pulls/1")["mergeable"])
        self.call("POST", "/pulls/1/merge", Do="rebase", delete_branch_after_merge=True)
        self.model.router = router(lambda trigger: accept(trigger, base="release/1.5"))
        self.model.worker = steps(sample.cherry_pick, publish("Backport", "Of #1."),
                                  report_pull("See"))
        self.rig.start()
        self.call("POST", "/issues/1/comments", body="@agent backport this to release/1.5")
        self.wait_for_reply(1, "/maya/widgets/pulls/2")
        self.assertEqual(self.call("GET", "/pulls/2")["base"]["ref"], "release/1.5")
        self.assertEqual(self.commits_of(2), [("maya", "One"), ("maya", "Two")])

    def test_a_pull_request_is_rebased_when_its_author_asks(self):
        self.open_pull_of_two_commits()
        old = self.call("GET", "/pulls/1")["head"]["sha"]
        self.model.worker = steps(run("git rebase origin/main"), publish("A", "B", rewrite=True),
                                  report("ready", "Rebased."))
        self.rig.start()
        self.call("POST", "/issues/1/comments", body="@agent please rebase")
        self.wait_for_reply(1, f"Its head was {old}")
        main = self.call("GET", "/branches/main")["commit"]["id"]
        self.rig.wait("the new head", lambda: self.call("GET", "/pulls/1")["merge_base"] == main)
        pull = self.call("GET", "/pulls/1")
        self.assertEqual((pull["title"], pull["body"]), ("Hers", "Her text."))
        self.assertEqual(self.commits_of(1), [("maya", "One"), ("maya", "Two")])

    def test_doctor_names_what_is_off_and_a_review_is_posted(self):
        findings = self.daemon.cli("doctor").stdout
        self.assertRegex(findings, "off, since Gitea lacks their endpoints: check runs")
        self.assertIn("permissions: may write Issues, Pull requests", findings)

        self.model.worker = steps(
            call("review", text="Fine.", comments=[{"path": "notes", "line": 2, "text": "Why?"}]),
            report("ready", "Reviewed."))
        self.rig.start()
        self.commit({"notes": "one\ntwo\n"}, new_branch="feature")
        self.call("POST", "/pulls", head="feature", base="main", title="Notes", body="@agent look")
        self.rig.wait("the review", lambda: self.daemon.tickets("waiting"))
        [review] = self.call("GET", "/pulls/1/reviews")
        [remark] = self.call("GET", f"/pulls/1/reviews/{review['id']}/comments")
        self.assertEqual((review["state"], remark["position"]), ("COMMENT", 2))

        self.rig.wait("the acknowledgement to go", lambda: not self.replies(1))
        self.call("POST", "/contents/more", branch="feature", content=b64encode(b"x").decode())
        self.rig.wait("a second look", lambda: any(
            each["kind"] == "pushed" for each in self.triggers_seen("worker")))

    def test_issues_are_labelled_assigned_closed_and_opened(self):
        for name in ("bug", "needs info"):
            self.call("POST", "/labels", name=name, color="#ededed")
        self.model.router = router(lambda trigger: accept(trigger, repository="none"))
        new = call("open_issue", title="The rest", body="Details.", labels=["bug"])
        self.model.worker = steps(
            call("update_issue", target="#1", add_labels=["flaky"]),
            call("update_issue", target="#1", add_labels=["Bug", "needs info"],
                 assign=["maya", "agent"]),
            call("update_issue", target="#1", remove_labels=["needs info"], unassign=["agent"]),
            call("update_issue", target="#2", duplicate_of=1), new, new,
            report("ready", "Finished."))
        self.rig.start()
        for title in ("It crashes", "It crashes too"):
            self.call("POST", "/issues", title=title)
        self.call("POST", "/issues", title="Chores", body="@agent #1 is flaky; close #2; file more")
        self.wait_for_reply(3, "Finished.")

        self.assertRegex(self.results("update_issue")[0], "^error: there is no label `flaky`")
        found = [(each["title"], each["state"], [label["name"] for label in each["labels"]],
                  [person["login"] for person in each["assignees"] or []])
                 for each in self.call("GET", "/issues?state=all")]
        self.assertEqual(sorted(found), [
            ("Chores", "open", [], []), ("It crashes", "open", ["bug"], ["maya"]),
            ("It crashes too", "closed", [], []), ("The rest", "open", ["bug"], [])])
        self.assertRegex(self.replies(2)[0], "^Duplicate of #1")
