"""An issue's timeline: its events, its comments, and whatever refers to it."""

import re
from typing import Iterator

from kit.github import shapes
from kit.github.routing import Call, route
from kit.github.state import Issue
from kit.messages import Json, Response


def _refers(source: Issue, text: str, to: Issue) -> bool:
    own = r"|(?<![\w/])#" if source.repository is to.repository else ""
    name, url = re.escape(to.repository.full_name), re.escape(to.repository.url)
    return re.search(rf"(?i)(?:\b{name}#|{url}/(?:issues|pull)/{own}){to.number}\b",
                     text) is not None


def _cross_references(call: Call) -> Iterator[Json]:
    """From every repository that the caller may read, each as it is now."""
    issue = call.issue
    sources = (source for each in call.hub.repositories if each.allows(call.viewer, "read")
               for source in each.live_issues if source is not issue)
    for source in sources:
        first = next((each for each in (source, *source.comments)
                      if _refers(source, each.text, issue)), None)
        if first:
            shape = {**shapes.issue(source), "repository": {
                **shapes.repository(source.repository),
                "permissions": shapes.permissions(source.repository, call.viewer)}}
            yield {"event": "cross-referenced", "actor": shapes.user(call.hub, first.user),
                   "created_at": shapes.stamp(first.updated),
                   "updated_at": shapes.stamp(first.updated),
                   "source": {"type": "issue", "issue": shape}}


@route("GET", "~/issues/{number}/timeline")
def timeline(call: Call) -> Response:
    issue = call.issue
    events = [shapes.issue_event(each) for each in call.repository.events if each.issue is issue]
    events += [{**shapes.comment(each), "event": "commented",
                "actor": shapes.user(call.hub, each.user)} for each in issue.comments]
    events += _cross_references(call)
    return call.page(sorted(events, key=lambda each: str(each["created_at"])), dict)
