"""Someone's own computer and a pool machine, each behind a real sshd on loopback."""

import getpass
import os
import subprocess

from kit import agent, sample
from kit.messages import json_response
from kit.model import call, once_told, report, run, steps
from kit.processes import descendants
from kit.server import Server
from kit.sshd import HAND, Sshd
from kit.story import Story


def report_job(conversation):
    return report("ready", f"It said: {conversation.jobs[-1:] or conversation.results('start')}")


class Upstream(Server):
    def serve(self, request):
        return json_response("all green")


class OverSsh(Story):
    def setUp(self):
        super().setUp()
        self.sshd = self.enterContext(Sshd(self.rig.directory / "other-machine"))

    def checkup(self, name):
        found = self.daemon.json("doctor")
        return next(each for each in found if each["subject"] == f"machine {name}")


class Laptop(OverSsh):
    def setUp(self):
        super().setUp()
        self.shared = self.sshd.home / "src"
        subprocess.run(["git", "init", "-q", self.shared], check=True)
        (self.shared / "draft.txt").write_text("not committed yet\n")
        if os.geteuid() == 0:  # Started by root, the hand becomes the folder's owner.
            subprocess.run(["chown", "-R", "4321:4321", self.shared], check=True)
        self.sshd.force(HAND, "--root", "~/src")
        # The forced command has the last word on this.
        launch = self.sshd.launch("superagent-hand", "--root", "/", "--no-sandbox")
        self.rig.configure(people={"maya": ["github:maya"]},
                           machines={"laptop": {"launch": launch, "allow": ["@Maya"]}})

    def ask(self, *plan):
        self.model.worker = steps(*plan)
        self.rig.start()
        return self.rig.mention("@agent look at my laptop").issue

    def test_a_worker_reads_an_uncommitted_file(self):
        self.sshd.start()
        issue = self.ask(call("read_file", path="draft.txt", machine="laptop"),
                         run(f"git status -s; ls {self.sshd.home}", machine="laptop"), report_job)
        reply = self.rig.wait_for_reply(issue, "It said")
        self.assertIn("not committed yet", self.results("read_file")[0])
        self.assertIn("?? draft.txt", reply.text)
        self.assertIn("No such file", reply.text)
        self.rig.wait("the hand to leave", lambda: not descendants(self.sshd.id))

    def test_a_job_waits_across_a_restart_until_the_laptop_is_back(self):
        issue = self.ask(run("echo ran >>count; cat draft.txt", machine="laptop"), report_job)
        self.rig.wait_for_reply(issue, "offline")
        self.rig.wait("the ticket to give up its slot", lambda: self.daemon.tickets("waiting"))
        self.daemon.kill()
        self.rig.start()
        self.assertEqual([each["reason"] for each in self.daemon.tickets()], ["machine"])

        self.sshd.start()
        self.rig.wait_for_reply(issue, "not committed yet")
        self.assertEqual((self.shared / "count").read_text(), "ran\n")

    def test_a_link_lost_mid_job_ends_the_job_and_is_never_run_again(self):
        self.sshd.start()
        issue = self.ask(run("echo ran >>count; sleep 600", machine="laptop"), report_job)
        jobs = self.rig.wait("the job", lambda: [
            each for each in descendants(self.sshd.id) if each.name == "sleep"])
        self.sshd.stop()
        self.sshd.start()

        self.assertIn("unknown", self.rig.wait_for_reply(issue, "It said").text)
        self.rig.wait("the job to end", lambda: not jobs[0].is_alive)
        self.rig.settle()
        self.assertEqual((self.shared / "count").read_text(), "ran\n")

    def test_what_is_not_our_hand_is_refused_with_a_remedy(self):
        self.sshd.start()
        old_hello = r"\0\0\0\0\0\21\0\0\0superagent-hand 1"
        commands = {"another version": ["sh", "-c", f"printf '{old_hello}'; cat >/dev/null"],
                    "start-up file": ["sh", "-c", f"echo Welcome back; {HAND} --root ~/src"],
                    "Install superagent-hand there": ["no-such-hand"]}
        self.model.worker = steps(run("touch ran", machine="laptop"), report_job)
        self.rig.start()
        for words, command in commands.items():
            self.sshd.force(*command)
            self.rig.wait_for_reply(self.rig.mention().issue, words)
            self.assertFalse(self.checkup("laptop")["ok"])
        self.assertFalse((self.shared / "ran").exists())

    def test_someone_who_is_not_listed_cannot_use_it(self):
        self.sshd.start()
        self.rig.configure(machines={"laptop": {"allow": ["github:mona"]}})
        issue = self.ask(run("cat draft.txt", machine="laptop"), report_job)
        self.rig.wait_for_reply(issue, "may not use the machine")
        self.assertNotIn("Accepted", (self.sshd.directory / "log").read_text())

    def test_ask_may_use_it_only_if_the_user_is_listed(self):
        self.sshd.start()
        self.model.worker = steps(run("cat draft.txt", machine="laptop"), report_job)
        self.rig.start()
        self.assertIn("may not use the machine", self.daemon.cli("ask", "read my draft").stdout)
        self.daemon.stop()
        self.rig.configure(machines={"laptop": {"allow": [f"cli:{getpass.getuser()}"]}})
        self.rig.start()
        self.assertIn("not committed yet", self.daemon.cli("ask", "try it again").stdout)

    def test_doctor_takes_an_offline_laptop_for_no_failure(self):
        found = self.checkup("laptop")
        self.assertTrue(found["ok"])
        self.assertIn("offline", found["text"])
        self.sshd.start()
        self.assertIn("answers", self.checkup("laptop")["text"])


class Pool(OverSsh):
    def setUp(self):
        super().setUp()
        self.folder = self.sshd.home / "pool"
        self.sshd.force(HAND, "--workspaces", "~/pool")
        self.rig.configure(
            machines={"box": {"launch": self.sshd.launch(), "slots": 2, "labels": ["big"]}})
        self.rig.set_recipe(runs_on=["big"], test=sample.TEST_COMMAND)

    def test_a_mention_becomes_a_pull_request_and_the_workspace_goes_with_the_merge(self):
        self.sshd.start()
        self.rig.start()
        pull = self.assert_fixed_once(self.rig.mention())
        self.assertIn("passed", pull.body)
        self.assertEqual(self.daemon.files_named("pages.py"), [])
        [there] = self.folder.glob("tickets/*/work/tree/pages.py")
        self.assertIn(sample.FIX, there.read_text())

        self.maya.merge(pull)
        self.rig.wait("the workspace to go", lambda: not list(self.folder.glob("tickets/*")))

    def test_a_ticket_waits_until_the_machine_is_up(self):
        self.assertFalse(self.checkup("box")["ok"])
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait_for_reply(request.issue, "offline")
        self.sshd.start()
        self.rig.wait_for_reply(request.issue, self.rig.wait_for_pull().url)

    def test_the_operator_takes_over_there(self):
        self.model.worker = steps(run("touch begun; sleep 600"),
                                  once_told("A mine", report("blocked", "I was told.")))
        self.rig.configure(workers={"inline_ms": 50})
        self.sshd.start()
        self.rig.start()
        issue = self.rig.mention().issue
        [begun] = self.rig.wait("the job", lambda: list(self.folder.glob("*/*/work/tree/begun")))
        terminal = self.on_terminal("takeover", "tk1")
        prompt = r"\[tk1\] \S+\$ "
        terminal.expect(prompt)
        terminal.resize(33, 77)
        terminal.type("until stty size | grep '33 77'; do sleep 0.1; done; touch mine; exit\n")
        terminal.answer("A message for the worker", "Keep it.")
        self.assertEqual(terminal.wait(), 0, terminal.output)
        self.assertTrue(begun.with_name("mine").exists())
        self.rig.wait_for_reply(issue, "I was told.")

    def test_an_outside_agent_works_there(self):
        tools = str(agent.SCRIPTED_AGENT.parent)
        self.sshd.force(HAND, "--workspaces", "~/pool", "--mount", tools)
        self.model.worker = steps(*agent.FIX_STEPS)
        self.rig.configure(
            policy={"mode": "off"}, workers={"agent": "guest"},
            agents={"guest": {"command": f"python3 {agent.SCRIPTED_AGENT}", "mounts": [tools]}})
        self.sshd.start()
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual(self.daemon.files_named("pages.py"), [])

    def test_a_prepare_that_keeps_ending_the_hand_fails_the_ticket(self):
        self.rig.set_recipe(prepare="prlimit --pid 1 --nofile=0; sleep 600")
        self.sshd.start()
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "lost 3 times")
        self.assertEqual(len(self.daemon.tickets("failed")), 1)
        self.rig.wait("the workspace to go", lambda: not list(self.folder.glob("tickets/*")))

    def test_what_was_begun_on_a_machine_that_failed_goes_with_the_ticket(self):
        spare = self.rig.directory / "spare"
        self.rig.configure(machines={"spare": {
            "launch": [str(HAND), "--workspaces", str(spare)], "slots": 1, "labels": ["big"]}})
        self.rig.set_recipe(prepare="touch begun; sleep 600")
        self.sshd.start()
        self.rig.start()
        self.rig.mention()
        self.rig.wait("the start", lambda: list(self.folder.glob("*/*/work/tree/begun")))
        self.sshd.stop()
        self.rig.wait("the move", lambda: list(spare.glob("*/*/work/tree/begun")))
        self.daemon.cli("stop", "tk1")
        self.rig.wait("the second workspace to go", lambda: not list(spare.glob("tickets/*")))
        self.sshd.start()
        self.rig.wait("the first to go", lambda: not list(self.folder.glob("tickets/*")))

    def test_jobs_use_a_credential_that_stays_with_the_daemon(self):
        upstream = self.enterContext(Upstream())
        self.daemon.environment["STAGING_TOKEN"] = "s3cret-for-staging"
        self.rig.configure(
            credentials={"staging": {"upstream": upstream.url, "secret_env": "STAGING_TOKEN"}})
        self.rig.set_recipe(credentials=["staging"])
        self.model.worker = steps(
            run("curl -s $SUPERAGENT_CREDENTIAL_STAGING_URL/state; env"), report_job)
        self.sshd.start()
        self.rig.start()
        reply = self.rig.wait_for_reply(self.rig.mention().issue, "all green")
        self.assertEqual(upstream.log[0].headers["Authorization"], "Bearer s3cret-for-staging")
        self.assertNotIn("s3cret", reply.text)
