#!/usr/bin/python3
"""Runs clang-tidy on the sources of a finished build, skipping those it has passed unchanged.

Usage: scripts/tidy.py BUILD_DIR [PATH_PREFIX...]
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "superagent" / "tidy"
TIDY = "clang-tidy-19"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@cache
def locate(build: Path, name: str) -> Path:
    return (build / name).resolve()


@cache
def digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """Each compiled source, with every file that the compiler read for it."""
    inputs = {}
    for block in output_of("ninja", "-C", str(build), "-t", "deps").split("\n\n"):
        files = [locate(build, line.strip()) for line in block.splitlines()[1:]]
        if files:
            inputs[files[0]] = files
    return inputs


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    prefixes = tuple(sys.argv[2:]) or ("src/", "tests/", "bench/")
    inputs = inputs_by_source(build)
    setup = output_of(TIDY, "--version").encode() + digest(ROOT / ".clang-tidy")
    CACHE.mkdir(parents=True, exist_ok=True)

    def passes(source: Path) -> bool:
        if source not in inputs:
            print(f"{source} has not been built in {build}; build it first.")
            return False
        key = hashlib.sha256(setup + b"".join(sorted({digest(file) for file in inputs[source]})))
        stamp = CACHE / key.hexdigest()
        if stamp.exists():
            return True
        # libstdc++ 12's stable_sort calls a function that it has itself deprecated.
        run = subprocess.run([TIDY, "--quiet", "--extra-arg=-Wno-unknown-warning-option",
                              "--extra-arg=-Wno-deprecated-declarations",
                              "-p", str(build), str(source)],
                             capture_output=True, text=True)
        if run.returncode == 0:
            stamp.touch()
        else:
            print(run.stdout + run.stderr, flush=True)
        return run.returncode == 0

    commands = json.loads((build / "compile_commands.json").read_text())
    sources = sorted({Path(command["file"]) for command in commands})
    chosen = [file for file in sources if os.path.relpath(file, ROOT).startswith(prefixes)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, chosen))
    print(f"clang-tidy: {sum(results)} of {len(results)} files clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
