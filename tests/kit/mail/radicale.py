"""Mona's calendar."""

import http.client
import sys
from base64 import b64encode
from datetime import datetime, timedelta, timezone

from kit.mail.service import PASSWORD, Service
from kit.waiting import PATIENCE


def event(uid: str, summary: str, start: datetime, *more: str, method: str = "") -> str:
    """A calendar with one event of an hour. `more` is further lines of it."""
    def stamp(time: datetime) -> str:
        return f"{time.astimezone(timezone.utc):%Y%m%dT%H%M%SZ}"

    return "\r\n".join([
        "BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//superagent//tests//EN",
        *([f"METHOD:{method}"] if method else []), "BEGIN:VEVENT", f"UID:{uid}",
        f"DTSTAMP:{stamp(datetime.now())}", f"DTSTART:{stamp(start)}",
        f"DTEND:{stamp(start + timedelta(hours=1))}", f"SUMMARY:{summary}", *more,
        "END:VEVENT", "END:VCALENDAR", ""])


class Radicale(Service):
    path = "/mona/work-5ecret/"

    def command(self) -> list[str]:
        (users := self.directory / "users").write_text(f"mona:{PASSWORD}\n")
        return [sys.executable, "-m", "radicale", "--config", "",
                "--server-hosts", f"127.0.0.1:{self.port}", "--auth-type", "htpasswd",
                "--auth-htpasswd-filename", str(users), "--auth-htpasswd-encryption", "plain",
                "--auth-delay", "0", "--rights-type", "owner_only",
                "--storage-filesystem-folder", str(self.directory / "collections")]

    def request(self, method: str, name: str = "", body: str = "") -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        login = b64encode(f"mona:{PASSWORD}".encode()).decode()
        connection.request(method, self.path + name, body.encode(),
                           {"Authorization": f"Basic {login}"})
        status = connection.getresponse().status
        connection.close()
        assert status < 300, f"Radicale answered {status} to {method} {name}."

    def put(self, uid: str, summary: str, start: datetime, *more: str) -> None:
        self.request("PUT", f"{uid}.ics", event(uid, summary, start, *more))
