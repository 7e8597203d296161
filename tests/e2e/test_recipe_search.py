"""`superagent setup`, with a scripted model."""

import tomllib

from kit.model import call, run, say, steps
from kit.registry import Registry
from kit.story import Story

FILES = {"sum.py": "import two\nassert 40 + two.TWO == 42\nprint('1 sum is right')\n"}
PREPARE = "mkdir -p ~/lib && echo TWO = 2 > ~/lib/two.py"
GOOD = {"prepare": PREPARE, "test": "python3 sum.py", "env": {"PYTHONPATH": "${HOME}/lib"}}


def attempt(**changes):
    return call("try_recipe", **GOOD | changes)


class Search(Story):
    def setUp(self):
        super().setUp()
        self.gears = self.github.add_repository("acme/gears", FILES, {"agent": "write"})
        self.rig.configure(github={"repositories": ["acme/gears"]})

    def set_up(self, code, *plan, answer="y\n"):
        self.model.setup = steps(*plan)
        before = self.daemon.config_file.read_text()
        done = self.daemon.cli("setup", "acme/gears", stdin=answer)
        self.assertEqual(done.returncode, code, done)
        if code != 0:
            self.assertEqual(self.daemon.config_file.read_text(), before)
        self.assertEqual(list(self.daemon.state.glob("trial-*")), [])
        return done.stdout + done.stderr

    def answers(self):
        return self.model.conversations("setup")[-1].results("try_recipe")

    def test_a_model_that_errs_first_finds_a_recipe_that_doctor_passes(self):
        with self.daemon.config_file.open("a") as config:
            config.write('\n[repositories."Acme/Gears"]\n# Ours.\ntest = """\n[no header]\n"""\n'
                         'merge = true\n[repositories."Acme/Gears".env]\nKEPT = "yes"\n')
        said = self.set_up(
            0, run("cat sum.py; mkdir ~/lib; echo TWO = 2 > ~/lib/two.py"),
            attempt(prepare=""), attempt(test="true"), attempt(prepare="mkdir once && " + PREPARE),
            attempt(prepare="true"), attempt(lint="exit 3"),
            attempt(network=["packages.example"], remark="Nothing was left out."))

        first = self.model.conversations("setup")[0]
        self.assertIn("[no: command not found", first.mandate["text"])
        self.assertCountEqual([tool["name"] for tool in first.tools],
                              ["start", "stop", "read_file", "try_recipe", "give_up"])
        # Neither the worker's files nor those of an earlier try are there.
        expected = ["No module named 'two'", "it tests nothing", "can run twice",
                    "No module named 'two'", "`lint` exited with 3"]
        for answer, words in zip(self.answers(), expected, strict=True):
            self.assertIn(words, answer)
        for words in ("1 sum is right", "  packages.example (new)\n", "Nothing was left out.",
                      "  `lint` exited with 3.\n"):
            self.assertIn(words, said)

        text = self.daemon.config_file.read_text()
        self.assertIn("# Ours.", text)
        self.assertEqual(tomllib.loads(text)["repositories"]["Acme/Gears"],
                         GOOD | {"network": ["packages.example"], "merge": True,
                                 "env": GOOD["env"] | {"KEPT": "yes"}})
        self.assertEqual((self.github.requests("^(POST(?! .*upload-pack)|PATCH|PUT)"),
                          list(self.gears.git.branches())), ([], ["main"]))
        self.assertIn("All is well", self.daemon.cli("doctor", "acme/gears").stdout)
        self.assertIn("passes already", self.set_up(0))

    def test_nothing_is_written_without_a_yes(self):
        self.rig.start()
        for answer in ("", "no\n"):
            self.assertIn('test = "python3 sum.py"', self.set_up(3, attempt(), answer=answer))
        self.assertEqual(self.daemon.tickets(), [])

    def test_a_try_cannot_widen_the_sandbox(self):
        unlisted = self.enterContext(Registry())
        port = unlisted.address.partition(":")[2]
        fetch = f"curl -fsS --noproxy '' {unlisted.url}"
        said = self.set_up(
            1, attempt(mounts=[str(self.daemon.home)]), attempt(credentials=["TRACKER"]),
            attempt(network=[unlisted.address], prepare=fetch),
            attempt(network=[f"localhost:{port}"], prepare=fetch),
            attempt(image=f"{unlisted.address}/base"), attempt(image="oci:images:base"),
            attempt(test="python3 sum.py # \u202e"), attempt(env=["A=b"]),
            call("publish", title="A", body="B"), call("give_up", reason="It needs libtwo."))
        expected = ["no argument `mounts`", "no argument `credentials`", "not a public",
                    "not a public", "official", "official", "cannot be shown", "not of the type"]
        for answer, words in zip(self.answers(), expected, strict=True):
            self.assertIn(words, answer)
        self.assertIn("no tool `publish`", self.model.conversations("setup")[-1].text)
        self.assertEqual(unlisted.log, [])
        self.assertIn("The worker gave up: It needs libtwo.", said)

    def test_the_tickets_budget_ends_it(self):
        self.rig.configure(budget={"ticket_requests": 2})
        said = self.set_up(1, *[attempt(test=f"exit {code}") for code in range(1, 9)])
        self.assertIn("The budget ran out", said)
        self.assertEqual(len(self.model.conversations("setup")), 2)

    def test_a_model_that_only_talks_or_is_down_ends_it(self):
        self.assertIn("It said: Done!", self.set_up(1, *[say("Done!")] * 3))
        with self.model.faults.outage(500):
            self.assertIn("500", self.set_up(1))

    def test_no_model_is_asked_if_the_rules_will_do(self):
        self.maya.push(self.gears, "main", {"Makefile": "check:\n\tpython3 sum.py\n",
                                            "two.py": "TWO = 2\n"})
        self.assertIn('test = "make check"', self.set_up(0))
        self.assertEqual(self.model.conversations(), [])
