"""Under root, the stories about images are told again by a user with no privilege or subuid."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from kit.daemon import PROGRAM, ROOT


@unittest.skipUnless(os.geteuid() == 0, "They run as an ordinary user already.")
class OrdinaryUser(unittest.TestCase):
    def assert_pass(self, *modules):
        # That user may not be able to enter the checkout.
        copy = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="superagent-")))
        shutil.copytree(ROOT / "tests", copy / "tests",
                        ignore=shutil.ignore_patterns("node_modules", "__pycache__"))
        (copy / "build").mkdir()
        for name in ("superagent", "superagent-hand"):
            shutil.copy(PROGRAM.with_name(name), copy / "build")
        subprocess.run(["chown", "-R", "nobody", copy], check=True)
        user = pwd.getpwnam("nobody")
        kept = {name: value for name, value in os.environ.items()
                if name in ("PATH", "SUPERAGENT_TEST_PATIENCE")}
        done = subprocess.run(
            [sys.executable, "-m", "unittest", "--verbose", *modules], cwd=copy / "tests",
            env=kept | {"HOME": str(copy), "LANG": "C.UTF-8"}, capture_output=True, text=True,
            user=user.pw_uid, group=user.pw_gid, extra_groups=[])
        self.assertEqual(done.returncode, 0, done.stderr)
        if "OK (skipped" in done.stderr:
            self.skipTest(done.stderr)

    def test_from_init_to_a_pull_request_with_a_real_registry(self):
        self.assert_pass("slow.test_real_registry")

    def test_isolation_and_bad_input(self):
        self.assert_pass("e2e.test_images")

    def test_dockerfiles_and_compose(self):
        self.assert_pass("e2e.test_devcontainers")
