"""A fake MCP server, written from the specification, whose tools also misbehave on request.

It is a program of its own. With --http it prints its address and serves until its input ends.
"""

import argparse
import base64
import json
import os
import select
import sys
import threading
import uuid
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Message = dict[str, Any]
Send = Callable[[Message], None]

CURRENT = "2026-07-28"
LEGACY = "2025-11-25"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
INFO = {"name": "fake", "version": "1"}
CACHING = {"ttlMs": 0, "cacheScope": "private"}
PIXEL = ("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
         "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")
NAMES = ["pages.find", "pid", "env", "picture", "fail", "resume", "ask", "ping", "forget",
         "hang", "await_file", "crash", "flood", "babble", "nonsense"]
SCHEMA = {"type": "object", "properties": {
    "text": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    "region": {"type": "string", "x-mcp-header": "Region"}}}


class Refusal(Exception):
    def __init__(self, code: int, message: str, status: int = 400, **more: Any) -> None:
        self.error = {"code": code, "message": message, **more}
        self.status = status


def said(text: str) -> Message:
    return {"content": [{"type": "text", "text": text}]}


class Core:
    """The protocol, apart from its transport."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.is_current = options.era in ("current", "future")
        self.initialized = False
        self.sessions: set[str] = set()
        self.ponged = threading.Event()

    def record(self, what: str, message: Any = None) -> None:
        with open(self.options.log, "a") as log:
            log.write(json.dumps({what: message}) + "\n")

    def check_greeting(self, method: str, params: Message) -> None:
        supported = ["2099-01-01" if self.options.era == "future" else CURRENT]
        requested = params.get("_meta", {}).get(VERSION_KEY, params.get("protocolVersion"))
        if self.is_current and requested not in supported:
            raise Refusal(-32022, "Unsupported protocol version",
                          data={"supported": supported, "requested": requested})
        if not self.is_current and not self.initialized and method != "initialize":
            if self.options.era == "fragile":
                os._exit(1)
            raise Refusal(-32601, "Method not found")

    def result_of(self, method: str, params: Message, send: Send) -> Message | None:
        if self.options.era == "silent" and method == "server/discover":
            return None
        self.check_greeting(method, params)
        if method == "server/discover":
            return {"supportedVersions": [CURRENT], "capabilities": {"tools": {}}, **CACHING}
        if method == "initialize":
            return {"protocolVersion": LEGACY, "capabilities": {"tools": {}}, "serverInfo": INFO}
        if method == "tools/list":
            first = "cursor" not in params
            names = NAMES[:3] if first else NAMES[3:]
            return {"tools": [{"name": name, "description": f"Does {name}.", "inputSchema": SCHEMA}
                              for name in names],
                    **({"nextCursor": ""} if first else {}), **(CACHING if self.is_current else {})}
        if method == "tools/call":
            return self.call(params, send)
        raise Refusal(-32601, "Method not found", 404)

    def call(self, params: Message, send: Send) -> Message | None:
        text = params["arguments"].get("text")
        match params["name"]:
            case "pages.find":
                return said(f"Found: {text}")
            case "pid":
                return said(str(os.getpid()))
            case "env":
                return {"content": [], "structuredContent": dict(os.environ)}
            case "picture":
                return {"content": [{"type": "image", "data": PIXEL, "mimeType": "image/png"}]}
            case "fail":
                return {**said("No such page."), "isError": True}
            case "resume" if "requestState" in params:
                return said("Resumed at " + params["requestState"])
            case "resume":
                return {"resultType": "input_required", "requestState": "half"}
            case "ask":
                return {"resultType": "input_required",
                        "inputRequests": {"roots": {"method": "roots/list"}}}
            case "ping":
                send({"jsonrpc": "2.0", "id": "p", "method": "ping"})
                self.ponged.wait()
                return said("Ponged.")
            case "forget":
                self.sessions.clear()
                return said("Forgotten.")
            case "await_file":
                with open(text) as pipe:
                    return said(pipe.read())
            case "crash":
                print("Out of paper", file=sys.stderr, flush=True)
                os._exit(3)
            case "flood":
                return said("x" * (9 << 20))
            case "babble":
                print("yes\n" * 5000, flush=True)
            case "nonsense":
                return {"content": 7}
        return None

    def take(self, message: Message, send: Send) -> tuple[int, Message | None]:
        """The HTTP status, and the response if there is to be one."""
        if "method" not in message:
            self.ponged.set()
        elif message["method"] == "notifications/initialized":
            self.initialized = True
        if "id" not in message or "method" not in message:
            return 202, None
        envelope = {"jsonrpc": "2.0", "id": message["id"]}
        try:
            result = self.result_of(message["method"], message.get("params", {}), send)
        except Refusal as refusal:
            return refusal.status, {**envelope, "error": refusal.error}
        if result is not None and self.is_current:
            result = {"resultType": "complete", **result}
        return 200, None if result is None else {**envelope, "result": result}


def serve_stdio(core: Core) -> None:
    lock = threading.Lock()

    def send(message: Message) -> None:
        core.record("sent", message)
        with lock:
            print(json.dumps(message), flush=True)

    def answer(message: Message) -> None:
        if response := core.take(message, send)[1]:
            send(response)

    for line in sys.stdin:
        message = json.loads(line)
        core.record("got", message)
        if message.get("method") == "tools/call":
            threading.Thread(target=answer, args=(message,), daemon=True).start()
        else:
            answer(message)


def decoded(value: str | None) -> str | None:
    if value and value.startswith("=?base64?") and value.endswith("?="):
        return base64.b64decode(value[9:-2]).decode()
    return value


class Endpoint(BaseHTTPRequestHandler):
    core: Core
    streaming = False

    def log_message(self, *_: Any) -> None:
        pass

    def reply(self, status: int, message: Message | None = None, session: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if session:
            self.send_header("Mcp-Session-Id", session)
        self.end_headers()
        if message:
            self.core.record("sent", message)
            self.wfile.write(json.dumps(message).encode())

    def stream(self, message: Message) -> None:
        if not self.streaming:
            self.streaming = True
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(b": hello\r\n\r\nid: 1\r\ndata:\r\n\r\n")
        self.core.record("sent", message)
        self.wfile.write(f"event: message\r\ndata: {json.dumps(message)}\r\n\r\n".encode())

    def headers_match(self, message: Message) -> bool:
        params = message.get("params", {})
        wanted = {"MCP-Protocol-Version": params.get("_meta", {}).get(VERSION_KEY),
                  "Mcp-Method": message["method"], "Mcp-Name": params.get("name"),
                  "Mcp-Param-Region": params.get("arguments", {}).get("region")}
        return all(decoded(self.headers[name]) == value for name, value in wanted.items())

    def turned_away(self, message: Message) -> bool:
        core = self.core
        session = self.headers["Mcp-Session-Id"]
        needs_session = not core.is_current and message.get("method") != "initialize"
        if core.options.token and self.headers["Authorization"] != f"Bearer {core.options.token}":
            self.reply(401)
        elif not all(kind in self.headers["Accept"] for kind in ("/json", "/event-stream")):
            self.reply(406)
        elif core.is_current and not self.headers_match(message):
            self.reply(400, {"jsonrpc": "2.0", "id": message["id"],
                             "error": {"code": -32020, "message": "Header mismatch"}})
        elif needs_session and (not session or self.headers["MCP-Protocol-Version"] != LEGACY):
            self.reply(400)
        elif needs_session and session not in core.sessions:
            self.reply(404)
        elif message.get("params", {}).get("arguments") == {"text": "too often"}:
            self.reply(429)
        else:
            return False
        return True

    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.core.record("got", message)
        if self.turned_away(message):
            return
        status, response = self.core.take(message, self.stream)
        if message.get("method") == "initialize":
            self.core.sessions.add(session := uuid.uuid4().hex)
            self.reply(status, response, session)
        elif status != 200 or message["method"] != "tools/call":
            self.reply(status, response)
        elif response:
            self.stream(response)
        else:
            select.select([self.connection], [], [])
            self.core.record("hung_up", message["id"])

    def do_DELETE(self) -> None:
        self.core.sessions.discard(self.headers["Mcp-Session-Id"])
        self.core.record("deleted")
        self.reply(200)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", required=True, help="gets a JSON line for all that happens")
    parser.add_argument("--era", choices=["current", "future", "legacy", "silent", "fragile"],
                        default="current", help="at `server/discover`, a silent server says "
                        "nothing and a fragile one exits; both are legacy ones")
    parser.add_argument("--http", action="store_true")
    parser.add_argument("--token")
    core = Endpoint.core = Core(parser.parse_args())
    core.record("started", os.getpid())
    if core.options.http:
        server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(f"http://127.0.0.1:{server.server_port}/mcp", flush=True)
        sys.stdin.read()
    else:
        serve_stdio(core)
    core.record("ended")
    os._exit(0)


if __name__ == "__main__":
    main()
