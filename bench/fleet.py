"""What one daemon carries: 1,000 workers in simulated pods, with 5 to 15 s of model latency.

The daemon is the real one. kubectl is a script whose `exec` is a netcat, and one thread plays every
hand, which answers at once and runs nothing. `pods` measures what a real kubectl takes.

Usage: bench/run fleet [WORKERS]
"""

import asyncio
import os
import re
import resource
import socket
import struct
import sys
import threading
import time
from typing import Callable

from agents import request_work
from figures import cpu_seconds, peak_mib, pid_of, show, spread_ms
from kit.rig import Rig
from kit.server import unused_port
from stepper import Stepper

LATENCY_SECONDS = 10
MEASURED_SECONDS = 30
HELLO, SETUP, READY, RUN, _, ENDED, _, _, _, BEAT, DATA, CREDIT, _, CLOSE = range(14)
HEADER = struct.Struct("<BII")
KUBECTL = """#!/bin/sh
case "$*" in
  exec*) exec busybox nc 127.0.0.1 %d ;;
  *watch*)
    echo '{"object":{"status":{"containerStatuses":[{"name":"work","state":{"running":{}}}]}}}'
    exec sleep 600 ;;
  */api) echo '{"serverAddressByClientCIDRs": [{"serverAddress": "127.0.0.1:1"}]}' ;;
  create*) cat >/dev/null ;;
esac
"""


class Hand:
    """The link's own, or the one inside that runs the jobs."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._unread = b""
        self._inner: dict[int, Hand] = {}

    def send(self, kind: int, stream: int, payload: bytes = b"") -> None:
        self._write(HEADER.pack(kind, stream, len(payload)) + payload)

    def feed(self, data: bytes) -> None:
        self._unread += data
        while len(self._unread) >= HEADER.size:
            kind, stream, size = HEADER.unpack_from(self._unread)
            if len(self._unread) < HEADER.size + size:
                return
            payload = self._unread[HEADER.size:HEADER.size + size]
            self._unread = self._unread[HEADER.size + size:]
            self._receive(kind, stream, payload)

    def _receive(self, kind: int, stream: int, payload: bytes) -> None:
        if kind in (HELLO, BEAT):
            self.send(kind, 0, payload)
        elif kind == SETUP:
            self.send(READY, 0)
        elif kind == DATA and stream in self._inner:
            self.send(CREDIT, stream, struct.pack("<Q", len(payload)))
            self._inner[stream].feed(payload)
        elif kind == RUN and payload[16:].startswith(b"sandbox"):
            self._inner[stream + 2] = Hand(lambda data: self.send(DATA, stream + 2, data))
        elif kind == RUN:
            step = re.search(rb"step-\d+", payload)
            if step or b"tarball" in payload:
                self.send(DATA, stream, step[0] if step else b"0 0\n")
            if payload[16:].startswith(b"mirror"):
                self.send(CLOSE, stream + 2)
            self.send(ENDED, stream, bytes(24))


async def serve_hands(port: int) -> None:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        hand = Hand(writer.write)
        while data := await reader.read(1 << 16):
            hand.feed(data)
            # Else netcat's next small write would wait 40 ms for the acknowledgement.
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        writer.close()
    await (await asyncio.start_server(serve, "127.0.0.1", port, backlog=4096)).serve_forever()


def main(workers: int) -> None:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    port = unused_port()
    threading.Thread(target=lambda: asyncio.run(serve_hands(port)), daemon=True).start()
    with Stepper(10**6, LATENCY_SECONDS) as model, Rig(model) as rig:
        model.jitter = 0.5  # Else those that began together would step together for ever.
        kubectl = rig.directory / "kubectl"
        kubectl.write_text(KUBECTL % port)
        kubectl.chmod(0o755)
        rig.configure(workers={"runs_on": ["pods"]}, budget={"daily_tokens": 10**12},
                      github={"poll_seconds": 5}, machines={"pods": {
                          "kind": "kubernetes", "slots": workers, "hand_image": "none",
                          "kubectl": [str(kubectl)]}})
        rig.start()
        pid = pid_of(rig)
        request_work(rig, workers)
        rig.wait("every worker", lambda: len(model.sessions) == workers, 900)

        time.sleep(LATENCY_SECONDS * 1.5)
        seen = {key: len(each.gaps) for key, each in list(model.sessions.items())}
        cpu, own_cpu = cpu_seconds(pid), time.process_time()
        time.sleep(MEASURED_SECONDS)
        cpu, own_cpu = cpu_seconds(pid) - cpu, time.process_time() - own_cpu
        gaps = [gap for key, count in seen.items() for gap in model.sessions[key].gaps[count:]]
        status = rig.daemon.status()
        assert status["tickets"]["working"] == workers and not status["problems"], status
        show("Steps a second", f"{len(gaps) / MEASURED_SECONDS:.0f} of "
                               f"{workers / LATENCY_SECONDS:.0f}")
        show("A step's overhead", spread_ms(gaps))
        show("The daemon's CPU", f"{cpu / MEASURED_SECONDS:.2f} of a core, "
                                 f"{cpu / len(gaps) * 1000:.1f} ms a step")
        show("Its peak memory", f"{peak_mib(pid):.0f} MiB")
        show("Its open files", f"{len(os.listdir(f'/proc/{pid}/fd')):,}")
        show("The stand-ins' CPU", f"{own_cpu / MEASURED_SECONDS:.2f} of a core")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
