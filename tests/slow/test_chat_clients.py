"""Each vendor's own client against its fake. Needs Node.js 20 and installs from npm."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from kit.chat import FakeFeishu, FakeSlack
from kit.waiting import wait_for


@unittest.skipUnless(shutil.which("npm"), "npm is not installed")
class VendorClients(unittest.TestCase):
    def converse(self, chat, mention):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        shutil.copytree(Path(__file__).parent / "chat_clients", folder, dirs_exist_ok=True)
        subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit", "--silent"],
                       cwd=folder, check=True)
        root = chat.say(chat.maya, "A question")
        for number in range(3):
            chat.say(chat.maya, f"Detail {number}", under=root)
        chat.unacknowledged.clear()

        client = self.enterContext(subprocess.Popen(
            ["node", f"{chat.name}.js", json.dumps(chat.config())], cwd=folder,
            env={"PATH": os.environ["PATH"], **chat.environment()}, stdout=subprocess.DEVNULL))
        self.addCleanup(client.kill)
        wait_for("the client's connection", lambda: chat.sockets.links)
        said = chat.say(chat.maya, "@agent 你好", under=root)

        self.assertEqual(wait_for("its answer", lambda: chat.answers(root)),
                         [f"5 up to {mention} 你好"])
        wait_for("its acknowledgement", lambda: not chat.unacknowledged)
        self.assertEqual(len(said.reactions), 1)
        self.assertEqual(chat.errors, [])

    def test_slack(self):
        self.converse(self.enterContext(FakeSlack()), f"<@{FakeSlack.agent}>")

    def test_feishu(self):
        chat = self.enterContext(FakeFeishu())
        self.converse(chat, "@_user_1")
        self.assertGreater(chat.pings, 0)


if __name__ == "__main__":
    unittest.main()
