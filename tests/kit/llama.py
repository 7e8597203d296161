"""llama.cpp's real server on loopback, with a real but tiny model."""

import fcntl
import os
import shutil
import subprocess
import sys
import unittest
import urllib.request
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Iterator, Self

from kit.daemon import ROOT
from kit.installing import from_conda_forge
from kit.messages import Request, Response
from kit.processes import serving
from kit.server import unused_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT_TOKENS = 8192
FILES = ROOT / "tests/slow/llama"


def _weights() -> Path:
    """Converted once, under .cache. Skips the test if they cannot be downloaded."""
    folder = ROOT / ".cache/smollm2"
    file = folder / "model.gguf"
    if file.exists():
        return file
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    python = folder / "venv/bin/python"
    if subprocess.call([python, "-m", "pip", "install", "-qr", FILES / "requirements.txt"]):
        raise unittest.SkipTest("pip could not install what converts the model")
    done = subprocess.run([python, FILES / "to_gguf.py", MODEL, file], text=True,
                          capture_output=True)
    if done.returncode == 3:
        raise unittest.SkipTest(f"{MODEL} could not be downloaded: {done.stderr[-200:]}")
    assert done.returncode == 0, done
    shutil.rmtree(folder / "venv")
    return file


class LlamaServer(ExitStack):
    def __init__(self, log_file: Path) -> None:
        super().__init__()
        port = unused_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log_file = log_file
        (ROOT / ".cache").mkdir(exist_ok=True)
        with (ROOT / ".cache/llama.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            program, weights = from_conda_forge("llama-server", "llama.cpp=*=cpu*"), _weights()
        self._command: list[str | Path] = [
            program, "--model", weights,
            "--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--parallel", "1",
            "--ctx-size", str(CONTEXT_TOKENS), "--flash-attn", "off", "--jinja",
            "--chat-template-file", FILES / "template.jinja"]

    def forward(self, request: Request, *_: object) -> Response:
        """Passes a request on unchanged, and its reply back as it comes."""
        connection = HTTPConnection(self.url.removeprefix("http://"))
        connection.request(request.method, request.target, request.body, dict(request.headers))
        reply = connection.getresponse()

        def pieces() -> Iterator[bytes]:
            with closing(connection):
                yield from iter(reply.read1, b"")
        return Response(reply.status, pieces(), {"Content-Type": reply.headers["Content-Type"]})

    def _is_ready(self) -> bool:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), opener.open(f"{self.url}/health"):
            return True
        return False

    def __enter__(self) -> Self:
        environment = {"PATH": os.defpath, "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
        self.enter_context(serving(self._command, environment, self.log_file, self._is_ready))
        return self
