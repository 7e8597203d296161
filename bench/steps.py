"""A worker's overhead per step, and how many requests extend the one before.

The gap runs from the scripted model's reply to the arrival of the next request. It holds two
durable commits, a sandboxed `echo` and building the request.
"""

import time

from figures import scripted_rig, show, spread_ms
from kit.messages import Response
from kit.model.conversation import Conversation
from kit.model.reply import Reply, call, say
from kit.model.worker import report

STEPS = 1020


def is_summary_request(conversation: Conversation) -> bool:
    return any("Write the summary" in each["text"] for each in conversation.new_inputs("notice"))


def main() -> None:
    gaps: list[float] = []
    replied: list[float] = []
    previous: list[Conversation] = []
    extended = compared = 0

    def worker(conversation: Conversation) -> Reply:
        nonlocal extended, compared
        if previous:
            before = previous.pop()
            compared += 1
            extended += (conversation.messages[:len(before.messages)] == before.messages
                         and conversation.tools == before.tools)
        if is_summary_request(conversation):
            replied.clear()
            return say("I am counting steps.")
        previous.append(conversation)
        if replied:
            assert f"step-{len(gaps)}\\n" in conversation.messages[-1]["content"]
            gaps.append(conversation.request.arrived - replied.pop())
        if len(gaps) == STEPS:
            return report("ready", "Counted.")
        return call("start", command=f"echo step-{len(gaps)}")

    with scripted_rig() as (model, rig):
        respond = model.respond

        def stamped(conversation: Conversation) -> Response:
            response = respond(conversation)
            model.log.clear()
            if conversation.role == "worker" and previous:
                replied.append(time.monotonic())
            return response

        model.worker = worker
        setattr(model, "respond", stamped)
        rig.configure(budget={"ticket_requests": 2 * STEPS}, github={"poll_seconds": 1})
        rig.start()
        rig.wait_for_reply(rig.mention().issue, "Counted.")

    show("Worker overhead per step, around step 10", spread_ms(gaps[1:21]), "under 10 ms")
    show("Worker overhead per step, around step 1,000", spread_ms(gaps[980:]), "under 10 ms")
    show("Worker requests that start with the whole of the previous one",
         f"{extended} of {compared}", "all, between compactions")


if __name__ == "__main__":
    main()
