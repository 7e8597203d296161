"""Making a fake server misbehave for chosen requests."""

import math
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Callable, Iterator

from kit.messages import HangUp, Request, Response, json_response
from kit.waiting import wait_for

Serve = Callable[[Request], Response]
# A regular expression to be found in "METHOD /path", or a predicate.
Match = str | Callable[[Request], bool]


def matches(match: Match, request: Request) -> bool:
    if isinstance(match, str):
        return re.search(match, f"{request.method} {request.path}") is not None
    return match(request)


@dataclass
class Fault:
    match: Match
    act: Callable[[Request, Serve], Response]
    times: float
    hits: int = 0

    def wait_until_hit(self, times: int = 1) -> None:
        wait_for(f"{times} request(s) matching {self.match}", lambda: self.hits >= times)

    def clear(self) -> None:
        self.times = 0


class Hold:
    """Keeps one request waiting, before or after it has taken effect."""

    def __init__(self, after: bool) -> None:
        self.reached = False
        self._after = after
        self._discarded = False
        self._ended = threading.Event()

    def release(self) -> None:
        self._ended.set()

    def discard(self) -> None:
        """Hangs up instead of going on."""
        self._discarded = True
        self._ended.set()

    def act(self, request: Request, serve: Serve) -> Response:
        response = serve(request) if self._after else None
        self.reached = True
        self._ended.wait()
        if self._discarded:
            raise HangUp
        return response or serve(request)


def _hang_up(request: Request, serve: Serve) -> Response:
    raise HangUp


class Faults:
    """The oldest fault that matches a request, and is not used up, applies to it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._faults: list[Fault] = []
        self._holds: list[Hold] = []

    def add(self, match: Match, act: Callable[[Request, Serve], Response],
            times: float = 1) -> Fault:
        fault = Fault(match, act, times)
        with self._lock:
            self._faults.append(fault)
        return fault

    def fail(self, match: Match, status: int = 502, times: float = 1, body: Any = None,
             headers: dict[str, str] | None = None) -> Fault:
        """Answers with `status`; the request has no effect."""
        content = body or {"message": "Server Error"}
        return self.add(match, lambda *_: json_response(content, status, headers), times)

    def drop_reply(self, match: Match, times: float = 1) -> Fault:
        """Lets the request take effect, then hangs up."""
        def act(request: Request, serve: Serve) -> Response:
            serve(request)
            raise HangUp
        return self.add(match, act, times)

    def hold(self, match: Match, after: bool = False) -> Hold:
        hold = Hold(after)
        self._holds.append(hold)
        self.add(match, hold.act)
        return hold

    @contextmanager
    def outage(self, status: int | None = None) -> Iterator[Fault]:
        """Answers every request with `status`, or hangs up on it."""
        fault = self.fail("", status, math.inf) if status else self.add("", _hang_up, math.inf)
        try:
            yield fault
        finally:
            fault.clear()

    def apply(self, request: Request, serve: Serve) -> Response:
        with self._lock:
            fault = next((fault for fault in self._faults
                          if fault.hits < fault.times and matches(fault.match, request)), None)
            if fault:
                fault.hits += 1
        return fault.act(request, serve) if fault else serve(request)

    def discard_holds(self) -> None:
        for hold in self._holds:
            hold.discard()
