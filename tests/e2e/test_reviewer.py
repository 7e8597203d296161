"""The second look before a pull request opens. The models are scripted."""

from kit import sample
from kit.model.reply import call
from kit.model.worker import publish, report_pull, run, steps
from kit.story import Story


class Reviewer(Story):
    def test_it_runs_in_a_throwaway_checkout_and_its_finding_is_mended_first(self):
        def reviewer(conversation):
            if not conversation.jobs:
                return call("start", command="git log -1 --format=%s; ls; rm pages.py; touch mine")
            stray = "debug.log" in conversation.jobs[0]["text"]
            return call("findings", findings=[{"path": "debug.log", "text": "Stray."}] * stray)
        self.model.reviewer = reviewer
        self.model.worker = steps(
            run("echo '# Pages' >> pages.py; touch debug.log; git add .; git commit -qm First"),
            publish("Fix it", "It was off by one."),
            run("ls; git rm -q debug.log; git commit -qm Second"),
            publish("Fix it", "It was off by one."), report_pull("Fixed."))
        self.rig.start()
        request = self.rig.mention()

        self.rig.wait_for_reply(request.issue, "Fixed.")
        pull = self.rig.wait_for_pull()
        self.assertNotIn("debug.log", pull.diff())
        self.assertIn("**Second look:** a model with a fresh context found nothing", pull.text)
        first, *_, last = self.model.conversations("reviewer")
        self.assertEqual(first.inputs("change")[0]["request"]["text"], sample.REQUEST)
        self.assertIn("+# Pages", first.inputs("change")[0]["diff"])
        self.assertEqual(last.jobs[0]["text"].split()[0], "Second")
        self.assertNotIn("mine", last.jobs[0]["text"])
        workers_files = self.model.conversations("worker")[-1].jobs[1]["text"].split()
        self.assertTrue("pages.py" in workers_files and "mine" not in workers_files)
        self.assertEqual(self.daemon.json("show", "tk1")["reviewer_spend"]["requests"], 4)
        self.rig.wait("its checkouts to go", lambda: not self.daemon.files_named("mine"))

    def test_it_can_have_a_model_of_its_own_whose_outage_holds_nothing_up(self):
        self.rig.configure(models={"reviewer": {
            **self.rig.config["models"]["worker"], "name": "second"}})
        self.model.faults.fail(lambda request: request.json["model"] == "second", 503, 1000)
        self.rig.start()
        self.rig.mention()

        self.assertIn("not reviewed, since the reviewer's model could not be reached",
                      self.rig.wait_for_pull().text)
