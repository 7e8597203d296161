"""The simulator, for many more seeds than ctest runs."""

import subprocess
import unittest

from kit.daemon import PROGRAM


class ManySeeds(unittest.TestCase):
    def test_twenty_thousand_pass(self):
        run = subprocess.run([PROGRAM.with_name("simulator"), "--seeds", "1..20000"],
                             capture_output=True, text=True, errors="replace")
        self.assertEqual(run.returncode, 0, run.stdout[-4000:] + run.stderr)
