"""Signed webhook deliveries. As on GitHub, one that fails is not tried again."""

import hmac
import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from typing import Callable
from urllib.parse import urlsplit

from kit.github import shapes
from kit.github.state import Repository, User
from kit.messages import Json


@dataclass
class Delivery:
    event: str
    body: bytes
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    status: int | None = None  # None until it is answered.


class Webhook:
    def __init__(self, url: str, secret: str) -> None:
        self.url = url
        self.secret = secret
        self.deliveries: list[Delivery] = []
        self._sender = ThreadPoolExecutor(1)

    def deliver(self, delivery: Delivery) -> int | None:
        """Sends it now: a redelivery, or a payload of the test's own."""
        signature = hmac.new(self.secret.encode(), delivery.body, "sha256").hexdigest()
        address = urlsplit(self.url)
        with (closing(HTTPConnection(address.netloc, timeout=10)) as connection,
              suppress(OSError, HTTPException)):
            delivery.status = None
            connection.request("POST", address.path or "/", delivery.body, {
                "Content-Type": "application/json", "User-Agent": "GitHub-Hookshot/fake",
                "X-GitHub-Event": delivery.event, "X-GitHub-Delivery": delivery.guid,
                "X-Hub-Signature-256": f"sha256={signature}"})
            delivery.status = connection.getresponse().status
        return delivery.status

    def announce(self, event: str, repository: Repository, sender: User,
                 payload: Callable[[], Json]) -> None:
        body = {**payload(), "repository": shapes.repository(repository),
                "sender": shapes.user(repository.hub, sender)}
        self.deliveries.append(Delivery(event, json.dumps(body, ensure_ascii=False).encode()))
        self._sender.submit(self.deliver, self.deliveries[-1])

    def flush(self) -> None:
        """Waits until everything so far has been sent."""
        self._sender.submit(int).result()

    def close(self) -> None:
        self._sender.shutdown(cancel_futures=True)
