"""Plants each bug of planted/ in a copy of the sources, and expects the simulator to catch it.

A patch's line "Expect: WORD" names the invariant that must fail, or several, with "|" between them.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATCHES = sorted(Path(__file__).with_name("planted").glob("*.patch"))
SOURCES = ["cmake", "config", "include", "src", "tests"]
# As many as ctest runs, so each of these bugs would fail an ordinary test run.
SEEDS = "1..300"


class PlantedBugs(unittest.TestCase):
    def setUp(self):
        self.copy = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in SOURCES:
            shutil.copytree(ROOT / folder, self.copy / folder,
                            ignore=shutil.ignore_patterns("node_modules"))
        for file in ROOT.glob("CMake*.*"):
            shutil.copy(file, self.copy)
        self.must("cmake", "--preset", "release")

    def run_there(self, *command):
        return subprocess.run(command, cwd=self.copy, text=True, errors="replace",
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def must(self, *command):
        result = self.run_there(*command)
        self.assertEqual(result.returncode, 0, result.stdout[-4000:])

    def simulate(self):
        self.must("cmake", "--build", "build", "--target", "simulator", "-j", str(os.cpu_count()))
        return self.run_there("build/simulator", "--seeds", SEEDS)

    def test_each_is_caught_and_the_sources_as_they_are_pass(self):
        self.assertGreaterEqual(len(PATCHES), 5)
        clean = self.simulate()
        self.assertEqual(clean.returncode, 0, clean.stdout[-4000:])
        for patch in PATCHES:
            with self.subTest(patch.stem):
                invariant = re.search(r"^Expect: (\S+)", patch.read_text(), re.M)[1]
                self.must("git", "apply", "-C0", patch)
                try:
                    output = self.simulate().stdout
                finally:
                    self.must("git", "apply", "-C0", "--reverse", patch)
                caught = re.search(rf"^seed \d+: ({invariant}): .*", output, re.M)
                self.assertTrue(caught, output[-1000:])
                print(f"        {patch.stem}: {caught[0]}", flush=True)
