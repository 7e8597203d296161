"""Real programs that Debian does not have."""

import fcntl
import os
import shutil
import subprocess
import unittest

from kit.daemon import ROOT


def from_conda_forge(program: str, *packages: str) -> str:
    """From PATH, else installed once under .cache. Skips the test if neither can be done."""
    prefix = ROOT / ".cache" / program
    path = f"{os.environ.get('PATH', os.defpath)}:{prefix}/bin"
    prefix.parent.mkdir(exist_ok=True)
    # Tests run side by side.
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not shutil.which(program, path=path) and shutil.which("micromamba"):
            subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge",
                            *packages], stdout=subprocess.DEVNULL)
    if found := shutil.which(program, path=path):
        return found
    raise unittest.SkipTest(f"{program} is not on PATH, and micromamba could not install it")
