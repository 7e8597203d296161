"""The scripted model."""

import time

from kit.messages import Response
from kit.model.conversation import Conversation
from kit.model.endpoint import ChatEndpoint, event_stream
from kit.model.reply import Script, events, say
from kit.model.router import router
from kit.model.worker import report, steps


class ScriptedModel(ChatEndpoint):
    def __init__(self) -> None:
        super().__init__()
        self.router: Script = router()
        self.worker: Script = steps(report("ready", "There was nothing to do."))
        self.other: Script = lambda _: say("A scripted summary.")
        self.latency_seconds = 0.0

    def respond(self, conversation: Conversation) -> Response:
        if self.latency_seconds:
            time.sleep(self.latency_seconds)
        script = {"router": self.router, "worker": self.worker}.get(conversation.role, self.other)
        return event_stream(events(conversation, script(conversation), self.reasoning))
