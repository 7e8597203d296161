"""What the fake chat services share, so that one story can be told in each."""

import threading
import time
import uuid
from dataclasses import dataclass, field
from email.utils import formatdate

from kit.chat.sockets import Link, Sockets
from kit.messages import Json, Request, Response
from kit.server import Server

PAGE_SIZE = 3  # A service may give fewer than were asked for.


@dataclass(eq=False)
class Said:
    id: str
    chat: str
    root: str  # Empty unless this is a reply.
    author: str
    text: str  # In the service's own markup; of a Feishu post, its words.
    at: float
    extra: Json = field(default_factory=dict)  # What else the service keeps of it.
    reactions: list[str] = field(default_factory=list)
    file: tuple[str, bytes] | None = None  # Name and content. In Feishu it replaces the text.


class FakeChat(Server):
    """The agent is in `team` and in `elsewhere`. Its config lists `team` and allows `maya`."""

    name: str
    agent: str
    maya: str
    stranger: str
    robot: str
    team: str
    elsewhere: str
    emphasis = ""  # What stands around italics in `Said.text`.
    POST: str  # Matches the call that posts a reply.
    HISTORY: str  # Matches the calls that read messages.

    def __init__(self) -> None:
        self.said: list[Said] = []
        self.unacknowledged: dict[str, Json] = {}  # Events, by the id of their latest delivery.
        self.is_revoked = False
        self.clock_offset = 0.0
        self.lock = threading.RLock()
        self.sockets = Sockets(self.greet, self.hear)
        super().__init__()

    def now(self) -> float:
        return time.time() + self.clock_offset

    def common_headers(self) -> dict[str, str]:
        return {"Date": formatdate(self.now(), usegmt=True)}

    def serve(self, request: Request) -> Response:
        with self.lock:
            return self.route(request)

    def say(self, author: str, text: str, chat: str = "", under: Said | None = None,
            file: tuple[str, bytes] | None = None) -> Said:
        """In `team` unless told otherwise. "@agent" becomes a real mention."""
        with self.lock:
            said = self.add(under.chat if under else chat or self.team,
                            (under.root or under.id) if under else "", author, text)
            said.file = file
            self.announce(said)
            return said

    def whisper(self, author: str, text: str) -> Said:
        return self.say(author, text, self.direct_chat(author))

    def add(self, chat: str, root: str, author: str, text: str) -> Said:
        at = max(self.now(), self.said[-1].at + 0.002 if self.said else 0)
        self.said.append(Said(self.new_id(at), chat, root, author, text, at))
        return self.said[-1]

    def answers(self, to: Said) -> list[str]:
        """What the agent has said in that thread, or anywhere in that direct chat."""
        root = "" if self.is_direct(to.chat) else to.root or to.id
        return [each.text for each in list(self.said)
                if (each.author, each.chat, each.root) == (self.agent, to.chat, root)]

    def send_event(self, event: Json, retry: int = 0) -> None:
        """With no connection it is lost, but for `resend`."""
        with self.lock:
            delivery = str(uuid.uuid4())
            self.unacknowledged[delivery] = event
            if link := self.sockets.newest():
                self.deliver(link, delivery, event, retry)

    def resend(self) -> None:
        """Sends again what has not been acknowledged, as the service does after a while."""
        with self.lock:
            events, self.unacknowledged = self.unacknowledged, {}
            for event in events.values():
                self.send_event(event, retry=1)

    def close(self) -> None:
        self.sockets.close()
        super().close()

    def config(self) -> Json:
        """The daemon's section for this service."""
        raise NotImplementedError

    def environment(self) -> dict[str, str]:
        raise NotImplementedError

    def direct_chat(self, person: str) -> str:
        raise NotImplementedError

    def is_direct(self, chat: str) -> bool:
        return chat in map(self.direct_chat, (self.maya, self.stranger))

    def throttle(self, match: str, seconds: int) -> None:
        """Refuses the next such call for its rate."""
        raise NotImplementedError

    def new_id(self, at: float) -> str:
        raise NotImplementedError

    def announce(self, said: Said) -> None:
        raise NotImplementedError

    def route(self, request: Request) -> Response:
        raise NotImplementedError

    def greet(self, link: Link) -> None:
        pass

    def deliver(self, link: Link, delivery: str, event: Json, retry: int) -> None:
        raise NotImplementedError

    def hear(self, link: Link, message: bytes) -> None:
        raise NotImplementedError


def page_of(items: list[Json], token: str) -> tuple[list[Json], str]:
    """The page at `token`, and the next one's token."""
    end = int(token or 0) + PAGE_SIZE
    return items[end - PAGE_SIZE:end], str(end) if end < len(items) else ""
