"""The command line, as an operator meets it."""

import json

from kit.model import router
from kit.rig import MODEL_KEY_VARIABLE, TOKEN_VARIABLE
from kit.story import Story


class Text(Story):
    def test_only_exact_options_are_taken_out_of_a_query_or_a_request(self):
        self.rig.start()
        for query in ("-hello", "--help me", "-x", "++", "--", "--config", "--json", "status", ""):
            done = self.daemon.cli("search", "--json", query)
            self.assertEqual(done.returncode, 0, done)
            json.loads(done.stdout)
        self.assertIn("Usage", self.daemon.cli("search", "--help").stdout)

        for words, text in ((["-hi there", "--thread", "a", "++", "--x"], "-hi there ++ --x"),
                            (["--thread=b", "--", "--no-wait", "-h"], "--no-wait -h")):
            self.daemon.cli("ask", "--no-wait", *words)
            self.assertIn(text, self.daemon.cli("search", "--json", text).stdout)


class Starting(Story):
    def assert_run_fails(self, code, *words):
        done = self.daemon.cli("run")
        self.assertEqual(done.returncode, code, done)
        for word in words:
            self.assertIn(word, done.stderr)

    def test_an_unknown_key_is_named_with_its_line_and_the_nearest_known_key(self):
        self.rig.configure(github={"pol_seconds": 1})
        line = self.daemon.config_file.read_text().splitlines().index("pol_seconds = 1") + 1
        self.assert_run_fails(2, "pol_seconds", "poll_seconds", str(line))

    def test_a_config_that_is_not_toml(self):
        self.daemon.config_file.write_text("[github\n")
        self.assert_run_fails(2, "config.toml")

    def test_a_config_with_a_byte_order_mark_and_crlf_works(self):
        text = self.daemon.config_file.read_text()
        self.daemon.config_file.write_text(text, encoding="utf-8-sig", newline="\r\n")
        self.rig.start()
        self.assertEqual(self.daemon.cli("status").returncode, 0)

    def test_a_missing_key(self):
        del self.daemon.environment[MODEL_KEY_VARIABLE]
        self.assert_run_fails(3, MODEL_KEY_VARIABLE)

    def test_gh_is_logged_out(self):
        del self.daemon.environment[TOKEN_VARIABLE]
        self.assert_run_fails(3, "gh auth login")

    def test_a_second_daemon_leaves_the_first_alone(self):
        self.rig.start()
        self.assert_run_fails(1)
        self.assertTrue(self.daemon.is_ready())

    def test_status_works_after_a_clean_stop(self):
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual(self.daemon.stop(), 0)
        status = self.daemon.status()
        self.assertEqual((status["running"], status["tickets"]["waiting"]), (False, 1))

    def test_bad_usage(self):
        self.assertEqual(self.daemon.cli("frobnicate").returncode, 2)


class Speaking(Story):
    def emit(self, *lines):
        done = self.daemon.cli("emit", stdin="".join(
            f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines))
        return done, json.loads(done.stdout)

    def test_emit_stores_each_key_once_and_names_a_bad_line(self):
        self.rig.start()
        alert = {"key": "a", "thread": "alerts", "sender": "pager", "text": "The disk is full"}
        done, counts = self.emit(alert, alert, "not JSON",
                                 {**alert, "key": "b", "text": "Noise", "standing": "ignore"})

        self.assertEqual(counts, {"stored": 1, "duplicate": 1, "filtered": 1, "rejected": 1})
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"\b3\b")
        self.rig.wait("the Router", lambda: self.triggers_seen("router"))
        self.rig.settle()
        self.assertEqual([each["text"] for each in self.triggers_seen("router")], [alert["text"]])

    def test_what_emit_confirms_survives_a_kill(self):
        self.rig.start()
        self.emit(*({"key": str(n), "thread": "t", "sender": "s", "text": "x", "standing": "ignore"}
                    for n in range(100)))
        self.daemon.kill()
        self.assertEqual(self.daemon.status()["triggers"]["total"], 100)

    def test_emit_keeps_the_order_and_the_line_numbers_across_batches(self):
        self.rig.start()
        lines = [{"key": n, "thread": f"t{n % 7}", "sender": "s", "text": f"line{n}",
                  "standing": "ignore"} for n in range(1, 9001)]
        lines[4999]["standing"] = "loud"
        done, counts = self.emit(*lines)
        self.assertEqual(counts, {"stored": 0, "duplicate": 0, "filtered": 8999, "rejected": 1})
        self.assertRegex(done.stderr, "line 5000: ")
        for id, text in [("tg4001", "line4001"), ("tg8999", "line9000")]:
            self.assertIn(text, self.daemon.cli("show", id).stdout)

    def test_ask_prints_the_routers_reply(self):
        self.model.router = router(lambda it: {"kind": "ignore", "reply": f"Re: {it['text']}"})
        self.rig.start()
        done = self.daemon.cli("ask", "what is going on?")
        self.assertEqual(done.returncode, 0, done)
        self.assertIn("Re: what is going on?", done.stdout)

    def test_ask_says_so_when_no_daemon_runs(self):
        done = self.daemon.cli("ask", "anyone?")
        self.assertEqual(done.returncode, 1)
        self.assertIn("not running", done.stderr)
