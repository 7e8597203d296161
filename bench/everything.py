"""Runs every benchmark, and ends with the table of goals. It fails if a benchmark does.

A missed goal is a figure, not a failure.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from goals import RESULTS_VARIABLE, recorded, table

HERE = Path(__file__).resolve()
LEFT_OUT = {"steps", "transcripts"}  # `peers` covers the first, and the second only records.


def benchmarks() -> list[Path]:
    return [file for file in sorted(HERE.parent.glob("*.py"))
            if file != HERE and file.stem not in LEFT_OUT
            and '\nif __name__ == "__main__"' in file.read_text()]


def main() -> int:
    failed = []
    with tempfile.NamedTemporaryFile(prefix="superagent-results-") as results:
        for file in benchmarks():
            print(f"\n## {file.stem}", flush=True)
            began = time.monotonic()
            if subprocess.call([sys.executable, file],
                               env=os.environ | {RESULTS_VARIABLE: results.name}):
                failed.append(file.stem)
            print(f"({time.monotonic() - began:.0f} s)", flush=True)
        print(f"\n{table(recorded(Path(results.name)))}")
    if failed:
        print(f"\nThese benchmarks failed: {', '.join(failed)}.", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
