"""scripts/setup, on a copy and with stand-ins for all that would change the machine."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from kit.daemon import ROOT

STAND_INS = ("apt-get", "bwrap", "dpkg-query", "install", "npm", "rm", "sudo", "systemctl")


class SetupScript(unittest.TestCase):
    def commands_of(self, *options):
        clone = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ("bin", "node_modules", "scripts"):
            (clone / folder).mkdir()
        for name in ("scripts/setup", "package-lock.json"):
            shutil.copy(ROOT / name, clone / name)
        for name in STAND_INS:
            (clone / "bin" / name).write_text(f'#!/bin/sh\necho "{name} $*" >>commands\n')
            (clone / "bin" / name).chmod(0o755)
        subprocess.run([clone / "scripts/setup", *options], check=True, capture_output=True,
                       env=os.environ | {"PATH": f"{clone}/bin:{os.environ['PATH']}"})
        return (clone / "commands").read_text()

    def test_each_level_installs_what_the_ones_below_do(self):
        for level, options in enumerate([[], ["--tests"], ["--tests", "--all"]]):
            commands = self.commands_of(*options)
            self.assertEqual([each in commands for each in ("cmake", "npm ci", "slurm-wlm")],
                             [True, level >= 1, level >= 2], options)
