"""Runs the Python tests under tests/, several at a time, and prints the totals.

Usage: PYTHONPATH=tests python3 -m kit.suite [--all] [WORD...]
"""

import argparse
import json
import os
import sys
import time
import unittest
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Iterator

TESTS = Path(__file__).resolve().parents[1]


def _cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for each in suite:
        yield from _cases(each) if isinstance(each, unittest.TestSuite) else [each]


def _test_names(with_slow: bool) -> Iterator[str]:
    for file in sorted(TESTS.rglob("test_*.py")):
        parts = file.relative_to(TESTS).with_suffix("").parts
        if "node_modules" in parts or (parts[0] == "slow" and not with_slow):
            continue
        module, loader = ".".join(parts), unittest.TestLoader()
        names = [case.id() for case in _cases(loader.loadTestsFromName(module))]
        # A module that cannot be imported fails again, as one test, when it is run.
        yield from [module] if loader.errors else names


def _run(name: str) -> tuple[str, str]:
    """The outcome, and what to print."""
    result, began = unittest.TestResult(), time.monotonic()
    unittest.TestLoader().loadTestsFromName(name).run(result)
    details = [f"{test}\n{text}" for test, text in result.errors + result.failures]
    outcome = "failed" if not result.wasSuccessful() else "skipped" if result.skipped else "passed"
    details += [f"        {reason}" for _, reason in result.skipped]
    return outcome, "\n".join([f"{outcome:7} {name} ({time.monotonic() - began:.1f} s)", *details])


def _gtest_totals(directory: Path) -> Counter[str]:
    tests = (test for file in directory.glob("*.json")
             for suite in json.loads(file.read_text())["testsuites"] for test in suite["testsuite"])
    return Counter("failed" if test.get("failures")
                   else "passed" if test["result"] == "COMPLETED" else "skipped" for test in tests)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only tests whose name holds one of these")
    parser.add_argument("--all", action="store_true", help="also run tests/slow")
    parser.add_argument("--jobs", type=int, default=min(8, (os.cpu_count() or 1) + 2))
    parser.add_argument("--gtest-results", type=Path, help="count GoogleTest's JSON files in here")
    parser.add_argument("--failed-step", action="append", default=[],
                        help="count an earlier step as failed")
    options = parser.parse_args()

    totals = _gtest_totals(options.gtest_results) if options.gtest_results else Counter()
    for step in options.failed_step:
        print(f"failed  {step} (see above)")
    # ctest's failure is counted already, unless a test program crashed and left no results.
    counted = {"ctest"} if totals["failed"] else set()
    totals["failed"] += len(set(options.failed_step) - counted)

    names = [name for name in _test_names(options.all)
             if any(word in name for word in options.words or [""])]
    with ProcessPoolExecutor(options.jobs) as pool:
        for outcome, text in pool.map(_run, names):
            totals[outcome] += 1
            print(text, flush=True)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] or not names else 0


if __name__ == "__main__":
    sys.exit(main())
