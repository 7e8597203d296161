"""What may be pushed and posted, and who may see it before then."""

import subprocess

from kit.model import by_request, call, once_told, publish, report, report_pull, run, steps
from kit.story import Story

TOKEN = "ghp_" + "aB3dE5" * 6
PUBLISH = publish("A change", "Its reason.")


class Publishing(Story):
    def ask(self, text="@agent do it"):
        self.rig.configure(policy={"mode": "off"})
        self.rig.start()
        return self.maya.open_issue(self.repository, "A request", text)

    def test_a_commit_that_a_person_removed_stays_removed(self):
        def obey(conversation):
            return call("start", command=conversation.results("publish")[-1].split("`")[3])

        pull = self.start_with_pull(
            once_told("go on", call("fetch")),
            run("git merge --no-edit $(git branch -r --list 'origin/agent/*') && "
                "touch second && git add second && git commit -qm Second"),
            PUBLISH, obey, PUBLISH, report("ready", "Rebased."))
        [branch] = [name for name in self.repository.git.branches() if name != "main"]
        self.daemon.stop()
        hers = self.maya.push(self.repository, branch, {"hers": "1\n"}, onto="main")
        self.rig.start()
        self.maya.comment(pull, "@agent go on")
        self.rig.wait_for_reply(pull, "Rebased.")

        [fetched] = self.results("fetch")
        self.assertIn(f"origin/{branch} was rewritten", fetched)
        self.assertNotIn("[new branch]", fetched)
        self.assertRegex(self.results("publish")[1], "^error: .*force-push")
        self.assertEqual(self.repository.git.resolve(branch + "^"), hers)
        self.assertEqual(pull.read("second"), "")

    def test_a_secret_is_neither_pushed_nor_posted(self):
        self.model.worker = steps(
            run(f"echo KEY={TOKEN} | tee .env >fixture; git add -A; git commit -qm All"), PUBLISH,
            run("git rm -q --cached .env && git commit -q --amend -m Fixture"),
            publish(f"Use {TOKEN}", f"With {TOKEN}."), report_pull(f"I used {TOKEN} for"))
        self.rig.set_recipe(secret_fixtures=["fixture"], test=f"KEY={TOKEN} true")
        issue = self.ask()
        self.rig.wait_for_reply(issue, "I used [secret] for")

        refusal = self.results("publish")[0]
        self.assertRegex(refusal, r"^error: .*a GitHub token in \.env, line 1, in commit")
        self.assertNotIn(TOKEN, refusal)
        [pull] = self.repository.pulls
        self.assertEqual(pull.title, "Use [secret]")
        self.assertIn("KEY=[secret] true", pull.text)
        self.assertNotIn(TOKEN, pull.text)
        self.assertIn(TOKEN, pull.read("fixture"))

    def test_another_branchs_workflow_is_refused(self):
        self.maya.push(self.repository, "other", {".github/workflows/new.yml": "on: push\n"})
        self.model.worker = steps(
            run("git merge --no-ff --no-edit origin/other"), PUBLISH,
            report("blocked", "It was refused."))
        self.rig.wait_for_reply(self.ask(), "It was refused.")

        [workflow] = self.results("publish")
        self.assertRegex(workflow, "^error: Protected paths.*new.yml")
        self.assertEqual(sorted(self.repository.git.branches()), ["main", "other"])

    def test_a_job_sees_no_other_tickets_unpushed_commit(self):
        key = self.daemon.state.parent / "signing_key"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        self.rig.configure(github={"signing_key": str(key)})
        self.rig.set_recipe(test="git cat-file commit HEAD; cat plan; false")
        self.model.worker = by_request({
            "hide": steps(
                run("echo unannounced >plan; git add plan; git commit -qm Confidential"), PUBLISH,
                run("git cat-file commit HEAD"), report("blocked", "Not pushed.")),
            "look": steps(
                run("git ls-remote origin; git cat-file --batch-all-objects --batch | "
                    "grep -ac -e unannounced -e Confidential"), report("ready", "Looked."))})
        self.rig.wait_for_reply(self.ask("@agent hide"), "Not pushed.")
        self.assertRegex(self.results("publish")[0], "(?s)SSH SIGNATURE.*unannounced")
        self.assertIn("SSH SIGNATURE", self.model.conversations("worker")[-1].jobs[-1]["text"])

        self.rig.wait_for_reply(self.maya.open_issue(self.repository, "Other", "@agent look"),
                                "Looked.")
        [job] = self.model.conversations("worker")[-1].jobs
        self.assertRegex(job["text"], r"^\w+\tHEAD\n\w+\trefs/heads/main\n0\n?$")
