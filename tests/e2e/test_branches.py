"""Bases, names of branches, tags, and rewriting. The model is scripted."""

import re
import subprocess

from kit import sample
from kit.model import accept, call, once_told, publish, report, report_pull, router, run, steps
from kit.story import Story

REWRITE = publish("Not the title", "Not the text.", rewrite=True)


class Branches(Story):
    def setUp(self):
        super().setUp()
        self.git = self.repository.git
        self.rig.configure(policy={"mode": "off"})

    def ask(self, text, on=None, **decision):
        self.model.router = router(lambda trigger: accept(trigger, **decision))
        self.rig.start()
        issue = on or self.maya.open_issue(self.repository, "A request")
        self.maya.comment(issue, text)
        return issue

    def log(self, span, form="%s"):
        return self.git.run("log", "--reverse", f"--format={form}", span).split("\n")[:-1]


class Bases(Branches):
    def test_a_backport_goes_into_the_named_branch_with_the_merged_commits(self):
        self.maya.push(self.repository, "release/1.5", {"VERSION": "1.5\n"})
        self.maya.push(self.repository, "main", {"unreleased": "1\n"})
        for name in ("one", "two"):
            self.maya.push(self.repository, "topic", {name: "1\n"}, name)
        merged = self.maya.open_pull(self.repository, "topic", "Two fixes")
        self.maya.merge(merged)
        self.model.worker = steps(sample.cherry_pick, publish("Backport", "Of #1."),
                                  report_pull("See"))
        self.ask("@agent backport this to 1.5", merged, base="1.5")
        self.rig.wait_for_reply(merged, "See http")

        pull = self.rig.wait_for_pull()
        self.assertEqual(pull.base, "release/1.5")
        self.assertEqual(self.log(f"release/1.5..{pull.head}"), ["one", "two"])

    def test_a_base_that_does_not_exist_is_named_and_starts_nothing(self):
        issue = self.ask("@agent fix it in release/9", base="release/9")
        self.rig.wait_for_reply(issue, "has no branch `release/9`")
        self.assertEqual(self.model.conversations("worker"), [])

    def test_the_operators_base_is_trusted_and_one_that_a_worker_names_is_not(self):
        self.maya.push(self.repository, "develop", {"which": "develop\n"})
        self.maya.push(self.repository, "release", {"which": "release\n"})
        self.rig.set_recipe(base_branch="develop", prepare="cat which >> ~/prepared",
                            test="uniq ~/prepared | xargs | grep -x 'develop release'")
        self.model.worker = steps(
            run("cat which; git reset --hard origin/release; touch a; git add a; git commit -m A"),
            publish("A", "B", base="nowhere"), publish("A", "B", base="release"),
            report_pull("See"))
        self.rig.wait_for_reply(self.ask("@agent do it"), "See http")

        self.assertIn("develop", self.results("start")[0])
        self.assertIn("no branch nowhere", self.results("publish")[0])
        pull = self.rig.wait_for_pull()
        self.assertEqual((pull.base, pull.draft), ("release", False))

    def test_a_stacked_pull_request_goes_on_after_its_base_is_squashed_and_deleted(self):
        self.maya.push(self.repository, "lower", {"lower": "1\n"}, "Lower")
        lower = self.maya.open_pull(self.repository, "lower", "The lower one")
        self.model.worker = steps(
            *sample.add_file("first"), report_pull("See"), once_told("go on", call("fetch")),
            run("git rebase -q --onto origin/main HEAD~"), REWRITE, report("ready", "Moved."))
        self.rig.wait_for_reply(self.ask("@agent build on lower", base="lower"), "See http")
        pull = self.rig.wait_for_pull()
        self.maya.merge(lower, "squash")
        self.maya.call("PATCH", self.repository, f"/pulls/{pull.number}", base="main")
        self.git.run("branch", "-D", "lower")
        self.maya.comment(pull, "go on")
        self.rig.wait_for_reply(pull, "Moved.")

        self.assertIn("base is now main", self.results("fetch")[0])
        self.assertIn("(base: main)", self.results("publish")[-1])
        self.assertEqual(self.log(f"main..{pull.head}"), ["Add first"])


class Names(Branches):
    def test_a_branch_called_agent_and_tags_are_no_obstacle(self):
        self.git.run("branch", "agent")
        self.git.run("tag", "-am", "One", "v1.0")
        self.rig.set_recipe(test="git describe | grep ^v1.0-1-g")
        self.model.worker = steps(run("git describe"), *sample.add_file("a"), report_pull("See"))
        self.rig.wait_for_reply(self.ask("@agent add it", name="add"), "See http")
        self.assertIn("v1.0", self.results("start")[0])
        [pull] = self.repository.pulls
        self.assertEqual((pull.head, pull.draft), ("agent-add", False))

    def test_a_rule_on_names_is_met_once_the_operator_sets_a_prefix(self):
        hook = self.git.path / "hooks/update"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text("#!/bin/sh\ncase $1 in refs/heads/fix/*) exit; esac\n"
                        "echo '- Branch name must start with a matching pattern: fix/'; exit 1\n")
        hook.chmod(0o755)
        self.model.worker = steps(*sample.add_file("a"), report("blocked", "A rule."),
                                  once_told("again", publish("A", "B")), report_pull("See"))
        issue = self.ask("@agent add it")
        self.rig.wait_for_reply(issue, "A rule.")
        self.assertIn("`branch_prefix`", self.results("publish")[0])
        self.rig.set_recipe(branch_prefix="fix/")
        self.daemon.cli("reload")
        self.maya.comment(issue, "@agent try again")
        self.rig.wait_for_reply(issue, "See http")
        self.assertRegex(self.repository.pulls[0].head, "^fix/")


class Rewriting(Branches):
    def test_its_own_commits_are_squashed_and_signed_off(self):
        pull = self.start_with_pull(
            *sample.add_file("second", "squash these"),
            run("git reset -q --soft origin/main && git commit -qm Both"), REWRITE,
            report("ready", "Squashed."))
        self.rig.set_recipe(sign_off=True)
        self.daemon.cli("reload")
        self.maya.comment(pull, "Add a second, and squash these")
        reply = self.rig.wait_for_reply(pull, "Squashed.")

        [subject, _, trailer, _] = self.log(f"main..{pull.head}", "%B")
        self.assertEqual(subject, "Both")
        self.assertRegex(trailer, "^Signed-off-by: agent <")
        self.assertEqual(self.log("main.." + re.search(r"head was (\w+)", reply.text)[1]),
                         ["Add first", "Add second"])

    def test_a_persons_pull_request_is_rebased_without_losing_a_late_commit(self):
        self.maya.push(self.repository, "topic", {".github/workflows/a.yml": "on: push\n"}, "CI")
        pull = self.maya.open_pull(self.repository, "topic", "Hers", "Her text.")
        self.maya.push(self.repository, "main", {"news": "1\n"})
        self.model.worker = steps(
            report("blocked", "Now?"), once_told("Yes, now", call("fetch")),
            run("git rebase -q origin/main"), REWRITE,
            run("git reset --keep origin/topic && git rebase -q origin/main"), REWRITE,
            report("ready", "Rebased."))
        self.rig.wait_for_reply(self.ask("@agent please rebase", pull), "Now?")
        late = self.maya.push(self.repository, "topic", {"late": "1\n"}, "Late")
        self.maya.comment(pull, "Yes, now")
        reply = self.rig.wait_for_reply(pull, "Rebased.")

        self.assertIn(f"would lose that: {late[:12]}", self.results("publish")[0])
        self.assertIn(f"Its head was {late}", reply.text)
        self.assertEqual(self.log("main..topic", "%an %s"), ["maya CI", "maya Late"])
        self.assertEqual(self.git.commits("topic", "main"), [])
        self.assertEqual((pull.title, pull.text), ("Hers", "Her text."))


class Signing(Story):
    def test_doctor_compares_the_key_with_the_accounts(self):
        key = self.rig.directory / "key"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        self.rig.configure(github={"signing_key": str(key)})
        self.assertIn("no signing key of agent", self.daemon.cli("doctor").stdout)
        self.github.hub.user("agent").signing_keys.append(key.with_suffix(".pub").read_text())
        self.assertIn("one of agent's", self.daemon.cli("doctor").stdout)
