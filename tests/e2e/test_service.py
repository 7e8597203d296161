"""scripts/superagent, with a tmux server in the test's own directory."""

import os
import signal
import subprocess

from kit.daemon import PROGRAM, ROOT
from kit.rig import MODEL_KEY_VARIABLE
from kit.story import Story
from kit.watchdog import Watchdog


class Service(Story):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.script, "stop")

    def script(self, command, **variables):
        environment = {**self.daemon.environment, "SUPERAGENT_BUILD": str(PROGRAM.parent),
                       "TMUX_TMPDIR": str(self.rig.directory), **variables}
        return subprocess.run([ROOT / "scripts/superagent", *command.split()], env=environment,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def assert_exit(self, code, command, **variables):
        done = self.script(command, **variables)
        self.assertEqual(done.returncode, code, done)
        return done

    def test_start_restart_with_a_new_key_and_stop(self):
        self.assert_exit(0, "start", **{MODEL_KEY_VARIABLE: "sk-an-outdated-key"})
        self.assertIn("already running", self.assert_exit(1, "start").stderr)
        self.assert_exit(0, "restart")
        self.rig.wait("the daemon to be ready", self.daemon.is_ready)
        self.assert_fixed_once(self.rig.mention())
        self.assert_exit(0, "status")
        self.assertTrue(self.assert_exit(0, "logs").stdout)
        self.assert_exit(0, "stop")
        self.assert_exit(1, "status")

    def test_stop_also_ends_a_daemon_that_the_watchdog_started(self):
        self.assert_exit(0, "start")
        watchdog = Watchdog(self.daemon)
        first = watchdog.daemon_id()
        os.kill(first, signal.SIGKILL)
        self.rig.wait("another daemon",
                      lambda: watchdog.daemon_id() != first and self.daemon.is_ready())
        self.assertIn("already running", self.assert_exit(1, "start").stderr)
        self.assertIn(str(watchdog.daemon_id()), self.assert_exit(0, "logs").stdout)

        self.assert_exit(0, "stop")
        status = self.daemon.status()
        self.assertEqual((status["running"], status["watchdog"]["running"]), (False, False))

    def test_start_passes_on_the_daemons_message_and_exit_code(self):
        key = self.daemon.environment.pop(MODEL_KEY_VARIABLE)
        self.assertIn(MODEL_KEY_VARIABLE, self.assert_exit(3, "start").stderr)
        self.daemon.environment[MODEL_KEY_VARIABLE] = key
        self.rig.configure(github={"pol_seconds": 1})
        self.assertIn("pol_seconds", self.assert_exit(2, "start").stderr)

    def test_the_demo_ends_by_itself_with_the_fix(self):
        shown = self.assert_exit(0, "demo").stdout
        self.assertIn("The model is scripted", shown)
        self.assertIn("+        pages.extend(range(int(first), int(last or first) + 1))", shown)

    def test_the_live_demo_uses_the_configured_model(self):
        self.assert_exit(0, "demo --live")
        self.assertTrue(self.model.conversations("worker"))
