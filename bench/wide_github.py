"""GitHub at its largest: a long thread, a huge diff, a huge log, many repositories, a backlog.

Each API request takes 20 ms longer than the fake needs, so that chains of requests show. A "stall"
is the longest that the daemon's loop left a ping unanswered.

Usage: bench/run wide_github [SCALE [CASE...]]     SCALE multiplies every size; 10 takes minutes.
"""

import multiprocessing
import socket
import sys
import time
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Callable, Iterator

from figures import cpu_seconds, peak_mib, pid_of, scripted_rig, show
from kit import sample
from kit.faults import Serve
from kit.github.state import Comment, DiffLine, Issue, Pull, Review, ReviewComment, User
from kit.messages import Request, Response
from kit.model import ScriptedModel, call, report, report_pull, steps, worker_requests
from kit.rig import Rig
from quota import add_repositories

LATENCY = 0.02
PATIENCE = 1800
PARAGRAPH = "It fails for me too, with `pages 2.1` on Linux; the trace is much the same. " * 6


def ping(path: str, parent: Connection) -> None:
    """In a process of its own, which the fake's work cannot hold up."""
    longest = 0.0
    parent.send(longest)
    while not parent.poll(0.01):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as daemon:
            daemon.connect(path)
            start = time.monotonic()
            daemon.sendall(b"POST /v1/health HTTP/1.1\r\nContent-Length: 0\r\n\r\n")
            daemon.recv(4096)
            longest = max(longest, time.monotonic() - start)
    parent.send(longest)


@contextmanager
def measured(rig: Rig, label: str) -> Iterator[None]:
    """Counts from the start of the daemon, if that is inside."""
    spawning = multiprocessing.get_context("spawn")
    ours, theirs = spawning.Pipe()
    spawning.Process(target=ping, args=(str(rig.daemon.state / "control.sock"), theirs),
                     daemon=True).start()
    ours.recv()
    cpu = cpu_seconds(pid_of(rig)) if rig.daemon.process else 0
    rig.github.log.clear()
    start = time.monotonic()
    yield
    seconds = time.monotonic() - start
    ours.send("enough")
    counted = sum(each.status != 304 and is_read(rig, each) for each in list(rig.github.log))
    show(label, f"{seconds:.2f} s, {counted} counted reads, "
                f"{cpu_seconds(pid_of(rig)) - cpu:.2f} s CPU, {peak_mib(pid_of(rig)):.0f} MiB, "
                f"stall {ours.recv() * 1000:.0f} ms")


def is_read(rig: Rig, request: Request) -> bool:
    return request.method == "GET" and rig.github.rest_path(request) is not None


def slowly(request: Request, serve: Serve) -> Response:
    time.sleep(LATENCY)
    return serve(request)


def add_comment(issue: Issue, author: User, at: int) -> None:
    issue.comments.append(Comment(issue=issue, user=author, body=PARAGRAPH, created=at, updated=at))
    issue.updated = max(issue.updated, at)


def long_thread(model: ScriptedModel, rig: Rig, scale: int) -> None:
    hub, count = rig.github.hub, 5000 * scale
    issue = rig.maya.open_issue(rig.repository, "It crashes")
    for n in range(count):
        add_comment(issue, hub.user(f"visitor{n % 700}"), hub.now() - 60 * (count - n))
    hook = rig.listen_for_webhooks()
    rig.start()
    rig.github.add_webhook(*hook)
    with measured(rig, f"{count:,} comments: mention to the worker's first request"):
        rig.maya.comment(issue, "@agent please fix this")
        rig.wait("the worker", lambda: model.requests(worker_requests), PATIENCE)


def huge_diff(model: ScriptedModel, rig: Rig, scale: int) -> None:
    paths = [f"vendor/{n // 100:04}/{n % 100:02}.py" for n in range(10_000 * scale)]
    rig.maya.push(rig.repository, "vendor", {path: f"# {path}\n" * 20 for path in paths})
    pull = rig.maya.open_pull(rig.repository, "vendor", "Vendor everything")
    comments = [{"path": path, "line": 2, "text": "Why?"} for path in (paths[0], paths[-1])]
    model.worker = steps(call("review", text="Large.", comments=comments),
                         report("ready", "Reviewed."))
    hook = rig.listen_for_webhooks()
    rig.start()
    rig.github.add_webhook(*hook)
    with measured(rig, f"{len(paths):,} changed files: mention to a review of the first and last"):
        rig.maya.comment(pull, "@agent please review this")
        rig.wait("the review", lambda: pull.reviews or any(
            each.results("review") for each in model.conversations("worker")), PATIENCE)
    assert [len(each.comments) for each in pull.reviews] == [2]


def huge_log(model: ScriptedModel, rig: Rig, scale: int) -> None:
    line = b"2027-01-02T10:00:00.1234567Z \x1b[32mok\x1b[0m tests/test_pages.py::test_range[1-3]\n"
    megabyte = line * (1_000_000 // len(line))
    pieces = [megabyte] * (100 * scale) + [b"FAIL: the very last test\n##[error]Exit code 1.\n"]
    rig.github.log_host.faults.add("", lambda *_: Response(200, iter(pieces)))
    model.worker = steps(*sample.add_file("first"), report_pull("See"))
    rig.configure(github={"poll_seconds": 0.2})
    rig.start()
    rig.wait_for_reply(rig.mention().issue, "See http")
    rig.wait("the daemon to be idle", rig.daemon.is_idle)
    with measured(rig, f"A log of {100 * scale:,} MB: red check to its last line at the worker"):
        rig.github.set_check(rig.repository, rig.repository.pulls[0].head_sha, "test", "failure")
        rig.wait("the worker", lambda: b"the very last test" in model.log[-1].body, PATIENCE)


def many_repositories(_model: ScriptedModel, rig: Rig, scale: int) -> None:
    repositories = add_repositories(rig, 200 * scale)
    rig.github.hub.quota(rig.github.hub.user("agent")).limit *= scale
    rig.configure(github={"repositories": ["acme/*"], "poll_seconds": 0.2})
    hook = rig.listen_for_webhooks()
    with measured(rig, f"{len(repositories):,} repositories: first contact, polls hurried"):
        rig.daemon.launch()
        rig.wait("the daemon to be ready", rig.daemon.is_ready, PATIENCE)
    rig.github.add_webhook(*hook)
    with measured(rig, "The same: a mention's webhook to its reaction"):
        request = rig.maya.comment(repositories[-1].issues[1], "@agent stop")
        rig.wait("the reaction", lambda: request.reactions, PATIENCE)


def add_reviewed_pull(like: Pull, at: int, closed: bool) -> Pull:
    pull = Pull(repository=like.repository, number=len(like.repository.issues) + 1, title="A fix",
                body=PARAGRAPH, head_repository=like.repository, head=like.head, base=like.base,
                head_sha=like.head_sha, base_sha=like.base_sha, closed=at if closed else None,
                user=like.user, created=at, updated=at)
    for _ in range(2):
        review = Review(pull=pull, commit=pull.head_sha, state="COMMENTED", body="", user=like.user,
                        created=at, updated=at)
        pull.reviews.append(review)
        pull.review_comments += [
            ReviewComment(review=review, place=DiffLine("notes", "RIGHT", 1, 1, "@@ -0,0 +1 @@"),
                          body="A nit.", user=like.user, created=at, updated=at) for _ in range(3)]
    like.repository.issues[pull.number] = pull
    return pull


def backlog(_model: ScriptedModel, rig: Rig, scale: int) -> None:
    hub, pulls, days = rig.github.hub, 100 * scale, 3 * 86_400
    rig.maya.push(rig.repository, "notes", {"notes": "one\n"})
    first = rig.maya.open_pull(rig.repository, "notes", "Add notes")
    hub.skew += 60
    rig.start()
    rig.daemon.stop()
    for n in range(pulls):
        at = hub.now() + 1 + n * days // pulls
        pull = add_reviewed_pull(first, at, closed=n % 4 > 0)
        for later in range(20):
            add_comment(pull, hub.user(f"visitor{later}"), at + later)
    hub.skew += days + 60
    request = rig.maya.comment(first, "@agent stop")
    with measured(rig, f"3 days, {pulls:,} pull requests, {26 * pulls:,} comments: start to 👀"):
        rig.daemon.launch()
        rig.wait("the reaction", lambda: request.reactions, PATIENCE)
    # Each has its opening, two reviews and 20 comments, and three in four their closing.
    expected = pulls * 23 + pulls * 3 // 4
    with measured(rig, "The same: from then until all is stored"):
        rig.wait("the rest", lambda: int(rig.daemon.status()["triggers"]["total"]) > expected,
                 PATIENCE)


CASES: list[Callable[[ScriptedModel, Rig, int], None]] = [
    long_thread, huge_diff, huge_log, many_repositories, backlog]


def main() -> None:
    scale = int(sys.argv[1]) if len(sys.argv) > 1 else 1
    for case in CASES:
        if sys.argv[2:] and case.__name__ not in sys.argv[2:]:
            continue
        with scripted_rig() as (model, rig):
            rig.github.faults.add(lambda request: is_read(rig, request), slowly, float("inf"))
            case(model, rig, scale)


if __name__ == "__main__":
    main()
