"""Setting the daemon up, checking it, and changing its config while it runs."""

import json
import os
import pty
import signal
import subprocess
import tomllib
import urllib.request

from kit import sample
from kit.daemon import PROGRAM
from kit.rig import MODEL_KEY_VARIABLE
from kit.story import Story
from kit.waiting import PATIENCE
from kit.web import unused_port


class Init(Story):
    def written(self):
        return tomllib.loads(self.daemon.config_file.read_text())

    def test_flags_give_a_config_with_a_recipe_that_passes(self):
        files = {"CMakeLists.txt": "project(x NONE)\nenable_testing()\nadd_test(a true)\n"}
        self.github.add_repository("acme/gears", files, {"agent": "write"})
        flags = ["init", "--repository", "https://github.com/Acme/Gears.git", "--model", "stand-in",
                 "--base-url", f"{self.model.url}/v1", "--api-key-env", MODEL_KEY_VARIABLE,
                 "--github-api-url", self.github.api_url]
        before = self.written()
        self.assertEqual(self.daemon.cli(*flags).returncode, 1)
        self.assertEqual(self.written(), before)

        done = self.daemon.cli(*flags, "--force")
        self.assertEqual(done.returncode, 0, done)
        self.assertIn("@agent", done.stdout)
        self.assertIn("ctest", self.written()["repositories"]["acme/gears"]["test"])
        done = self.daemon.cli("doctor", "acme/gears")
        self.assertEqual(done.returncode, 0, done)

    def test_on_a_terminal_it_asks_again_after_a_bad_answer(self):
        self.daemon.config_file.unlink()
        answers = ["", "nowhere", f"{self.model.url}/v1", "stand-in", self.rig.model_key,
                   MODEL_KEY_VARIABLE, "1, 0.1, 2", "$5", "Acme/Widgets", ""]
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, "".join(f"{answer}\n" for answer in answers).encode())
        done = subprocess.run([PROGRAM, "init", "--github-api-url", self.github.api_url],
                              stdin=terminal, env=self.daemon.environment, text=True,
                              capture_output=True, timeout=PATIENCE)

        self.assertEqual(done.returncode, 0, done)
        self.assertNotIn(self.rig.model_key, done.stdout + done.stderr)
        self.assertEqual(self.written()["github"]["repositories"], ["acme/widgets"])
        self.assertEqual(self.written()["budget"], {"daily_usd": 5})


class Doctor(Story):
    def failures(self, *arguments):
        done = self.daemon.cli("doctor", *arguments, "--json")
        self.assertEqual(done.returncode, 3, done)
        return [each for each in json.loads(done.stdout) if not each["ok"]]

    def test_a_refused_key(self):
        self.daemon.environment[MODEL_KEY_VARIABLE] = "not-the-key"
        [failure] = self.failures()
        self.assertEqual(failure["subject"], "router model")
        self.assertTrue(failure["remedy"])

    def test_a_failing_test_beside_a_running_daemon(self):
        self.rig.configure(workers={"test": sample.TEST_COMMAND})
        self.rig.start()
        [failure] = self.failures("Acme/Widgets")
        self.assertIn("FAILED (failures=1)", failure["text"])
        self.assertEqual(list(self.daemon.state.glob("trial-*")), [])

    def test_a_program_that_the_sandbox_lacks(self):
        self.rig.configure(workers={"prepare": "no-such-tool install"})
        [failure] = self.failures("acme/widgets")
        self.assertIn("no-such-tool", failure["text"])
        self.assertIn("mounts", failure["remedy"])


class Running(Story):
    def problem(self, part):
        return next((each["text"] for each in self.daemon.status()["problems"]
                     if each["part"] == part), None)

    def test_a_reload_applies_rules_and_names_what_needs_a_restart(self):
        self.rig.start()
        self.rig.configure(policy={"rules": [{"sender": "@Maya", "standing": "ignore"}]},
                           github={"poll_seconds": 1})
        self.assertIn("github.poll_seconds", self.daemon.cli("reload").stdout)
        self.rig.mention()
        self.rig.settle()
        self.assertEqual(self.model.conversations("router"), [])

    def test_a_bad_edit_keeps_the_old_config(self):
        self.rig.start()
        self.rig.configure(workers={"mxa": 2})
        self.assertEqual(self.daemon.cli("reload").returncode, 2)
        self.daemon.process.send_signal(signal.SIGHUP)
        self.assertIn("mxa", self.rig.wait("a problem", lambda: self.problem("config")))
        self.assert_fixed_once(self.rig.mention())

    def test_it_serves_while_github_is_down_and_commands_need_no_key(self):
        address = f"127.0.0.1:{unused_port()}"
        self.rig.configure(github={"api_url": f"http://127.0.0.1:{unused_port()}"},
                           http={"listen": address})
        self.daemon.launch()
        del self.daemon.environment[MODEL_KEY_VARIABLE]
        self.rig.wait("a problem", lambda: self.daemon.status()["problems"])

        self.assertEqual(self.daemon.cli("pause").returncode, 0)
        self.assertFalse(self.daemon.status()["ready"])
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}/healthz", timeout=PATIENCE) as response:
            self.assertEqual(response.status, 200)
        self.assertEqual(self.daemon.stop(signal.SIGINT), 0)

    def test_emit_takes_windows_files_and_refuses_only_an_overlong_line(self):
        self.rig.start()

        def line(key, text):
            return json.dumps({"key": key, "thread": "t", "sender": "s", "text": text,
                               "standing": "ignore"})
        lines = [line("a", "x"), "", line("b", "x" * (17 << 20)), line("c", "x")]
        done = self.daemon.cli("emit", stdin="\ufeff" + "\r\n".join(lines))

        self.assertEqual(json.loads(done.stdout),
                         {"stored": 0, "duplicate": 0, "filtered": 2, "rejected": 1})
        self.assertIn("line 3: This is over 16 MB", done.stderr)
