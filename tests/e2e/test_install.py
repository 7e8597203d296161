"""`cmake --install`, staged under DESTDIR as a packager does it."""

import os
import subprocess

from kit.daemon import PROGRAM, ROOT
from kit.story import Story

PREFIX = "/opt/coding agent"


class Installed(Story):
    def setUp(self):
        super().setUp()
        stage = self.rig.directory / "stage"
        self.prefix = stage / PREFIX[1:]
        # By component, which leaves the manifest of a real installation as it is.
        for component in ("daemon", "hand"):
            subprocess.run(["cmake", "--install", PROGRAM.parent, "--prefix", PREFIX, "--component",
                            component], env=os.environ | {"DESTDIR": str(stage)},
                           check=True, stdout=subprocess.DEVNULL)

    def service(self, command):
        done = subprocess.run(
            [self.prefix / "bin/superagent-tmux", command], cwd=self.daemon.home, text=True,
            env=self.daemon.environment | {"TMUX_TMPDIR": str(self.rig.directory)},
            stdin=subprocess.DEVNULL, capture_output=True)
        self.assertEqual(done.returncode, 0, done)

    def test_the_files_are_whole_and_do_not_name_the_checkout(self):
        unit = f'ExecStart="{PREFIX}/bin/superagent"'
        for path, words in {
            "lib/systemd/system/superagent@.service": f"{unit} run\n",
            "lib/systemd/system/superagent-watchdog@.service": f"{unit} watchdog",
            "share/man/man1/superagent.1": ".TH",
            "share/bash-completion/completions/superagent": "complete ",
            "share/zsh/site-functions/_superagent": "#compdef superagent",
            "share/fish/vendor_completions.d/superagent.fish": "complete ",
            "share/apparmor/extra-profiles/superagent-bwrap": "userns",
            "share/doc/superagent/config/superagent.example.toml": "[models.router]",
            "share/doc/superagent/docs/setup.md": "systemctl",
            "share/doc/superagent/LICENSE": "MIT",
        }.items():
            self.assertIn(words, (self.prefix / path).read_text(), path)
        self.assertTrue(os.access(self.prefix / "bin/superagent-hand", os.X_OK))
        # The sanitizers' build has debugging information, which names its sources.
        if PROGRAM.parent.name == "build":
            self.assertEqual([file for file in self.prefix.rglob("*") if file.is_file()
                              and f"{ROOT}/".encode() in file.read_bytes()], [])

    def test_it_works_under_tmux_while_an_upgrade_replaces_the_hand(self):
        self.addCleanup(self.service, "stop")
        self.service("start")
        self.rig.wait("the daemon to be ready", self.daemon.is_ready)
        (self.prefix / "libexec/superagent/superagent-hand").write_text("#!/bin/sh\nexit 1\n")
        self.assert_fixed_once(self.rig.mention())
