"""What a person sees on a real terminal: steps, tables, progress, completion and the man page."""

import json
import os
import random
import re
import shutil
import subprocess
import threading
import unicodedata

from kit.daemon import PROGRAM
from kit.messages import Response
from kit.model import call, once_told, report, router, run, say, steps, wait
from kit.story import Story
from kit.terminal import Terminal
from kit.waiting import PATIENCE

HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b2J\u202e\x7f"
OUR_COLOURS = re.compile(r"\x1b\[\d+m")


def width_of(line):
    return sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in line)


class Following(Story):
    def begin(self):
        self.rig.configure(workers={"inline_ms": 50})
        self.rig.start()
        self.issue = self.rig.mention().issue
        self.rig.wait("a ticket", self.daemon.tickets)

    def test_it_streams_steps_and_output_across_a_restart_until_the_ticket_ends(self):
        self.model.worker = steps(
            report("blocked", "When?"),
            once_told("begin now", call("read_file", path="pages.py")),
            run("echo first$?; sleep 600"),
            run("echo second$?"), report("ready", "All done."))
        self.begin()
        terminal = self.on_terminal("follow", "tk1")
        terminal.expect("tk1 .* is")
        self.rig.wait_for_reply(self.issue, "When?")
        self.maya.comment(self.issue, "@agent begin now")
        terminal.expect(r"(?s)read_file path: pages.py.*\$ echo first.*jb1 \| first0")
        self.daemon.kill()
        terminal.expect("The daemon is not running")
        self.rig.start()

        self.assertEqual(terminal.wait(), 0)
        for words in ("| first0", "| second0", "jb2 exited with 0", "is done"):
            self.assertEqual(terminal.output.count(words), 1, terminal.output)

    def test_subagents_are_marked_and_json_has_every_step_once(self):
        self.model.worker = steps(call("subagent", task="Count the lines."),
                                  once_told("Counted.", report("ready", "All done.")))
        self.model.other = lambda it: (wait() if it.has_running_job else say("Counted.") if it.jobs
                                       else call("start", command="wc -l pages.py"))
        self.begin()
        done = self.daemon.cli("follow", "tk1", "--all", "--json")
        events = [json.loads(line) for line in done.stdout.splitlines()]
        messages = [each for each in events if each["type"] == "message"]
        self.assertEqual(len({each["id"] for each in messages}), len(messages))
        self.assertEqual([each["subagent"] for each in messages if each["text"] == "Counted."],
                         ["jb1"])
        self.assertEqual(events[-1]["state"], "done")
        self.assertIn("[subagent jb1] $ wc -l", self.daemon.cli("follow", "tk1", "--all").stdout)
        self.assertIn("no ticket", self.daemon.cli("follow", "tk7").stderr)

    def test_ctrl_c_ends_it_and_leaves_the_work(self):
        self.model.worker = steps(run("echo going$?; sleep 600"))
        self.begin()
        terminal = self.on_terminal("follow", "tk1")
        terminal.expect("going0")
        terminal.type("\x03")
        terminal.wait()
        self.assertEqual(len(self.daemon.tickets("working")), 1)


class Looking(Story):
    def shown(self, *arguments, columns=100):
        terminal = self.on_terminal(*arguments, columns=columns)
        self.assertEqual(terminal.wait(), 0, terminal.output)
        return terminal.output

    def test_nobodys_text_drives_the_terminal_and_tables_fit_it(self):
        text = f"修复登录 {HOSTILE} " + "and many more words " * 8
        self.model.worker = steps(
            call("write_file", path="new", content=text), run("cat new; git add new"),
            run("git commit -qm New"), call("publish", title=text, body=text),
            report("blocked", text))
        self.rig.start()
        self.rig.mention(f"@agent {text}")
        self.rig.wait("a waiting ticket", lambda: self.daemon.tickets("waiting"))
        self.daemon.cli("memory", "add", text)

        tables = ["status", "tickets", "inbox", "timeline tk1", "jobs tk1", "spend", "budget",
                  "sources", "machines", "routers", "memory list", "search words"]
        others = ["show tk1", "show jb1", "why tk1", "follow tk1", "transcript tk1", "output jb1",
                  "diff tk1", "logs", "show tk1 --json", "follow tk1 --json"]
        for command in tables + others:
            if command == others[0]:
                self.daemon.cli("stop", "tk1")
            with self.subTest(command):
                plain = OUR_COLOURS.sub("", self.shown(*command.split(), columns=50))
                self.assertNotRegex(plain, "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
                if command in tables:
                    self.assertLessEqual(max(map(width_of, plain.splitlines())), 50, plain)
        self.assertIn("+修复登录", self.daemon.cli("diff", "tk1").stdout)

    def test_colour_needs_a_terminal_that_wants_it(self):
        self.rig.start()
        self.assertRegex(self.shown("status"), OUR_COLOURS)
        self.assertNotIn("\x1b", self.daemon.cli("status").stdout)
        self.daemon.environment["NO_COLOR"] = "1"
        self.assertNotIn("\x1b", self.shown("status"))

    def test_note_and_accept(self):
        self.model.router = router(lambda it: {"kind": "accept", "name": "idea", "mandate": "Try."})
        self.model.worker = steps(run("sleep 600"))
        self.rig.start()
        self.maya.open_issue(self.repository, "An idea", "Details.")
        [observed] = self.rig.wait("a candidate", lambda: self.daemon.json("observed"))
        self.assertIn("Started tk1", self.daemon.cli("accept", observed["id"]).stdout)
        self.assertEqual(self.daemon.cli("note", "tk1", "use", "--tabs").returncode, 0)
        self.rig.wait("the note", lambda: any("From the operator: use --tabs" in each.text
                                              for each in self.model.conversations("worker")))


class FirstClone(Story):
    def setUp(self):
        super().setUp()
        self.maya.push(self.repository, "main", {"big": random.Random(1).randbytes(1 << 20).hex()})
        self.go_on = threading.Event()
        self.addCleanup(self.go_on.set)
        self.github.faults.add("POST .*/git-upload-pack", self.stall_halfway, times=float("inf"))

    def stall_halfway(self, request, serve):
        response = serve(request)

        def pieces(body):
            yield body[:len(body) // 2]
            self.go_on.wait(PATIENCE)
            yield body[len(body) // 2:]
        is_pack = len(response.body) > 1 << 19
        return Response(200, pieces(response.body), response.headers) if is_pack else response

    def test_ask_and_status_show_it(self):
        self.model.worker = steps(report("ready", "Looked."))
        self.rig.start()
        terminal = self.on_terminal("ask", "have a look")
        terminal.expect(r"Cloning acme/widgets: 0\.[1-9] MB so far")
        self.assertRegex(self.daemon.cli("status").stdout, r"Cloning +acme/widgets: 0\.\d MB")
        self.go_on.set()
        terminal.expect(r"\r\x1b\[K\nLooked.")
        self.assertNotIn("clones", self.daemon.status())

    def test_doctor_shows_it_also_in_a_pipe(self):
        self.rig.set_recipe(test="true")
        with subprocess.Popen([PROGRAM, "doctor", "acme/widgets"], env=self.daemon.environment,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as cli:
            line = next(each for each in cli.stderr if "Cloning" in each)
            self.go_on.set()
            cli.communicate()
        self.assertRegex(line, r"^Cloning acme/widgets: [\d.]+ MB so far\n$")
        self.assertEqual(cli.returncode, 0)


class Reference(Story):
    def complete_in(self, shell, setup):
        if not shutil.which(shell[0]):
            self.skipTest(f"{shell[0]} is not installed.")
        self.model.worker = steps(report("blocked", "Which way?"))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Which way?")
        (self.daemon.home / "my-backup.db").touch()
        path = f"{PROGRAM.parent}{os.pathsep}{self.daemon.environment['PATH']}"
        terminal = self.enterContext(Terminal(shell, self.daemon.environment | {"PATH": path}))
        terminal.type(f"{setup}; printf 'set%s\\n' up\n")
        terminal.expect("setup")
        terminal.type("superagent timel\ttk\t--js\t\n")
        terminal.expect('"entries"')
        terminal.type("superagent backup my-b\t\n")
        terminal.expect("my-backup.db exists")

    def test_bash_completes_commands_tickets_options_and_files(self):
        self.complete_in(["bash", "--norc"], "source <(superagent completion bash)")

    def test_zsh_does(self):
        self.complete_in(["zsh", "-f"], "autoload -U compinit; compinit -u; "
                                        "source <(superagent completion zsh)")

    def test_fish_does(self):
        self.complete_in(["fish", "--no-config"], "superagent completion fish | source")

    def test_the_man_page_is_sound_and_has_each_command_of_the_help(self):
        if not shutil.which("groff"):
            self.skipTest("groff is not installed.")
        done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou"], text=True,
                              input=self.daemon.cli("manual").stdout, capture_output=True)
        self.assertEqual(done.stderr, "")
        commands = set(re.findall(r"(?m)^  (\w+)  ", self.daemon.cli("--help").stdout)) - {"help"}
        self.assertIn("takeover", commands)
        for command in commands:
            self.assertIn(f"superagent {command}", done.stdout)
