"""Durable intake, through `emit` and through webhooks.

The texts are seeded: words with a Zipf distribution, and one line in five in Chinese. `emit` is
timed whole, with the start of its process, and takes turns with bare SQLite. After the webhooks the
daemon is killed, and what it answered must all be in the store.
"""

import hmac
import itertools
import json
import random
import selectors
import socket
import sqlite3
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Iterator
from urllib.parse import urlsplit

from figures import cpu_seconds, judge, pid_of, scripted_rig, show, timed
from goals import Goal
from kit.daemon import PROGRAM
from kit.github import Comment, Issue, shapes
from kit.messages import Json
from kit.rig import Rig

SAMPLE = 50_000
ROUNDS = 3
WEBHOOKS = 10_000
ISSUES = 500
CONNECTIONS = 32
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


def measure_emit() -> None:
    ours, bare, cpu = [], [], []
    for _round in range(ROUNDS):
        with scripted_rig() as (_, rig):
            rig.start()
            bare.append(bare_sqlite_seconds(rig.directory / "bare.db", SAMPLE))
            before = cpu_seconds(pid_of(rig))
            ours.append(emit_seconds(rig, 0, SAMPLE))
            cpu.append(cpu_seconds(pid_of(rig)) - before)
            assert rig.daemon.status()["triggers"]["total"] == SAMPLE
    show("Bare SQLite, 100 rows a commit", f"{SAMPLE / median(bare):,.0f}/s")
    share = median(bare) / median(ours)
    judge(Goal.INTAKE, "Durable, indexed intake through emit",
          f"{SAMPLE / median(ours):,.0f}/s, {share:.2f} of bare SQLite", "at least 0.2",
          share >= 0.2)
    show("The daemon's CPU for each trigger", f"{median(cpu) / SAMPLE * 1e6:.1f} µs")


def comment_events(rig: Rig, secret: str) -> Iterator[bytes]:
    """Signed requests, for comments on old issues that no poll will find."""
    hub, maya = rig.github.hub, rig.maya.user
    now = hub.now()
    texts = (each["text"] for each in triggers(0, ISSUES + WEBHOOKS * 4))
    issues = [shapes.issue(Issue(repository=rig.repository, number=n, title=f"Part {n}", user=maya,
                                 body=next(texts) * 10, created=now - 86_400, updated=now))
              for n in range(1, ISSUES + 1)]
    common = {"action": "created", "repository": shapes.repository(rig.repository),
              "organization": shapes.user(hub, rig.repository.owner),
              "sender": shapes.user(hub, maya)}
    for n in range(WEBHOOKS):
        issue = Issue(repository=rig.repository, number=n % ISSUES + 1, title="", user=maya,
                      body="", created=now, updated=now)
        comment = Comment(issue=issue, user=maya, body="\n".join(itertools.islice(texts, 4)),
                          created=now, updated=now)
        body = json.dumps({**common, "issue": issues[n % ISSUES],
                           "comment": shapes.comment(comment)}, separators=(",", ":")).encode()
        signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
        yield ("POST /github HTTP/1.1\r\nHost: localhost\r\nUser-Agent: GitHub-Hookshot/fake\r\n"
               f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
               f"X-GitHub-Event: issue_comment\r\nX-GitHub-Delivery: {uuid.uuid4()}\r\n"
               f"X-Hub-Signature-256: sha256={signature}\r\n\r\n").encode() + body


def deliver(port: int, requests: list[bytes]) -> None:
    """Each connection sends its next request once the last is answered."""
    waiting = iter(requests)
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for request in itertools.islice(waiting, CONNECTIONS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, connection)
            connection.sendall(request)
        while selector.get_map():
            for key, _ in selector.select():
                answer = key.data.recv(4096)
                assert answer.startswith(b"HTTP/1.1 200") and answer.endswith(b"Taken.\n"), answer
                if request := next(waiting, b""):
                    key.data.sendall(request)
                else:
                    selector.unregister(key.data)


def measure_webhooks() -> None:
    with scripted_rig() as (_, rig):
        url, secret = rig.listen_for_webhooks()
        rig.start()
        requests = list(comment_events(rig, secret))
        before = cpu_seconds(pid_of(rig))
        [seconds] = timed(lambda: deliver(urlsplit(url).port or 0, requests))
        cpu = cpu_seconds(pid_of(rig)) - before
        rig.daemon.kill()
        # The first comment on an old issue also brings a note of that issue's text.
        assert rig.daemon.status()["triggers"]["total"] == WEBHOOKS + ISSUES
    judge(Goal.INTAKE, f"Signed webhooks of {median(map(len, requests)) / 1000:.0f} KB, "
          f"on {CONNECTIONS} connections, all stored", f"{WEBHOOKS / seconds:,.0f}/s",
          "at least 2,000", WEBHOOKS / seconds >= 2000)
    show("The daemon's CPU for each webhook", f"{cpu / WEBHOOKS * 1e6:.0f} µs")


if __name__ == "__main__":
    measure_emit()
    measure_webhooks()
