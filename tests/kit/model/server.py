"""The scripted model."""

import time

from kit.messages import Response
from kit.model.conversation import Conversation
from kit.model.endpoint import ChatEndpoint, event_stream
from kit.model.reply import Reply, Script, call, events, say
from kit.model.router import router
from kit.model.worker import report, steps


def _search_and_repeat(conversation: Conversation) -> Reply:
    found = conversation.results("search")
    return say(found[-1]) if found else call("search", query="test word")


class ScriptedModel(ChatEndpoint):
    def __init__(self) -> None:
        super().__init__()
        self.router: Script = router()
        self.worker: Script = steps(report("ready", "There was nothing to do."))
        self.reviewer: Script = lambda _: call("findings", findings=[])
        self.setup: Script = steps(call("give_up", reason="It has no script."))
        self.other: Script = lambda _: say("A scripted summary.")
        self.doctor: Script = _search_and_repeat
        self.latency_seconds = 0.0

    def reply_to(self, conversation: Conversation) -> Reply:
        if self.latency_seconds:
            time.sleep(self.latency_seconds)
        script: Script = getattr(self, conversation.role)
        return script(conversation)

    def respond(self, conversation: Conversation) -> Response:
        return event_stream(events(conversation, self.reply_to(conversation), self.reasoning))
