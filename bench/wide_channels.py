"""Chat, mail and calendars: the time to a first sign of life, and large backlogs.

Slack and Feishu are the kit's fakes. Mail is Dovecot, polled five times a second so that the
interval hides nothing. A backlog arrives while the daemon is stopped, and ends in one request.

Usage: bench/run wide_channels [SCALE...]
"""

import os
import sys
import time
from datetime import datetime, timedelta, timezone
from typing import Callable

from figures import Meter, scripted_rig, show, spread_ms, timed
from kit.chat import FakeChat, FakeFeishu, FakeSlack, fake
from kit.mail.dovecot import ADDRESS, Dovecot
from kit.mail.radicale import event
from kit.mail.service import PASSWORD
from kit.mail.smtp import Smtp
from kit.mail.story import MONA, SERVER, letter
from kit.messages import Json, Request, Response
from kit.model import ignore, router
from kit.rig import Rig
from kit.server import Server

SAMPLES = 5
POLL_SECONDS = 0.2


def answer(trigger: Json) -> Json:
    return ignore(trigger) | ({"reply": "Heard."} if trigger["standing"] == "explicit" else {})


def watch(rig: Rig, condition: Callable[[], object]) -> None:
    """Looks more often than Rig.wait does."""
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, rig.diagnosis()
        rig.check_fakes()
        time.sleep(0.002)


def time_backlog(rig: Rig, label: str, count: int, answered: Callable[[], object]) -> None:
    before = rig.daemon.status()["triggers"]["total"]
    rig.daemon.launch()
    meter = Meter(rig)
    watch(rig, answered)
    show(f"{label}: the request behind a backlog of {count:,}", meter.reading())
    rig.wait("the whole backlog", lambda: rig.daemon.is_idle()
             and rig.daemon.status()["triggers"]["total"] > before + count)


def measure_chat(chat: FakeChat, scales: list[int]) -> None:
    with scripted_rig() as (model, rig):
        model.router = router(answer)
        rig.join(chat)
        rig.start()
        delays = []
        for _ in range(SAMPLES):
            time.sleep(1)
            began = time.monotonic()
            said = chat.say(chat.maya, "@agent are you there?")
            watch(rig, lambda: said.reactions)
            delays.append(time.monotonic() - began)
        show(f"{chat.name}: mention to reaction", spread_ms(delays))
        for count in (100 * scale for scale in scales):
            rig.wait("the daemon to be idle", rig.daemon.is_idle)
            rig.daemon.stop()
            for n in range(count):
                chat.say(chat.maya, f"Build {n} of the export job looks slow to me.")
            said = chat.say(chat.maya, "@agent are you back?")
            chat.unacknowledged.clear()
            time_backlog(rig, chat.name, count, lambda: chat.answers(said))


def configure_mail(rig: Rig, imap: Dovecot, smtp: Smtp) -> None:
    rig.daemon.environment["MAIL_PASSWORD"] = PASSWORD
    rig.configure(mail={"address": ADDRESS, "imap_url": f"imap://127.0.0.1:{imap.port}",
                        "smtp_url": f"smtp://127.0.0.1:{smtp.port}", "authserv_id": SERVER,
                        "allow": [MONA], "poll_seconds": POLL_SECONDS})


def measure_mail(imap: Dovecot, smtp: Smtp, scales: list[int]) -> None:
    with scripted_rig() as (model, rig):
        def ask(attached_bytes: int = 0) -> Callable[[], bool]:
            message = letter("Are you there?")
            if attached_bytes:
                message.add_attachment(os.urandom(attached_bytes), "application", "zip",
                                       filename="dump.zip")
            sent = len(smtp.accepted)
            imap.deliver(message.as_bytes())
            return lambda: len(smtp.accepted) > sent

        model.router = router(answer)
        configure_mail(rig, imap, smtp)
        rig.start()
        show("mail: delivery to reply", spread_ms(timed(lambda: watch(rig, ask()), SAMPLES)))
        for scale in scales:
            answered = ask(1_500_000 * scale)
            meter = Meter(rig)
            watch(rig, answered)
            show(f"mail: the same with {1.5 * scale:g} MB attached", meter.reading())
            rig.wait("the daemon to be idle", rig.daemon.is_idle)
            rig.daemon.stop()
            imap.deliver_all(letter("Our news. " * 500, f"list{n}@example.org").as_bytes()
                             for n in range(100 * scale))
            time_backlog(rig, "mail", 100 * scale, ask())


class Feed(Server):
    """A calendar's private address. One event in twenty has come weekly for up to three years."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.events: list[str] = []
        for n in range(count):
            self.add(f"Meeting {n}", timedelta(days=60 - 1100 * n / count),
                     *(["RRULE:FREQ=WEEKLY"] if n % 20 == 0 else []))

    def add(self, summary: str, ahead: timedelta, *more: str) -> None:
        text = event(f"event-{len(self.events)}", summary, datetime.now(timezone.utc) + ahead,
                     "DESCRIPTION:" + "Agenda. " * 8, *more)
        self.events.append(text[text.index("BEGIN:VEVENT"):text.index("END:VCALENDAR")])

    def serve(self, request: Request) -> Response:
        return Response(200, f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{''.join(self.events)}"
                             "END:VCALENDAR\r\n".encode())


def measure_calendar(imap: Dovecot, smtp: Smtp, count: int) -> None:
    with Feed(count) as feed, scripted_rig() as (model, rig):
        configure_mail(rig, imap, smtp)
        rig.daemon.environment["CALENDAR_URL"] = f"{feed.url}/mona.ics"
        rig.configure(calendar={"owner": f"mail:{MONA}", "url_env": "CALENDAR_URL",
                                "poll_seconds": 2})
        rig.start()
        feed.add("Budget review", timedelta(days=3), "ORGANIZER:mailto:omar@example.com")
        polls = len(feed.log)
        watch(rig, lambda: len(feed.log) > polls)
        meter = Meter(rig)
        watch(rig, lambda: any(b"Budget review" in each.body for each in model.log))
        show(f"calendar: a poll of {count:,} events to the Router's request", meter.reading())


def main(scales: list[int]) -> None:
    fake.PAGE_SIZE = 50  # The most that Feishu gives.
    measure_chat(FakeSlack(), scales)
    measure_chat(FakeFeishu(), scales)
    with Dovecot() as imap, Smtp() as smtp:
        measure_mail(imap, smtp, scales)
        for scale in scales:
            measure_calendar(imap, smtp, 1000 * scale)


if __name__ == "__main__":
    main([int(scale) for scale in sys.argv[1:]] or [1, 10])
