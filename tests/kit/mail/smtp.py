"""The server through which the agent sends: aiosmtpd, with a login and faults."""

import asyncio
import logging
import ssl
import threading
from email import message_from_bytes, policy
from email.message import Message
from typing import Any, Self

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult, Envelope, Session

from kit.mail.dovecot import ADDRESS
from kit.mail.service import PASSWORD
from kit.server import unused_port
from kit.waiting import PATIENCE

logging.getLogger("mail.log").setLevel(logging.CRITICAL)


class Smtp:
    """A fault is for "RCPT", before the message, or "DATA", after it, and happens once."""

    def __init__(self) -> None:
        self.port = unused_port()
        self.accepted: list[Message] = []
        self.recipients: list[str] = []
        self.tls: ssl.SSLContext | None = None  # Offered from the next start.
        self.faults: dict[str, str] = {}  # An answer, "hold" or "hang up".
        self.holding = threading.Event()

    async def _fault(self, server: SMTP, step: str) -> str:
        fault = self.faults.pop(step, "250 OK")
        if fault == "hang up" and server.transport:
            server.transport.close()
        if fault == "hold":
            self.holding.set()
            await asyncio.Event().wait()
        return fault

    async def handle_RCPT(self, server: SMTP, _: Session, envelope: Envelope, address: str,
                          options: list[str]) -> str:
        envelope.rcpt_tos.append(address)
        return await self._fault(server, "RCPT")

    async def handle_DATA(self, server: SMTP, _: Session, envelope: Envelope) -> str:
        if not self.faults.get("DATA", "").startswith(("4", "5")):
            self.recipients += envelope.rcpt_tos
            self.accepted.append(
                message_from_bytes(envelope.original_content or b"", policy=policy.default))
        return await self._fault(server, "DATA")

    def start(self) -> None:
        def check(*arguments: Any) -> AuthResult:
            right = tuple(arguments[-1]) == (ADDRESS.encode(), PASSWORD.encode())
            return AuthResult(success=right, handled=False)

        self._controller = Controller(
            self, "127.0.0.1", self.port, ready_timeout=PATIENCE, server_hostname="localhost",
            authenticator=check, auth_require_tls=bool(self.tls), tls_context=self.tls)
        self._controller.start()  # type: ignore[no-untyped-call]

    def stop(self) -> None:
        if not self._controller.loop.is_closed():
            self._controller.stop()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
