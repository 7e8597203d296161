"""One request to a model, read as superagent's inputs and tool results."""

import json
import re
from functools import cached_property

from kit.messages import Json, Request
from kit.model.formats import messages_in, tools_in


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if "text" in part)


def _object_in(text: str) -> Json:
    try:
        value = json.loads(text) if text.startswith("{") else {}
    except ValueError:
        return {}
    return dict(value)


def job_in(result: str) -> Json:
    """The job that a call's result describes, with its output as `text`."""
    line, _, output = result.partition("\n")
    job = _object_in(line)
    return {**job, "text": output} if job.get("type") == "job" and "text" not in job else job


def _inputs_in(messages: list[Json]) -> list[Json]:
    lines = (line for message in messages if message["role"] == "user"
             for line in text_of(message).split("\n"))
    return [each for each in map(_object_in, lines) if "type" in each]


class Conversation:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.messages: list[Json] = messages_in(request)
        self.tools: list[Json] = tools_in(request)

    @property
    def role(self) -> str:
        """"router", "worker", "reviewer", "setup", "doctor", or "other" (as for a summary)."""
        if text_of(self.messages[0]).startswith("This is a connection test."):
            return "doctor"
        names = {tool["name"].removeprefix("superagent_") for tool in self.tools}
        if "findings" in names:
            return "reviewer"
        if "try_recipe" in names:
            return "setup"
        return "router" if "decide" in names else "worker" if "report" in names else "other"

    @property
    def text(self) -> str:
        """Everything that the model is shown but the tools' descriptions."""
        return "\n".join(map(text_of, self.messages))

    @cached_property
    def new_messages(self) -> list[Json]:
        """Those that came after the model last spoke."""
        spoken = [n for n, message in enumerate(self.messages) if message["role"] == "assistant"]
        return self.messages[spoken[-1] + 1:] if spoken else self.messages

    def inputs(self, type: str) -> list[Json]:
        return [each for each in self._inputs if each["type"] == type]

    def new_inputs(self, type: str) -> list[Json]:
        return [each for each in _inputs_in(self.new_messages) if each["type"] == type]

    @cached_property
    def _inputs(self) -> list[Json]:
        return _inputs_in(self.messages)

    @property
    def mandate(self) -> Json:
        return next(iter(self.inputs("mandate")), {})

    def results(self, tool: str | None = None) -> list[str]:
        """The results of all calls, or of one tool's, oldest first."""
        names: dict[str, str] = {}
        results = []
        for message in self.messages:
            for call in message.get("tool_calls") or []:
                names[call["id"]] = call["function"]["name"]
            if message["role"] == "tool" and tool in (None, names[message["tool_call_id"]]):
                results.append(text_of(message))
        return results

    @cached_property
    def _job_reports(self) -> list[Json]:
        found = []
        for message in self.messages:
            is_result = message["role"] == "tool"
            found += [job_in(text_of(message))] if is_result else _inputs_in([message])
        return [each for each in found if each.get("type") == "job"]

    @property
    def jobs(self) -> list[Json]:
        """The jobs that have ended, whether `start` returned them or they came as inputs."""
        return [job for job in self._job_reports if not job.get("running")]

    @property
    def has_running_job(self) -> bool:
        return any({job["id"]: job.get("running") for job in self._job_reports}.values())

    @property
    def pull_url(self) -> str | None:
        """The address in the result of the last `publish`."""
        address = re.search(r"https?://\S+/pulls?/\d+", "".join(self.results("publish")[-1:]))
        return address[0] if address else None


def router_requests(request: Request) -> bool:
    return Conversation(request).role == "router"


def worker_requests(request: Request) -> bool:
    return Conversation(request).role == "worker"
