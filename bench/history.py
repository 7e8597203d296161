"""A seeded month of made-up tickets, written straight into a stopped daemon's store.

The daemon leaves them as they are: the working ones fill its default slots and have nothing due,
and their repositories are not in its config.
"""

import json
import random
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

MONTH_MS = 30 * 86_400_000
SLOTS = 8
REPOSITORIES = ["acme/gadgets", "acme/website", "acme/billing"]
PEOPLE = ["maya", "mona", "noor", "theo"]
VERBS = ["fix", "speed-up", "document", "test", "simplify"]
TOPICS = ["page-ranges", "login-timeout", "csv-export", "date-parser", "retry-logic", "dark-mode"]
JOBS = [("make test", 1, "FAIL: test_ranges"), ("make test", 0, "OK"),
        ("git commit -qam Fix", 0, "")]
# State, reason and detail.
WORKING = ("working", "none", "")
OPEN = [("queued", "none", ""), *[("waiting", "review", "")] * 3,
        ("waiting", "blocked", "Should an open range such as 3- run to the last page?"),
        ("waiting", "paused", "paused by the operator")]
ENDED = [*[("done", "none", "")] * 8, ("stopped", "none", "stopped by the operator"),
         ("failed", "none", "The tests need a database that the sandbox lacks.")]


class _Writer:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.chance = random.Random(1)

    def insert(self, table: str, **row: object) -> int:
        marks = ", ".join("?" * len(row))
        return self.database.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})",
                                     list(row.values())).lastrowid or 0

    def add_ticket(self, number: int, at: int, standing: tuple[str, str, str]) -> None:
        pick = self.chance.choice
        state, reason, detail = standing
        repository, person = pick(REPOSITORIES), pick(PEOPLE)
        name = f"{pick(VERBS)}-{pick(TOPICS)}"
        request = f"Please {name.replace('-', ' ')}."
        url = f"https://github.example/{repository}"
        thread = self.insert("threads", source="github", key=f"{repository}#{number}",
                             audience="team", repository=repository, url=f"{url}/issues/{number}")
        trigger = self.insert(
            "triggers", thread=thread, source="github", key=f"request-{number}", kind="comment",
            sender=person, role="allowed", url=f"{url}/issues/{number}", at=at, received_at=at,
            standing="explicit", fate="accepted", reason="asked for by name", ticket=number,
            text=f"@agent {request}")
        session = self.insert("sessions", role="worker", audience="team", ticket=number,
                              state="idle")
        acknowledgement = self.insert("posts", thread=thread, ticket=number, text="On it.",
                                      at=at + self.chance.randint(1500, 6000))
        end = at + self.chance.randint(60_000, 900_000)
        self.insert("tickets", id=number, name=name, repository=repository, audience="team",
                    origin=trigger, thread=thread, requester=person, session=session, state=state,
                    reason=reason, detail=detail, priority="asked", launched=state != "queued",
                    branch=f"agent/{name}", acknowledgement=acknowledgement, tidied=2,
                    progress="Reproduced it; the fix is under test.", created_at=at,
                    updated_at=end, mandate=request)
        self.insert("subscriptions", ticket=number, thread=thread, active=1)
        self.add_steps(number, session, at + 7000)
        self.add_spend(number, at, repository, person)
        if state == "done" or reason == "review":
            merged = state == "done" and self.chance.random() < 0.85
            self.insert("pulls", ticket=number, repository=repository, number=number, thread=thread,
                        url=f"{url}/pull/{number}", open=state != "done", merged=merged,
                        head="1" * 40, green="1" * 40, touched=self.chance.random() < 0.2,
                        review_rounds=self.chance.randint(1, 3),
                        reverted=merged and self.chance.random() < 0.03,
                        closed_at=end + self.chance.randint(0, MONTH_MS // 30))
            self.insert("reports", ticket=number, thread=thread, status="ready", relayed=1, at=end,
                        text=f"Done; the tests pass: {url}/pull/{number}")

    def add_steps(self, ticket: int, session: int, at: int) -> None:
        for step, (command, code, output) in enumerate(JOBS):
            at += 5000
            self.insert("jobs", ticket=ticket, session=session, running=0, exit_code=code,
                        started_at=at, ended_at=at + 1200, command=command, output=output)
            call = {"id": f"call-{step}", "name": "start",
                    "arguments": json.dumps({"command": command})}
            self.insert("messages", session=session, at=at, speaker="assistant",
                        calls=json.dumps([call]))
            self.insert("messages", session=session, at=at, speaker="tool", call_id=call["id"],
                        text=f"{json.dumps({'type': 'job', 'exit_code': code})}\n{output}")

    def add_spend(self, ticket: int, at: int, repository: str, requester: str) -> None:
        requests = self.chance.randint(5, 60)
        self.insert("spend", day=f"{datetime.fromtimestamp(at / 1000, timezone.utc):%F}",
                    ticket=ticket, repository=repository, requester=requester, requests=requests,
                    input_tokens=requests * 3000, cached_tokens=requests * 2500,
                    output_tokens=requests * 200, usd=requests * 0.004,
                    model=self.chance.choice(["quick", "strong"]),
                    model_ms=requests * self.chance.randint(2000, 9000))

    def add_candidates(self, at: int) -> None:
        thread = self.insert("threads", source="emit", key="alerts", audience="team")
        for topic in TOPICS:
            self.insert("triggers", thread=thread, source="emit", key=topic, kind="message",
                        sender="pager", role="system", at=at, received_at=at, standing="inferred",
                        fate="observed", decision="accept", name=f"fix-{topic}",
                        reason="a small fault with a clear cause", text=f"{topic} fails again",
                        mandate=f"Reproduce the fault in {topic}, and fix it.")


def fill_with_tickets(file: Path, count: int) -> None:
    """The store must have none yet. The newest tenth are open."""
    start = int(time.time() * 1000) - MONTH_MS - 1_000_000
    with closing(sqlite3.connect(file)) as database, database:
        writer = _Writer(database)
        for number in range(1, count + 1):
            choices = ([WORKING] if number > count - SLOTS
                       else OPEN if number > count * 0.9 else ENDED)
            writer.add_ticket(number, start + MONTH_MS * number // count,
                              writer.chance.choice(choices))
        writer.add_candidates(start + MONTH_MS)
