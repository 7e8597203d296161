"""The HTTP/1.1 server under each fake: on loopback, with a request log and faults."""

import socket
import threading
import traceback
from contextlib import suppress
from http.client import responses
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self

from kit.faults import Faults, Match, matches
from kit.messages import HangUp, Request, Response, json_response


class Server:
    """Listens once constructed. A subclass supplies `serve`, which runs on many threads."""

    def __init__(self) -> None:
        self.log: list[Request] = []
        self.faults = Faults()
        self.errors: list[str] = []  # Bugs in the fake or in a test's script.
        self.closed = threading.Event()
        self._listener = _Listener(self)
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}"
        threading.Thread(target=self._listener.serve_forever, args=(0.1,), daemon=True).start()

    def serve(self, request: Request) -> Response:
        raise NotImplementedError

    def common_headers(self) -> dict[str, str]:
        return {}

    def requests(self, match: Match = "") -> list[Request]:
        return [request for request in list(self.log) if matches(match, request)]

    def answer(self, request: Request) -> Response:
        self.log.append(request)
        try:
            response = self.faults.apply(request, self.serve)
        except HangUp:
            raise
        except Exception:
            self.errors.append(f"{request}\n{traceback.format_exc()}")
            response = json_response({"message": "The fake server failed."}, 500)
        response.headers = self.common_headers() | response.headers
        request.response = response
        return response

    def close(self) -> None:
        self.closed.set()
        self.faults.discard_holds()
        self._listener.shutdown()
        self._listener.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def unused_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def unused_address() -> str:
    """A loopback "address:port" for a listener of the daemon's."""
    return f"127.0.0.1:{unused_port()}"


class _Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, owner: Server) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.owner = owner


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def handle(self) -> None:
        with suppress(ConnectionError, HangUp):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _exchange(self) -> None:
        request = Request(self.command, self.path, self.headers, self._read_body())
        self._send(self.server.owner.answer(request))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _exchange

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self._read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self._read_line().split(b";")[0], 16):
            chunks.append(self._read(size))
            self._read_line()
        while self._read_line():
            pass
        return b"".join(chunks)

    def _read(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise HangUp
        return data

    def _read_line(self) -> bytes:
        line = self.rfile.readline()
        if not line.endswith(b"\n"):
            raise HangUp
        return line.strip()

    def _send(self, response: Response) -> None:
        lines = [f"HTTP/1.1 {response.status} {responses.get(response.status, 'Unknown')}"]
        lines += [f"{name}: {value}" for name, value in response.headers.items()]
        if not isinstance(response.body, bytes):
            lines.append("Transfer-Encoding: chunked")
        elif response.status not in (204, 304):
            lines.append(f"Content-Length: {len(response.body)}")
        head = "\r\n".join([*lines, "", ""]).encode()

        if isinstance(response.body, bytes):
            self.wfile.write(head + response.body)
            return
        self.wfile.write(head)
        for chunk in response.body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")
