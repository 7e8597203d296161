"""The ways to ask, and talking with a worker."""

import subprocess

from kit import sample
from kit.model import call, once_told, report, router, steps
from kit.story import Story


class Steering(Story):
    def setUp(self):
        super().setUp()
        self.rig.configure(policy={"mode": "off"})

    def test_every_way_to_ask_is_one_explicit_request(self):
        def issue(body="Details."):
            return self.maya.open_issue(self.repository, "An issue", body)

        def pull(branch, body="Details."):
            self.maya.push(self.repository, branch, {"notes": "one\n"})
            return self.maya.open_pull(self.repository, branch, "A change", body)

        self.model.router = router(lambda it: {"kind": "ignore", "reply": f"A {it['kind']}."})
        self.rig.configure(github={"label": "Agent"})
        self.rig.start()
        assigned, labelled, edited, unasked = issue(), issue(), issue(), issue()
        reviewed, remarked, requested = pull("a"), pull("b"), pull("c")
        comment = self.maya.comment(edited, "Who could do this?")
        self.rig.settle()
        self.github.hub.skew += 2

        self.maya.assign(assigned, "agent")
        self.maya.label(labelled, "agent")
        self.maya.edit(comment, "@agent could do this")
        self.maya.review(reviewed, "COMMENT", "@agent look")
        self.maya.review(remarked, "COMMENT", "", [("notes", 1, "@agent look here")])
        self.maya.request_review(requested, "agent")
        self.maya.assign(unasked, "maya")
        self.maya.label(unasked, "bug")
        kinds = {issue("@agent look"): "issue_opened", pull("d", "@agent look"): "pull_opened",
                 assigned: "assigned", labelled: "labelled", edited: "comment", reviewed: "review",
                 remarked: "review", requested: "assigned"}
        for thread, kind in kinds.items():
            self.rig.wait_for_reply(thread, f"A {kind}.")
        self.rig.settle()
        self.assertEqual([each["standing"] for each in self.triggers_seen("router")],
                         ["explicit"] * len(kinds))
        self.assertEqual(len(self.github.requests("POST .*/reactions")), len(kinds) - 1)

    def test_a_question_shows_progress_asks_back_and_ends_with_no_pull_request(self):
        self.model.worker = steps(
            report("progress", "Reading."), *(report("progress", f"Page {n}.") for n in range(3)),
            report("blocked", "Which file?"),
            once_told("pages.py, please", report("ready", "Ask @acme/everyone.")))
        hold = self.model.faults.hold(lambda request: b"Reading." in request.body)
        self.rig.start()
        issue = self.rig.mention("@agent how long is it?").issue
        acknowledgement = self.rig.wait_for_reply(issue, "Reading.")
        hold.release()
        self.rig.wait_for_reply(issue, "Which file?")
        self.maya.comment(issue, "pages.py, please")

        self.assertNotIn("@acme/everyone", self.rig.wait_for_reply(issue, "everyone").text)
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.assertRegex(acknowledgement.text, "^On it(?s:.*)Page 2")
        self.assertEqual(len(self.github.requests("PATCH .*/comments/")), 2)
        self.assertEqual((len(self.rig.replies(issue)), self.repository.pulls), (3, []))

    def test_a_worker_follows_a_second_thread_and_hands_back_what_is_not_its_own(self):
        def hand_back(conversation):
            return call("hand_back", trigger=conversation.inputs("trigger")[-1]["id"],
                        reason="It is separate work.")

        self.rig.start()
        other = self.maya.open_issue(self.repository, "Related", "Details.")
        self.model.worker = steps(call("subscribe", thread=other.url),
                                  report("blocked", "Waiting for news."), hand_back)
        issue = self.rig.mention().issue
        self.rig.wait_for_reply(issue, "Waiting for news.")
        self.model.router = router(lambda it: {"kind": "ignore", "reply": it["returned"]})
        self.maya.comment(other, "@agent something else")
        self.rig.wait_for_reply(other, "It is separate work.")

    def test_why_takes_an_address_as_a_browser_shows_it(self):
        self.rig.start()
        request = self.rig.mention()
        pull = self.rig.wait_for_pull()
        self.maya.comment(pull, "@omar have a look")
        self.rig.settle()
        for typed, clean in ((request.issue.url + "/", request.issue.url), ("TG1", "tg1"),
                             (pull.url + "/files?w=1", pull.url)):
            self.assertEqual(self.daemon.json("why", typed), self.daemon.json("why", clean))

    def test_ask_refuses_a_wildcard_however_it_is_typed(self):
        self.rig.start()
        for typed in ("acme/*", "acme/*/"):
            done = self.daemon.cli("ask", "--repository", typed, "go")
            self.assertIn("must name one repository", done.stderr)

    def test_ten_finished_tickets_leave_no_workspace(self):
        self.model.worker = steps(call("write_file", path="scratch", content="x"),
                                  report("blocked", "Which way?"))
        self.rig.start()
        issues = [self.rig.mention().issue for _ in range(10)]
        for issue in issues:
            self.rig.wait_for_reply(issue, "Which way?")
        self.assertEqual(len(self.daemon.files_named("scratch")), 10)

        for issue in issues:
            self.maya.close(issue)
        self.rig.wait("ten done tickets", lambda: len(self.daemon.tickets("done")) == 10)
        self.rig.wait("the workspaces to go", lambda: not self.daemon.files_named("scratch"))


class WithoutGitHub(Story):
    def test_ask_delivers_a_branch_and_leaves_the_working_tree_alone(self):
        project = self.rig.directory / "Widgets"

        def git(*arguments):
            return subprocess.check_output(["git", "-C", project, *arguments], text=True)

        self.repository.git.run("clone", "-q", str(self.repository.git.path), str(project))
        (project / "pages.py").write_text("# Half done.\n")
        (project / "untracked").touch()
        before = git("status", "--porcelain=v2", "--branch"), git("diff")
        self.model.worker = steps(*sample.add_file("fix"), report("ready", "Added it."))
        self.rig.configure(github=None, local={"repositories": [str(project)]})
        self.rig.start()

        done = self.daemon.cli("ask", "--repository", f"{project}/", "add the fix")
        self.assertIn(f"branch agent/add-the-fix in {project}", done.stdout)
        self.assertEqual(git("diff", "--name-only", "main", "agent/add-the-fix"), "fix\n")
        self.assertEqual((git("status", "--porcelain=v2", "--branch"), git("diff")), before)
        self.assertEqual(self.github.log, [])
