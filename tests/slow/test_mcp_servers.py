"""The daemon against the protocol's reference servers. Needs Node.js 20 and installs from npm."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from kit.model import call, report, steps
from kit.story import Story


@unittest.skipUnless(shutil.which("npm"), "npm is not installed")
class ReferenceServers(Story):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(Path(__file__).parent / "mcp_servers", cls.folder, dirs_exist_ok=True)
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--silent"],
                       cwd=cls.folder, check=True)

    def program(self, name):
        return str(self.folder / "node_modules/.bin" / f"mcp-server-{name}")

    def spawn(self, *command):
        process = self.enterContext(subprocess.Popen(
            command, cwd=self.folder, env={"PATH": os.environ["PATH"] + ":/usr/sbin"}, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True))
        self.addCleanup(os.killpg, process.pid, signal.SIGKILL)
        return process.stdout

    def work(self, server, *calls):
        self.rig.configure(mcp={"ref": {"start_seconds": 80, **server}})
        self.model.worker = steps(*calls, report("ready", "Tried."))
        self.rig.start()
        self.rig.wait("the list of tools", lambda: "mcp ref: It offers" in self.daemon.log())
        self.rig.wait_for_reply(self.rig.mention().issue, "Tried.")
        self.assertNotIn("mcp ref", self.daemon.cli("status").stdout)
        return self.model.conversations("worker")[-1]

    def try_everything(self, server):
        conversation = self.work(
            server, call("ref__echo", message="闰年\n29"), call("ref__get-sum", a=2, b=3),
            call("ref__get-sum", a="two"), call("ref__get-structured-content", location="Chicago"),
            call("ref__get-resource-links", count=1), call("ref__get-resource-reference"),
            call("ref__trigger-long-running-operation", duration=0.2, steps=2),
            call("ref__get-tiny-image"))
        echo, total, wrong, weather, link, resource, slow, image = conversation.results()
        self.assertEqual(echo, "Echo: 闰年\n29")
        self.assertIn("is 5", total)
        self.assertRegex(wrong, "^error: .*number")
        self.assertIn("temperature", json.loads(weather))
        self.assertIn("[Link to demo://", link)
        self.assertIn("[Resource demo://", resource)
        self.assertIn("completed", slow)
        self.assertIn("[Image 1 is attached.]", image)

    def test_everything_over_stdio(self):
        self.try_everything({"command": [self.program("everything"), "stdio"]})

    def test_everything_over_http(self):
        # It listens on every address, so it gets a network of its own.
        socket = str(self.rig.directory / "everything.sock")
        script = 'ip link set lo up; node bridge.js "$1" 3001 & exec "$2" streamableHttp'
        output = self.spawn("unshare", "--map-root-user", "--net", "sh", "-ec", script,
                            "sh", socket, self.program("everything"))
        self.assertTrue(any("listening" in line for line in output))
        self.rig.wait("the bridge", lambda: os.path.exists(socket))
        port = int(self.spawn("node", "bridge.js", "0", socket).readline())
        self.try_everything({"url": f"http://127.0.0.1:{port}/mcp"})

    def test_filesystem_with_only_its_reading_tools(self):
        notes = self.rig.directory / "notes"
        notes.mkdir()
        (notes / "a.txt").write_text("Leap days count.")
        (notes / "long.txt").write_text("line\n" * 200_000)
        text, long, missing, write = self.work(
            {"command": [self.program("filesystem"), "notes"], "allow": ["read_*", "list_*"]},
            *(call("ref__read_text_file", path=str(notes / name))
              for name in ("a.txt", "long.txt", "b.txt")),
            call("ref__write_file", path=str(notes / "b.txt"), content="")).results()
        self.assertEqual(text, "Leap days count.")
        self.assertLess(len(long), 25_000)
        self.assertRegex(missing, "^error: ENOENT")
        self.assertIn("there is no tool", write)
        self.assertFalse((notes / "b.txt").exists())


if __name__ == "__main__":
    unittest.main()
