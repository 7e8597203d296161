"""Intake, recall and restart with a million triggers stored.

The texts are seeded: words with a Zipf distribution, and one line in five in Chinese. Commands are
timed whole, with the start of a process. `show` runs the code of the `read` tool.
"""

import itertools
import json
import random
import sqlite3
import subprocess
from pathlib import Path
from statistics import median
from typing import Iterator

from figures import scripted_rig, show, spread_ms, timed
from kit.daemon import PROGRAM
from kit.messages import Json
from kit.rig import Rig

TRIGGERS = 1_000_000
SAMPLE = 50_000
WORDS = ["login", "deploy", "timeout", *(f"word{n}" for n in range(50_000))]
HAN = ["登录", "修复", "失败", *(chr(0x4E00 + n) + chr(0x6000 + n * 7 % 3000) for n in range(3000))]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
HAN_WEIGHTS = WEIGHTS[:len(HAN)]


def triggers(first: int, count: int) -> Iterator[Json]:
    chance = random.Random(first)
    for n in range(first, first + count):
        words, weights, gap = (HAN, HAN_WEIGHTS, "") if n % 5 == 0 else (WORDS, WEIGHTS, " ")
        text = gap.join(chance.choices(words, cum_weights=weights, k=15))
        yield {"key": f"event-{n}", "thread": f"thread-{n // 50}", "sender": "pager", "text": text,
               "standing": "ignore"}


def emit_seconds(rig: Rig, first: int, count: int) -> float:
    file = rig.directory / "triggers.jsonl"
    with file.open("w") as lines:
        lines.writelines(json.dumps(each) + "\n" for each in triggers(first, count))
    return timed(lambda: subprocess.run([PROGRAM, "emit", file], env=rig.daemon.environment,
                                        check=True, stdout=subprocess.DEVNULL))[0]


def bare_sqlite_seconds(file: Path, count: int) -> float:
    rows = [(each["key"], each["thread"], each["text"]) for each in triggers(0, count)]
    database = sqlite3.connect(file)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                           "CREATE TABLE events (key TEXT UNIQUE, thread TEXT, text TEXT)")

    def insert() -> None:
        for start in range(0, count, 100):
            with database:
                database.executemany("INSERT INTO events VALUES (?, ?, ?)", rows[start:start + 100])
    return timed(insert)[0]


def restart_seconds(rig: Rig) -> float:
    def start() -> None:
        rig.daemon.launch()
        while not rig.daemon.is_ready():
            pass
    durations = []
    for _ in range(5):
        rig.daemon.stop()
        durations += timed(start)
    return median(durations)


def main() -> None:
    with scripted_rig() as (_, rig):
        def command(*arguments: str) -> list[float]:
            assert rig.daemon.json(*arguments), arguments
            return timed(lambda: rig.daemon.json(*arguments), times=20)

        rig.start()
        restart_empty = restart_seconds(rig)
        bare = bare_sqlite_seconds(rig.directory / "bare.db", SAMPLE)
        first = emit_seconds(rig, 0, SAMPLE)
        show("Durable intake through emit", f"{SAMPLE / first:,.0f}/s")
        show("Bare SQLite, 100 rows a commit",
             f"{SAMPLE / bare:,.0f}/s: emit is {bare / first:.2f}", "at least 0.2")
        emit_seconds(rig, SAMPLE, TRIGGERS - SAMPLE)
        last = emit_seconds(rig, TRIGGERS, SAMPLE)
        show("Cost per event with a million stored", f"{last / first:.2f} of an empty store's",
             "within 1.2")
        show("Restart to ready with a million stored",
             f"{restart_seconds(rig) * 1000:.0f} ms (empty: {restart_empty * 1000:.0f})",
             "under 1 s")
        for label, query in [("a common word", "login"), ("a rare word", "word49999"),
                             ("a common and a rare word", "login word40000"),
                             ("a two-character Chinese word", "登录")]:
            show(f"search, {label}", spread_ms(command("search", query)), "under 50 ms")
        for label, id in [("a trigger", "tg500000"), ("a thread", "th10000")]:
            show(f"read, {label}", spread_ms(command("show", id)), "under 50 ms")
        show("status", spread_ms(command("status")), "under 100 ms")


if __name__ == "__main__":
    main()
