"""`view` and `list` on long threads and logs, against the fake GitHub and a scripted worker.

A call is timed from the model's reply to the daemon's next request, so the fake's own time is in
it. Each size is also run at a tenth, to show how the cost grows.
Each comment has an author of its own, which is the worst case: each author costs a lookup.
"""

import time
from statistics import median

from figures import exact_cpu_seconds, peak_mib, pid_of, scripted_rig, show
from kit.github import Issue
from kit.model import Reply, call, report, router, steps
from kit.model.conversation import Conversation
from kit.model.reply import Script
from kit.model.router import accept
from kit.rig import Rig

COMMENTS = 5000
LOG_BYTES = 100_000_000
LINE = "x" * 70 + "\n"  # With its date, 100 bytes.
PAGES = 5


def long_thread(rig: Rig, comments: int) -> Issue:
    issue = rig.maya.open_issue(rig.repository, "A long thread", "It fails.")
    for number in range(comments):
        rig.github.person(f"fan{number}").comment(issue, "It fails for me too. " * 10)
    return issue


def measure(comments: int, log_bytes: int) -> None:
    with scripted_rig() as (model, rig):
        rig.configure(policy={"mode": "off"}, github={"poll_seconds": 1})
        issue = long_thread(rig, comments)
        head = rig.repository.git.resolve("main") or ""
        job = rig.github.set_check(rig.repository, head, "unit", "failure",
                                   LINE * (log_bytes // 100))
        thread, log = f"{comments:,} comments", f"a log of {log_bytes // 10**6} MB"
        plan = [(f"list, with a hit of {thread}", call("list", query="is:open"))] * PAGES
        plan += [(f"view, a page of {thread}", call("view", target="#1", offset=offset))
                 for offset in range(0, comments, comments // PAGES)]
        plan += [(f"view, the first page of {log}", call("view", target=f"job/{job.id}"))]
        plan += [(f"view, another page of {log}", call("view", target=f"job/{job.id}", offset=at))
                 for at in range(0, log_bytes, log_bytes // PAGES)]
        marks: list[tuple[float, float, float, int]] = []

        def marked(reply: Reply) -> Script:
            def script(conversation: Conversation) -> Reply:
                assert not any(each.startswith("error:") for each in conversation.results())
                marks.append((time.monotonic(), exact_cpu_seconds(pid_of(rig)),
                              peak_mib(pid_of(rig)), len(rig.github.log)))
                return reply
            return script

        model.router = router(lambda trigger: accept(trigger, repository="none"))
        model.worker = steps(*(marked(reply) for _, reply in plan),
                             marked(report("ready", "Read.")))
        time.sleep(2)  # So that the first start counts the thread as history.
        rig.start()
        rig.wait_for_reply(rig.mention(f"@agent read #{issue.number}").issue, "Read.")

        for label in dict(plan):
            spans = [(marks[at], marks[at + 1]) for at, each in enumerate(plan) if each[0] == label]
            seconds, cpu, _, requests = (median(end[part] - start[part] for start, end in spans)
                                         for part in range(4))
            show(label, f"{seconds * 1000:,.0f} ms; the daemon {cpu * 1000:,.0f} ms CPU, peak "
                        f"{max(end[2] for _, end in spans):.0f} MiB; {requests:.0f} API requests")
        show(f"downloads of {log}, for {PAGES + 1} pages", str(len(rig.github.log_host.log)), "1")


def main() -> None:
    for part in 10, 1:
        measure(COMMENTS // part, LOG_BYTES // part)


if __name__ == "__main__":
    main()
