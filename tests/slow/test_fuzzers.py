"""Runs each libFuzzer target for a short while, starting from well-formed inputs."""

import json
import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from kit.daemon import PROGRAM

SECONDS = os.environ.get("SUPERAGENT_FUZZ_SECONDS", "20")
WHEN = "2027-01-02T08:00:00Z"


def stream(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"


def item(**more):
    return {"id": 5, "number": 3, "title": "Pages", "created_at": WHEN, "updated_at": WHEN,
            "body": "> quoted\n\n@agent fix `this`\n<!-- hidden -->", "state": "open",
            "user": {"login": "maya", "type": "User"}, "author_association": "OWNER",
            "html_url": "http://localhost/acme/widgets/issues/3",
            "issue_url": "http://localhost/repos/acme/widgets/issues/3", **more}


def frame(kind, payload):
    return struct.pack("<BII", kind, 3, len(payload)) + payload


class Fuzzers(unittest.TestCase):
    def fuzz(self, name, *seeds):
        program = PROGRAM.parent / "tests/fuzz" / f"fuzz_{name}"
        self.assertTrue(program.exists(), f"Build the target `fuzzers` to get {program}.")
        corpus = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for number, seed in enumerate(seeds):
            text = json.dumps(seed) if isinstance(seed, dict) else seed
            (corpus / str(number)).write_bytes(text.encode() if isinstance(text, str) else text)
        done = subprocess.run([program, f"-max_total_time={SECONDS}", "-timeout=60",
                               f"-artifact_prefix={program}-", corpus],
                              capture_output=True, text=True, errors="replace")
        self.assertEqual(done.returncode, 0, done.stderr[-4000:])
        print(f"fuzz_{name}:", re.search(r"#\d+\s+DONE\s+cov: \d+", done.stderr)[0], flush=True)

    def test_model_streams(self):
        call = {"index": 0, "id": "a", "function": {"name": "start", "arguments": "{}"}}
        function = {"type": "function_call", "call_id": "a", "name": "start", "arguments": "{}"}
        usage = {"input_tokens": 9, "output_tokens": 2, "cache_read_input_tokens": 1}
        self.fuzz(
            "model_stream",
            stream({"choices": [{"delta": {"content": "Hi", "reasoning_content": "Hm"}}]},
                   {"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}],
                    "usage": {"prompt_tokens": 9, "completion_tokens": 2}}),
            stream({"type": "response.output_item.done", "output_index": 0, "item": function},
                   {"type": "response.completed", "response": {
                       "status": "completed", "output": [function], "usage": usage}}),
            stream({"type": "message_start", "message": {"usage": usage}},
                   {"type": "content_block_start", "index": 0,
                    "content_block": {"type": "tool_use", "id": "a", "name": "start"}},
                   {"type": "content_block_delta", "index": 0,
                    "delta": {"type": "input_json_delta", "partial_json": "{}"}},
                   {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
                   {"type": "message_stop"}),
            {"choices": [{"message": {"content": "Hi"}, "finish_reason": "length"}]},
            {"error": {"message": "Too long.", "code": "context_length_exceeded"}})

    def test_the_hands_protocol(self):
        self.fuzz("hand_protocol",
                  frame(7, b"\x1b[31mred\x1b[0m\r50%\r\n") + frame(5, struct.pack("<QQ", 1, 0)),
                  struct.pack("<QQ2sQQ", 1, 2, b"sh", 0, 0))

    def test_tool_arguments(self):
        self.fuzz("tool_arguments",
                  {"decisions": [{"trigger_id": "tg1", "kind": "accept", "name": "fix"}]},
                  {"status": "ready", "text": "Done.", "answers": [{"to": "a", "text": "Yes."}]},
                  {"command": "make", "timeout_seconds": 60, "path": "a", "offset": 1})

    def test_webhooks(self):
        sender = {"login": "maya"}
        self.fuzz("webhook",
                  {"action": "created", "issue": item(), "comment": item()},
                  {"action": "edited", "issue": item(), "changes": {"body": {"from": "Old."}}},
                  {"action": "assigned", "issue": item(), "assignee": {"login": "agent"},
                   "sender": sender},
                  {"action": "closed", "sender": sender,
                   "pull_request": item(state="closed", closed_at=WHEN, merged_at=WHEN)})
