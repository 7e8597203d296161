"""`superagent backtest`, with scripted workers on a small history."""

import json
import signal
import subprocess

from kit import sample
from kit.agent import AgentStory, bash, ours
from kit.backtest import changing, git, real_fix, seeker
from kit.browser import Browser
from kit.daemon import PROGRAM
from kit.model import call, report, run, say, steps, worker_requests
from kit.story import Story
from kit.waiting import wait_for

PRICES = {"input": 10.0, "cached": 1.0, "output": 10.0}
MARKUP = "<img src=x onerror=alert(1)>"


def check(name, assertion):
    return {f"test_{name}.py": f"import unittest\nimport sums\n\nclass Case(unittest.TestCase):\n"
                               f"    def test_it(self):\n        assert {assertion}\n"}


def sums(double="x", half="x"):
    return {"sums.py": f"def double(x):\n    return {double}\n\ndef half(x):\n    return {half}\n"}


DOUBLE = sums("2 * x") | check("double", "sums.double(2) == 4")
HALF = sums("2 * x", "x / 2") | check("half", "sums.half(4) == 2")
ZERO = {"sums.py": HALF["sums.py"] + "ZERO = 0\n"} | check("zero", "sums.ZERO == 0")


class History:
    def make_history(self):
        self.clone = self.rig.directory / "sums"
        git(self.rig.directory, "init", "-q", "-b", "trunk", "sums")
        self.commit("Start", sums() | {".gitignore": "__pycache__/\n"})
        git(self.clone, "tag", "v1")
        self.first = self.commit("Double for real", DOUBLE)
        self.commit("Add a manual", {"README.md": "Sums.\n"})
        self.second = self.commit(f"Halve for real {MARKUP}", HALF)
        git(self.clone, "tag", "-a", "v2", "-m", "Now with halves")
        self.rig.configure(local={"repositories": [str(self.clone)]},
                           repositories={"sums": {"test": sample.TEST_COMMAND}})

    def commit(self, message, files):
        for path, text in files.items():
            (self.clone / path).write_text(text)
        git(self.clone, "add", "-A")
        git(self.clone, "commit", "-qm", message)
        return git(self.clone, "rev-parse", "HEAD").strip()

    def backtest(self, *options, code=0, repository="sums"):
        done = self.daemon.cli("backtest", repository, "--json", *options)
        self.assertEqual(done.returncode, code, done.stderr)
        self.said = done.stderr
        return json.loads(done.stdout or "null")

    def resolved(self, *options, **expected):
        return [task["resolved"] for task in self.backtest(*options, **expected)["tasks"]]


class Backtest(History, Story):
    def setUp(self):
        super().setUp()
        self.make_history()
        self.model.worker = real_fix(self.clone)

    def test_the_real_fix_scores_and_nothing_else_is_touched(self):
        self.rig.configure(models={"worker": {"prices": PRICES}})
        refs = git(self.clone, "for-each-ref")
        result = self.backtest(repository=str(self.clone))
        self.assertEqual([(task["commit"], task["resolved"], task["requests"])
                          for task in result["tasks"]],
                         [(self.second, True, 3), (self.first, True, 3)])
        self.assertIn("for at most $20.00", self.said.splitlines()[0])
        self.assertEqual(sum(task["input_tokens"] for task in result["tasks"]),
                         sum(len(each.request.body) // 4 for each in self.model.conversations()))
        self.assertTrue(all(task["usd"] > 0 and task["seconds"] > 0 for task in result["tasks"]))
        self.assertAlmostEqual(result["variants"][0]["resolved_interval"][0], 0.158, places=3)
        self.assertEqual(result["skipped"], {"changed no test file": 1})
        self.assertEqual({each.role for each in self.model.conversations()}, {"worker", "reviewer"})
        self.assertEqual(git(self.clone, "for-each-ref"), refs)
        self.assertEqual(self.github.log, [])
        self.assertEqual(self.daemon.json("outcomes")["requests"], 0)
        self.assertEqual(self.daemon.files_named("run.db"), [])

        self.model.worker = steps(report("ready", "There was nothing to do."))
        self.assertEqual(self.resolved(), [False, False])

    def test_a_snapshot_of_the_fix_does_not_stand_in_for_its_parent(self):
        third = self.commit("Name zero", ZERO)
        self.rig.configure(repositories={"sums": {"prepare": "touch ~/prepared"}})
        self.model.worker = steps(report("failed", "No."))
        tasks = self.backtest("--jobs", "1")["tasks"]
        self.assertEqual([(task["commit"], task["resolved"]) for task in tasks],
                         [(third, False), (self.second, False), (self.first, False)])

    def test_a_wrong_fix_and_a_loosened_test_gain_nothing(self):
        self.model.worker = changing("sed -i 's/return 2 \\* x/return x/; s/return x$/return 2/' "
                                     "sums.py && sed -i 's/assert .*/pass/' test_double.py")
        [task] = self.backtest("--last", "1")["tasks"]
        self.assertEqual((task["resolved"], task["remark"]),
                         (False, "The real fix's tests fail on its change."))

        self.model.worker = changing("sed -i 's/return 2 \\* x/return 0/; s,n x$,n x / 2,' "
                                     "sums.py && git rm -q test_double.py")
        self.assertEqual(self.resolved("--last", "1"), [False])

    def test_a_build_file_that_the_tests_replace_is_not_held_against_it(self):
        self.commit("Build", {"Makefile": "CODE = sums.py\nTESTS = test_half\n"})
        self.commit("Name zero", ZERO | {"Makefile": "CODE = sums.py\nTESTS = test_zero\n"})
        self.rig.configure(repositories={"sums": {
            "test": "mkdir /tmp/b && cp test_*.py $(sed -n 's/CODE = //p' Makefile) /tmp/b && "
                    f"cd /tmp/b && {sample.TEST_COMMAND}"}})
        self.model.worker = changing("echo 'ZERO = 0' >zero.py && echo 'from zero import *' "
                                     ">>sums.py && sed -i '1s/$/ zero.py/' Makefile")
        [task] = self.backtest("--last", "1")["tasks"]
        self.assertEqual((task["score"], task["remark"]),
                         ("unscored", "The tests fail, but perhaps because they replace its "
                                      "Makefile."))

    def test_the_future_is_out_of_reach(self):
        address = self.github.url.removeprefix("http://")
        self.rig.configure(repositories={"sums": {
            "network": [address], "prepare": f"curl -s -o ~/reached {self.github.url}"}})
        self.model.worker = seeker(self.clone)
        self.assertEqual(self.resolved("--jobs", "1"), [False, False])
        for last in self.model.conversations("worker")[1::2]:
            self.assertRegex(last.jobs[-1]["text"], r"^Found: 0 of [1-9]\d* later .* among [1-9]")
            self.assertNotIn("view", [tool["name"] for tool in last.tools])
        self.assertNotIn("Halve", self.model.conversations("worker")[-1].text)

        self.model.worker = steps(run(f"ls ~; git tag; curl -sS {self.github.url}"),
                                  report("failed", "No luck."))
        self.backtest("--last", "1")
        self.assertRegex(self.model.conversations("worker")[-1].jobs[0]["text"],
                         r"^reached\nv1\ncurl: .*(Failed|Couldn't)")

    def test_what_cannot_be_a_task_is_counted_with_its_reason(self):
        self.commit("Tidy", sums("x + x", "x / 2") | check("more", "sums.double(1) == 2"))
        self.commit("Only a test", check("zero", "sums.double(0) == 0"))
        self.commit("Break", sums("x * 2", "x / 2") | check("wrong", "sums.double(1) == 3"))
        self.rig.configure(repositories={"sums": {"prepare": "test -e README.md"}})
        result = self.backtest()
        self.assertEqual([task["commit"] for task in result["tasks"]], [self.second])
        self.assertEqual(result["skipped"], {
            "changed no test file": 1, "changed only tests": 1, "could not be set up here": 1,
            "had tests that also pass without the fix": 1,
            "had tests that fail here even with the fix": 1})

        self.rig.configure(repositories={"sums": {"test": "false"}})
        done = self.daemon.cli("backtest", "sums")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "No commit gave a task.\nSkipped: .*3 had tests that fail")

    def test_a_flaky_test_is_not_scored(self):
        # It passes only if it began before the file was there.
        shared = self.rig.directory / "shared"
        shared.mkdir()
        self.rig.configure(repositories={"sums": {
            "mounts": [str(shared)],
            "test": f"if [ -e {shared}/now ]; then exit 1; fi; echo begun >~/begun; "
                    f"until [ -e {shared}/now ]; do sleep 0.05; done"}})
        with self.started("--last", "1", "--jobs", "1") as process:
            wait_for("the first run", lambda: self.daemon.files_named("begun"))
            (shared / "now").touch()
            self.assertEqual(json.load(process.stdout)["skipped"]["had flaky tests"], 1)
        self.assertEqual(self.model.conversations(), [])

    def started(self, *options):
        return subprocess.Popen([PROGRAM, "backtest", "sums", "--json", *options],
                                env=self.daemon.environment, stdin=subprocess.DEVNULL,
                                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def test_an_outage_is_no_failure_and_is_taken_up_again(self):
        with self.model.faults.outage(503):
            self.assertEqual(self.resolved(code=1), [None, None])
        self.assertEqual(self.resolved(), [True, True])

    def test_a_wrong_key_ends_it_at_the_first_request(self):
        with self.model.faults.outage(401):
            self.assertEqual(self.resolved("--last", "1", code=1), [None])
        self.assertEqual(len(self.model.log), 1)
        self.assertIn("HTTP 401", self.said)

    def test_no_fallback_stands_in_and_no_missed_review_counts(self):
        worker = self.rig.config["models"]["worker"]
        self.rig.configure(models={"worker": {"fallback": worker | {"name": "spare"}},
                                   "reviewer": worker | {"name": "away"}})
        self.model.faults.fail(lambda request: request.json["model"] == "away", 503, 100)
        [task] = self.backtest("--last", "1")["tasks"]
        self.assertEqual((task["resolved"], task["remark"][:23]), (None, "Its review was given up"))
        self.model.faults.fail(lambda request: request.json["model"] != "spare", 503, 100)
        self.assertEqual(self.resolved("--last", "1", code=1), [None])

    def test_it_goes_on_after_an_interrupt_and_after_a_crash(self):
        def is_second_step(request):
            return worker_requests(request) and b"Published" in request.body

        for ending, steps_so_far in ((signal.SIGINT, 2), (signal.SIGKILL, 5)):
            self.model.faults.add(is_second_step, lambda request, serve: serve(request),
                                  times=ending == signal.SIGKILL)
            hold = self.model.faults.hold(is_second_step)
            with self.started("--jobs", "1") as process:
                wait_for("a publication", lambda: hold.reached)
                self.assertIn("Another backtest", self.daemon.cli("backtest", "sums").stderr)
                process.send_signal(ending)
            hold.discard()
            self.assertEqual(len(self.model.conversations("worker")), steps_so_far)
        self.assertEqual(self.resolved(), [True, True])
        self.assertIn("1 of 2 runs are done already", self.said)
        self.assertEqual(len(self.model.conversations("worker")), 6)

    def test_it_keeps_to_its_cap(self):
        self.rig.configure(models={"worker": {"prices": PRICES, "max_output_tokens": 1000}})
        self.model.worker = lambda seen: call("start", command=f"echo {len(seen.messages)}")
        result = self.backtest("--max-usd", "0.5")
        self.assertEqual([task["resolved"] for task in result["tasks"]], [None, None])
        self.assertFalse(result["finished"])
        requests = len(self.model.conversations())
        spent = sum(task["usd"] for task in result["tasks"])
        self.assertTrue(0.35 < spent <= 0.5, spent)
        self.commit("Name zero", ZERO)
        self.assertEqual(len(self.backtest("--max-usd", "0.5")["tasks"]), 2)
        self.assertEqual(len(self.model.conversations()), requests)

    def test_two_models_and_the_reviewer_are_compared(self):
        weak = self.rig.config["models"]["worker"] | {"name": "weak", "description": "Cheap."}
        self.rig.configure(named_models={"weak": weak})
        self.model.worker = lambda seen: (
            report("blocked", f"What is {MARKUP}?") if seen.request.json["model"] == "weak"
            else real_fix(self.clone)(seen))
        result = self.backtest("--compare", "model=Weak", "--compare", "reviewer=off")
        self.assertEqual([(each["resolved"], each["requests"]["mean"])
                          for each in result["variants"]], [(2, 3), (0, 1), (2, 2)])
        self.assertEqual([(each["lost"], each["p"], each["within_chance"])
                          for each in result["comparisons"]], [(2, 0.5, True), (0, 1, True)])
        with Browser() as browser:
            browser.open(f"file://{result['report']}")
            browser.see("p", "lost 2 of the 2 tasks that both have a score for. That is within")
            browser.see("p", "may have seen the fixes")
            browser.click("summary", f"Halve for real {MARKUP}")
            browser.see(".pair > :first-child .added", "return x / 2")
            browser.see(".pair > :last-child .added", "return x / 2")
            browser.see("p", "It asked a question.")
            self.assertEqual((browser.do("img", "count"), browser.faults), (0, []))

    def test_tasks_and_predictions_have_the_form_of_swe_bench(self):
        def instance(name, commit, **changes):
            return json.dumps({
                "instance_id": name, "repo": "acme/sums", "problem_statement": "It is wrong.",
                "base_commit": git(self.clone, "rev-parse", f"{commit}^").strip(),
                "patch": git(self.clone, "diff", f"{commit}^", commit, "sums.py"),
                "test_patch": git(self.clone, "diff", f"{commit}^", commit, "test_*"),
                "FAIL_TO_PASS": "[]", "PASS_TO_PASS": "[]"} | changes)

        tasks, predictions = (self.rig.directory / name for name in ("in.jsonl", "out.jsonl"))
        lines = [instance("sums-1", self.first), instance("sums-2", self.second, test_patch=""),
                 instance("other-1", self.first, base_commit="1" * 40)]
        for text in ("\ufeff" + "\r\n\r\n".join(lines), f"[{','.join(lines)}]"):
            tasks.write_text(text)
            result = self.backtest("--tasks", str(tasks), "--predictions", str(predictions))
            self.assertEqual([(task["instance_id"], task["resolved"]) for task in result["tasks"]],
                             [("sums-1", True), ("sums-2", None)])
            self.assertEqual(sum(result["skipped"].values()), 1)
        self.assertEqual([json.loads(line) for line in predictions.read_text().splitlines()], [
            {"instance_id": name, "model_name_or_path": "superagent-stand-in",
             "model_patch": git(self.clone, "diff", "--binary", f"{commit}^", commit)}
            for name, commit in (("sums-1", self.first), ("sums-2", self.second))])

        tasks.write_text(lines[0] + "\n" + instance("sums-3", self.first, base_commit="--help"))
        self.backtest("--tasks", str(tasks), code=2)
        self.assertIn('Task 2 of', self.said)

    def test_bad_options_name_their_remedy(self):
        for options, words in ((["--last", "0"], "whole number above 0"),
                               (["--max-usd", "3"], "Add `prices`"),
                               (["--compare", "model=best"], "no [named_models.best]"),
                               (["--compare", "speed"], "Give model=NAME"),
                               (["--tasks", "gone.json"], "No such file"),
                               (["--report", "/gone/x.html"], "cannot be written")):
            self.backtest(*options, code=2)
            self.assertIn(words, self.said)

    def test_on_a_terminal_it_asks_first(self):
        terminal = self.on_terminal("backtest", "sums")
        terminal.expect(r"Start\? \[y/N\]")
        terminal.type("n\n")
        terminal.expect("Nothing was started.")
        self.assertEqual(self.model.conversations(), [])

    def test_the_issue_is_given_as_it_then_stood(self):
        self.github.hub.skew = -86_400
        issues = [self.maya.open_issue(self.repository, f"{name} is wrong", "It gives x back.")
                  for name in ("double", "half")]
        self.maya.edit(issues[0], "It gives x back, not 2x.")
        self.github.hub.skew = 0
        self.maya.push(self.repository, "main", sums() | {"test_pages.py": None})
        self.maya.push(self.repository, "main", DOUBLE, f"Multiply\n\nFixes #{issues[0].number}")
        self.maya.push(self.repository, "half", HALF, "Divide")
        pull = self.maya.open_pull(self.repository, "half", "Divide", f"Closes {issues[1].url}")
        self.maya.retitle(pull, f"Divide (#{pull.number})")
        self.maya.merge(pull, "squash")
        self.maya.push(self.repository, "main", sums("0") | check("double", "sums.double(2) == 0")
                       | {"test_half.py": None}, "Give nothing")
        self.github.hub.skew = 3600
        for issue in issues:
            self.maya.edit(issue, "The answer is in sums.py.")
            self.maya.retitle(issue, "The answer")

        self.rig.set_recipe(test=sample.TEST_COMMAND)
        self.model.worker = steps(report("failed", "No."))
        result = self.backtest("--last", "3", "--jobs", "1", repository="acme/widgets")
        self.assertEqual([task["text_from"] for task in result["tasks"]],
                         ["commit_message", "issue", "issue"])
        self.assertEqual([each.mandate["request"]["text"] for each in self.model.conversations()],
                         ["Give nothing", "half is wrong\n\nIt gives x back.",
                          "double is wrong\n\nIt gives x back, not 2x."])
        self.assertEqual(self.github.requests("^(PUT|PATCH|DELETE|POST (?!.*(graphql|upload)))"),
                         [])


class WithAnotherAgent(History, AgentStory):
    def test_it_is_compared_with_our_worker(self):
        self.make_history()
        [name] = self.rig.config["agents"]
        theirs = steps(bash("sed -i 's,return x$,return x / 2,' sums.py && git commit -qam Fix"),
                       ours("publish", title="Halve", body="As asked."),
                       ours("report", status="ready", text="Done."), say("Done."))
        self.model.worker = lambda seen: (
            report("failed", "No.") if "start" in [tool["name"] for tool in seen.tools]
            else theirs(seen))
        result = self.backtest("--last", "1", "--compare", "agent=none")
        self.assertEqual([(task["variant"], task["resolved"]) for task in result["tasks"]],
                         [(name, True), ("agent=none", False)])
        self.assertGreaterEqual(result["tasks"][0]["requests"], 3)
