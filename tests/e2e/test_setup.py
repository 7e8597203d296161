"""Setting the daemon up, checking it, and changing its config while it runs."""

import json
import signal
import tomllib
import urllib.request
from pathlib import Path

from kit import sample
from kit.rig import MODEL_KEY_VARIABLE, TOKEN_VARIABLE
from kit.server import unused_address
from kit.story import Story
from kit.waiting import PATIENCE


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

    def flags(self, *more):
        return ["init", "--force", "--github-api-url", self.github.api_url, "--model", "stand-in",
                "--base-url", f"{self.model.url}/v1", "--api-key-env", MODEL_KEY_VARIABLE, *more]

    def interview_as_maya(self):
        """gh is signed in as the operator."""
        self.daemon.environment[TOKEN_VARIABLE] = self.github.token_for("maya")
        terminal = self.on_terminal(*self.flags("--repository", "acme/widgets",
                                                "--api", "openai-chat", "--state-dir",
                                                str(self.daemon.state)))
        terminal.answer("per million", "")
        terminal.answer("Your own GitHub login", "@Maya")
        terminal.answer("alerts", "")
        terminal.expect("signed in as maya, which is yours")
        return terminal

    def test_on_a_terminal_it_asks_again_after_a_bad_answer(self):
        self.daemon.config_file.unlink()
        alerts = self.maya.open_issue(self.repository, "Alerts").url
        answers = ["nobody", "", "", "nowhere", f"{self.model.url}/v1", "stand-in",
                   self.rig.model_key, MODEL_KEY_VARIABLE, "1, 0.1, 2", "$5", "Acme/Widgets", "",
                   "", "maya", "the ops issue", alerts]
        terminal = self.on_terminal("init", "--github-api-url", self.github.api_url)
        for answer in answers:
            terminal.answer("\n> ", answer)

        self.assertEqual(terminal.wait(), 0, terminal.output)
        self.assertEqual(terminal.output.count(self.rig.model_key), 1)  # As it was typed.
        self.assertIn("by mentioning @agent.", terminal.output)
        written = self.written()
        self.assertEqual(written["github"]["repositories"], ["acme/widgets"])
        self.assertEqual(written["budget"], {"daily_usd": 5})
        self.assertEqual(written["watchdog"], {"alert_thread": alerts})
        self.assertRegex(written["http"]["listen"], r"^127\.0\.0\.1:\d+$")

    def test_on_a_terminal_it_offers_the_presets_and_asks_only_what_they_lack(self):
        self.model.key = None
        terminal = self.on_terminal("init", "--force", "--repository", "acme/widgets", "--operator",
                                    "maya", "--github-api-url", self.github.api_url)
        terminal.answer("provider, if it is one of deepseek, openai, anthropic", "Ollama")
        terminal.answer("The server's address", f"{self.model.url}/v1")
        terminal.answer("name, such as qwen3-coder", "stand-in")
        terminal.answer("The window that the server was started with", "64000")
        terminal.answer("per million", "")
        terminal.answer("alerts", "")
        self.assertEqual(terminal.wait(), 0, terminal.output)
        self.assertEqual(self.written()["models"]["worker"], {
            "provider": "ollama", "base_url": f"{self.model.url}/v1", "name": "stand-in",
            "context_tokens": 64000})

    def test_it_guides_from_the_operators_login_to_an_account_of_the_agents(self):
        terminal = self.interview_as_maya()
        terminal.answer("> ", "account")
        terminal.answer("Press Enter when done", "")
        terminal.expect("gh is not logged in")
        terminal.answer("> ", "account")
        wrapper = Path(terminal.expect(r'"(.*)" auth login')[1])
        # What `auth login` leaves; the command itself speaks only HTTPS.
        host = self.github.api_url.removeprefix("http://")
        (wrapper.parent / "hosts.yml").write_text("".join(
            f'"{name}":\n  user: agent\n  oauth_token: {self.rig.token}\n'
            for name in (host, "127.0.0.1")))
        terminal.answer("Press Enter when done", "")
        self.assertEqual(terminal.wait(), 0, terminal.output)
        self.assertIn("by mentioning @agent.", terminal.output)

        self.rig.configure(github={"cli": self.written()["github"]["cli"]})
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())

    def test_it_guides_to_an_app(self):
        app = self.github.install_app("helper")
        terminal = self.interview_as_maya()
        terminal.answer("> ", "App")
        terminal.answer("The App's id", str(app.id))
        terminal.answer("The file with its private key", str(app.private_key))
        self.assertEqual(terminal.wait(), 0, terminal.output)
        self.assertIn("by mentioning @helper.", terminal.output)
        self.assertIn("`github.label`", terminal.output)
        self.assertEqual(self.written()["github"]["app_id"], app.id)

    def test_by_flags_it_refuses_the_operators_login_and_writes_nothing(self):
        def init(*more):
            return self.daemon.cli(*self.flags(*more))

        self.github.add_repository("agent/own", sample.FILES, {"agent": "admin"})
        before = self.written()
        refused = [init("--repository", "acme/widgets", "--operator", "Agent"),
                   init("--repository", "agent/own")]
        (self.daemon.home / ".gitconfig").write_text(
            "[user]\nemail = 7+agent@users.noreply.github.com\n")
        for done in [*refused, init("--repository", "acme/widgets")]:
            self.assertEqual(done.returncode, 3, done)
            self.assertIn("would never hear you", done.stderr)
        self.assertEqual(self.written(), before)
        self.assertEqual(init("--repository", "agent/own", "--operator", "maya").returncode, 0)

    def test_it_warns_when_it_cannot_check_the_account(self):
        self.github.faults.fail("", 401, times=1000)
        done = self.daemon.cli(*self.flags("--repository", "acme/widgets", "--operator", "maya"))
        self.assertIn("do not sign gh in as maya", done.stdout)


class Doctor(Story):
    def failures(self, *arguments):
        done = self.daemon.cli("doctor", *arguments, "--json")
        self.assertEqual(done.returncode, 3, done)
        return [each for each in json.loads(done.stdout) if not each["ok"]]

    def test_it_tries_each_permission_and_leaves_no_trace(self):
        branches = self.repository.git.branches()
        self.assertIn("may write Contents, Issues, Pull requests", self.daemon.cli("doctor").stdout)
        self.assertEqual([each.status for each in self.github.requests("^POST")], [422] * 3)
        self.assertEqual((self.repository.issues, self.repository.git.branches()), ({}, branches))

        self.github.faults.fail("POST .*/pulls", 403, body={
            "message": "Resource not accessible by personal access token"})
        [failure] = self.failures()
        self.assertEqual(failure["text"], "The agent may not write Pull requests.")

    def test_an_alert_thread_that_is_out_of_reach(self):
        self.rig.configure(watchdog={"alert_thread": f"{self.github.url}/other/place/issues/1"})
        self.assertEqual([each["subject"] for each in self.failures()], ["alerts"])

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
        address = unused_address()
        self.rig.configure(github={"api_url": f"http://{unused_address()}"},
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
