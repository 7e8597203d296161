"""Questions to the Watchdog, and changes that the maintainer confirms. The model is scripted."""

import os
import pty
import subprocess
from contextlib import suppress

from kit.daemon import PROGRAM
from kit.model import call, report, say, steps
from kit.story import Story

RULE = '[[policy.rules]]\nsender = "maya"\nstanding = "ignore"'


class Ask(Story):
    def script(self, reply):
        """The model makes these calls, then repeats their results."""
        self.model.other = lambda asked: (say("Found: " + "\n".join(asked.results()))
                                          if asked.results() else reply)

    def ask_on_a_terminal(self, answer, meanwhile=lambda: None):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = subprocess.Popen([PROGRAM, "watchdog", "ask", "change it"], stdin=theirs,
                                   stdout=theirs, stderr=theirs,
                                   env=self.daemon.environment | {"NO_COLOR": "1"})
        os.close(theirs)
        shown = b""
        with process, suppress(OSError):  # Reading fails once the program has ended.
            while True:
                shown += os.read(ours, 4096)
                if answer and b"[y/N]" in shown:
                    meanwhile()
                    os.write(ours, f"{answer}\n".encode())
                    answer = None
        self.assertEqual(process.returncode, 0, shown)
        return shown.decode()

    def test_it_answers_from_the_store_and_the_log_without_a_daemon(self):
        self.model.worker = steps(report("failed", "The compiler is missing."))
        self.rig.start()
        self.rig.mention()
        self.rig.wait("the failure", lambda: self.daemon.tickets("failed"))
        self.daemon.stop()
        self.script(call("show", id="tk1") + call("logs", containing="TK1") + call("status")
                    + call("stop", ticket="tk1"))

        shown = self.daemon.cli("watchdog", "ask", "why did tk1 fail?").stdout
        for words in ("The compiler is missing.", "info tk1 is failed", '"running":false',
                      "error: There is no such tool."):
            self.assertIn(words, shown)

    def test_a_confirmed_prompt_reaches_the_router(self):
        self.rig.start()
        for text in ("We indent with tabs.", "We indent with spaces."):
            self.script(call("propose_prompt", name="team", text=text))
            shown = self.ask_on_a_terminal("y")
            self.assertIn(f"+{text}", shown)
            self.assertIn("Applied. Reloaded.", shown)
        self.assertIn("-We indent with tabs.", shown)
        self.rig.mention()
        asked = self.rig.wait("the Router", lambda: self.model.conversations("router"))
        self.assertIn("We indent with spaces.", asked[0].text)

    def test_a_confirmed_rule_applies_and_the_file_keeps_its_line_ends(self):
        file = self.daemon.config_file
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        self.rig.start()
        self.script(call("propose_policy", new=RULE))
        shown = self.ask_on_a_terminal("yes")
        self.assertIn('+sender = "maya"', shown)
        self.assertNotIn("-state_dir", shown)
        self.assertEqual(file.read_bytes().count(b"\n"), file.read_bytes().count(b"\r\n"))

        self.model.log.clear()
        self.rig.mention()
        self.assert_no_model_request()

    def test_nothing_changes_without_a_yes_on_the_terminal(self):
        before = self.daemon.config_file.read_text()
        self.script(call("propose_policy", new=RULE))
        self.assertIn("Not applied", self.ask_on_a_terminal("n"))
        piped = self.daemon.cli("watchdog", "ask", "change it", stdin="y\n").stdout
        self.assertIn('+sender = "maya"', piped)
        self.assertIn("must be confirmed on a terminal", piped)
        self.assertEqual(self.daemon.config_file.read_text(), before)

    def test_the_maintainers_own_edit_is_not_overwritten(self):
        self.script(call("propose_policy", new=RULE))
        shown = self.ask_on_a_terminal("y", lambda: self.rig.configure(workers={"max": 3}))
        self.assertIn("edited meanwhile", shown)
        self.assertIn("max = 3", self.daemon.config_file.read_text())

    def test_what_is_invalid_or_not_a_prompt_or_rule_is_never_offered(self):
        for reply, why in [
            (call("propose_policy", new="[workers]\nmax = 2"), "Only [policy]"),
            (call("propose_policy", new=RULE.replace("ignore", "loud")), "standing"),
            (call("propose_policy", old="stand-in", new="other"), "exactly once"),
            (call("propose_prompt", name="../notes", text="Text."), "The prompts are"),
            (call("propose_prompt", name="team", text="Seen.\x1b[8m Unseen."), "control character"),
        ]:
            self.script(reply)
            shown = self.daemon.cli("watchdog", "ask", "change it").stdout
            self.assertTrue(shown.startswith("Found: error:") and why in shown, shown)
