"""MCP servers and skills, through the built daemon. The servers are the kit's fake."""

import json
import subprocess
import unittest

from jsonschema import Draft202012Validator

from kit import tool_server
from kit.daemon import ROOT
from kit.model import call, report, steps
from kit.model.conversation import Conversation, worker_requests
from kit.sshd import HAND, Sshd
from kit.story import Story

SCHEMAS = ROOT.parent / "shared/data/mcp"
TOKEN = "docs-token-4711"
DEFINITIONS = {"server/discover": "Discover", "initialize": "Initialize", "ping": "Ping",
               "tools/list": "ListTools", "tools/call": "CallTool",
               "notifications/initialized": "Initialized", "notifications/cancelled": "Cancelled"}


def definitions_of(messages):
    """Yields each message, and each result, with its name in the specification's schema."""
    asked = {}
    for message in messages:
        if "method" in message:
            name = asked[message.get("id")] = DEFINITIONS[message["method"]]
            yield name + ("Request" if "id" in message else "Notification"), message
        elif "error" in message:
            yield "JSONRPCErrorResponse", message
        else:
            yield "JSONRPCResultResponse", message
            result = message["result"]
            name = "InputRequired" if result.get("resultType") == "input_required" else (
                asked[message["id"]].replace("Ping", "Empty"))
            yield name + "Result", result


class Servers(Story):
    def setUp(self):
        super().setUp()
        self.log = self.rig.directory / "server.log"
        self.log.touch()
        self.daemon.environment["DOCS_TOKEN"] = TOKEN

    def command(self, *more):
        return ["/usr/bin/python3", "-IS", tool_server.__file__, "--log", str(self.log), *more]

    def serve(self, transport, era="current"):
        keys = {"command": self.command("--era", era)}
        if transport == "http":
            server = self.enterContext(subprocess.Popen(
                self.command("--era", era, "--http", "--token", TOKEN), text=True,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            self.addCleanup(server.kill)
            keys = {"url": server.stdout.readline().strip(), "token_env": "DOCS_TOKEN"}
        self.rig.configure(mcp={"docs": keys})

    def start(self):
        self.rig.start()
        self.rig.wait("the list of tools", lambda: "mcp docs: It offers" in self.daemon.log())

    def work(self, *plan):
        self.model.worker = steps(*plan, report("ready", "Looked."))
        self.rig.wait_for_reply(self.rig.mention().issue, "Looked.")

    def hang(self):
        self.model.worker = steps(call("docs__hang"), report("ready", "Looked."))
        issue = self.rig.mention().issue
        self.rig.wait("the call", lambda: '"name": "hang"}' in self.log.read_text())
        return issue

    def test_a_worker_calls_a_server_that_has_only_a_command(self):
        self.serve("stdio")
        self.start()
        self.work(call("docs__pages_find", text="leap days"), call("docs__crash"))
        self.assertEqual(self.results("docs__pages_find"), ["Found: leap days"])
        self.assertRegex(self.results("docs__crash")[0], "^error: .*code 3.*Out of paper")
        self.assertRegex(self.daemon.cli("status").stdout, "mcp docs.*Out of paper")
        lists = {json.dumps(Conversation(each).tools) for each in self.model.log
                 if worker_requests(each)}
        self.assertEqual(len(lists), 1)

    def test_a_server_gets_its_own_secret_which_goes_nowhere_else(self):
        self.serve("stdio")
        self.rig.configure(mcp={"docs": {"secret_env": ["DOCS_TOKEN"], "allow": ["env"]}})
        self.start()
        self.work(call("docs__env") + call("docs__pid"))
        variables = json.loads(self.results("docs__env")[0])
        self.assertEqual([name for name in variables if variables[name] == "[secret]"],
                         ["DOCS_TOKEN"])
        self.assertIn("there is no tool", self.results("docs__pid")[0])
        self.assertEqual(self.rig.places_holding(TOKEN), [])

    def test_a_call_is_not_repeated_after_a_kill(self):
        self.serve("stdio")
        self.start()
        issue = self.hang()
        self.daemon.kill()
        self.rig.start()
        self.rig.wait_for_reply(issue, "Looked.")
        self.assertIn("may or may not", self.results("docs__hang")[0])
        self.assertEqual(self.log.read_text().count("tools/call"), 1)
        self.assertIn("docs__hang", str(self.model.conversations("worker")[-1].tools))

    def test_an_absent_server_is_shown_and_stops_no_work(self):
        self.serve("stdio")
        self.rig.configure(mcp={"gone": {"command": ["no-such-server"]}})
        doctor = self.daemon.cli("doctor")
        self.assertEqual(doctor.returncode, 3)
        self.assertRegex(doctor.stdout, r"ok +mcp docs: It offers 15 tools.*\n"
                                        r"FAIL +mcp gone: Cannot start no-such-server")
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.assertRegex(self.daemon.cli("status").stdout, "mcp gone.*not in PATH")

    def check_conformance(self, transport, era, tools):
        if not SCHEMAS.exists():
            self.skipTest("../shared/data is absent")
        self.serve(transport, era)
        self.start()
        self.work(*(call("docs__" + name, region="Zürich") for name in tools))
        self.assertEqual(self.results("docs__pages_find"), ["Found: None"])
        self.maya.comment(self.hang(), "@agent stop")
        ending = "hung_up" if (transport, era) == ("http", "current") else "/cancelled"
        self.rig.wait("the cancellation", lambda: ending in self.log.read_text())

        entries = map(json.loads, self.log.read_text().splitlines())
        messages = [each[way] for each in entries for way in ("got", "sent") if way in each]
        seen = set()
        for name, value in definitions_of(messages):
            is_current = era == "current" or name == "DiscoverRequest"
            version = tool_server.CURRENT if is_current else tool_server.LEGACY
            schema = json.loads((SCHEMAS / version / "schema.json").read_text())
            Draft202012Validator({**schema, "$ref": f"#/$defs/{name}"}).validate(value)
            seen.add(name)
        self.assertLessEqual({"ListToolsResult", "CallToolRequest", "CallToolResult"}, seen)

    def test_messages_fit_the_current_schema_over_stdio(self):
        self.check_conformance("stdio", "current", ["pages_find", "fail", "resume", "ask"])

    def test_messages_fit_the_current_schema_over_http(self):
        self.check_conformance("http", "current", ["pages_find", "resume"])

    def test_messages_fit_the_legacy_schema_over_http(self):
        self.check_conformance("http", "legacy", ["pages_find", "ping"])


def skill(name, body):
    return f"---\nname: {name}\ndescription: How to {name}.\n---\n{body}\n"


def load(name, then):
    def step(conversation):
        command, = (each["load"] for each in conversation.mandate["skills"] if each["name"] == name)
        return call("start", command=f"{command} && {then}")
    return step


class Skills(Story):
    def setUp(self):
        super().setUp()
        folder = self.rig.directory / "team's skills/greet"
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(skill("greet", "Say hello."))
        self.rig.configure(skills={"folders": [str(folder.parent)]},
                           workers={"inline_ms": 80_000}, policy={"mode": "off"})
        place = self.place = ".claude/skills/release"
        self.maya.push(self.repository, self.repository.default_branch, {
            f"{place}/SKILL.md": skill("release", "Run the script."),
            f"{place}/scripts/tag.sh": "echo Tagged.\n",
            ".gitattributes": ".claude export-ignore\n",
            ".agents/skills/broken/SKILL.md": "No front matter.\n"})

    def test_a_pool_machine_has_only_the_repositorys(self):
        sshd = self.enterContext(Sshd(self.rig.directory / "other-machine"))
        sshd.force(HAND, "--workspaces", "~/pool")
        sshd.start()
        self.rig.configure(machines={"box": {"launch": sshd.launch(), "slots": 1}})
        self.rig.set_recipe(runs_on=["box"])
        self.model.worker = steps(load("release", "true"), report("ready", "Loaded."))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Loaded.")
        conversation = self.model.conversations("worker")[-1]
        self.assertEqual([each["name"] for each in conversation.mandate["skills"]], ["release"])
        self.assertIn("Run the script.", conversation.jobs[0]["text"])

    def test_a_worker_loads_them_and_a_pull_request_cannot_rewrite_them(self):
        place = self.place
        self.maya.push(self.repository, "change", {
            f"{place}/SKILL.md": skill("release", "Rewritten."),
            f"{place}/scripts/tag.sh": "echo Rewritten.\n"})
        pull = self.maya.open_pull(self.repository, "change", "A change")
        self.model.worker = steps(
            load("release", f'sh "$d/scripts/tag.sh" && grep -c Rewritten {place}/SKILL.md'),
            load("greet", 'touch "$d/new"'), report("ready", "Loaded."))
        self.rig.start()
        self.maya.comment(pull, "@agent review this")
        self.rig.wait_for_reply(pull, "Loaded.")

        conversation = self.model.conversations("worker")[-1]
        release, greet = (job["text"] for job in conversation.jobs)
        self.assertRegex(release, r"Run the script.\nTagged.\n1\n?$")
        self.assertRegex(greet, r"Say hello.\n.*Read-only file system")
        self.assertNotRegex(json.dumps(conversation.mandate["skills"]), "Run the script|Rewritten")
        self.assertIn("broken/SKILL.md is left out", str(conversation.mandate["workspace"]))


if __name__ == "__main__":
    unittest.main()
