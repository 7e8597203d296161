"""A WebSocket server on loopback, whose connections a test can cut or silence."""

import secrets
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Callable
from urllib.parse import parse_qsl, urlsplit

from wsproto import ConnectionType, WSConnection, events
from wsproto.utilities import ProtocolError


class Link:
    def __init__(self, transport: socket.socket) -> None:
        self.is_silent = False  # Neither sends nor answers, like a connection that a router forgot.
        self.protocol = WSConnection(ConnectionType.SERVER)
        self.lock = threading.RLock()
        self._transport = transport

    def emit(self, event: events.Event) -> None:
        with self.lock, suppress(OSError, ProtocolError):
            if not self.is_silent:
                self._transport.sendall(self.protocol.send(event))

    def send(self, message: str | bytes) -> None:
        if isinstance(message, str):
            return self.emit(events.TextMessage(message))
        self.emit(events.BytesMessage(message))

    def cut(self) -> None:
        with suppress(OSError):
            self._transport.shutdown(socket.SHUT_RDWR)


class Sockets(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, greet: Callable[[Link], None], hear: Callable[[Link, bytes], None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.greet, self.hear = greet, hear
        self.links: list[Link] = []
        self.opened = 0
        self.tickets: set[str] = set()
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def offer(self, query: str) -> str:
        """An address that is good for one connection."""
        self.tickets.add(ticket := secrets.token_hex(8))
        return f"ws://127.0.0.1:{self.server_address[1]}/link/?ticket={ticket}&{query}"

    def newest(self) -> Link | None:
        return next(reversed(list(self.links)), None)

    def cut(self) -> None:
        for link in list(self.links):
            link.cut()

    def silence(self) -> None:
        for link in list(self.links):
            link.is_silent = True

    def close(self) -> None:
        self.cut()
        self.shutdown()
        self.server_close()


class _Handler(BaseRequestHandler):
    server: Sockets

    def handle(self) -> None:
        self.link, self.message = Link(self.request), b""
        with suppress(OSError):
            while data := self.request.recv(65536):
                with self.link.lock:
                    self.link.protocol.receive_data(data)
                    arrived = list(self.link.protocol.events())
                for event in [] if self.link.is_silent else arrived:
                    self._take(event)
        with suppress(ValueError):
            self.server.links.remove(self.link)

    def _take(self, event: events.Event) -> None:
        if isinstance(event, events.Request):
            self._admit(dict(parse_qsl(urlsplit(event.target).query)).get("ticket", ""))
        elif isinstance(event, (events.Ping, events.CloseConnection)):
            self.link.emit(event.response())
        elif isinstance(event, events.Message):
            self.message += event.data.encode() if isinstance(event.data, str) else event.data
            if event.message_finished:
                whole, self.message = self.message, b""
                self.server.hear(self.link, whole)

    def _admit(self, ticket: str) -> None:
        if ticket not in self.server.tickets:
            return self.link.emit(events.RejectConnection(401))
        self.server.tickets.remove(ticket)
        # Nothing may be sent between the handshake and the greeting.
        with self.link.lock:
            self.server.links.append(self.link)
            self.server.opened += 1
            self.link.emit(events.AcceptConnection())
            self.server.greet(self.link)
