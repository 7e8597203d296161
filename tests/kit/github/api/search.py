"""Searching issues. It covers all that the token may read, and several places add up."""

import re
from typing import Callable

from kit.github import shapes
from kit.github.routing import Call, invalid, route
from kit.github.state import Issue, Pull
from kit.messages import Json, Response, json_response

MAX_HITS = 1000
_TERM = re.compile(r'(-?)(?:([a-z-]+):)?("[^"]*"|\S+)')


def _within(time: int | None, bounds: str) -> bool:
    day = (shapes.stamp(time) or "")[:10]
    if ".." in bounds:
        first, last = bounds.split("..")
        return bool(day) and first <= day <= last
    bound = bounds.lstrip("<>=")
    sign = bounds.removesuffix(bound) or "="
    return bool(day) and ("=" if day == bound else "<" if day < bound else ">") in sign


def _fits(issue: Issue, qualifier: str, value: str) -> bool:
    is_pull = isinstance(issue, Pull)
    merged = issue.closed if isinstance(issue, Pull) and issue.merged_by else None
    kinds = {issue.state, "pr" if is_pull else "issue", "merged" if merged else "unmerged"}
    tests: dict[str, Callable[[], bool]] = {
        "is": lambda: value in kinds, "state": lambda: value == issue.state,
        "label": lambda: bool(set(value.split(",")) & {each.lower() for each in issue.labels}),
        "no": lambda: not (issue.labels if value == "label" else issue.assignees),
        "author": lambda: value == (issue.author or "").lower(), "sort": lambda: True,
        "created": lambda: _within(issue.created, value), "merged": lambda: _within(merged, value),
        "updated": lambda: _within(issue.updated, value),
        "closed": lambda: _within(issue.closed, value)}
    texts = [issue.title, issue.text, *(each.text for each in issue.comments)]
    # A qualifier that it does not know counts as words.
    return tests.get(qualifier, lambda: any(
        f"{qualifier} {value}".strip() in text.lower() for text in texts))()


@route("GET", "/search/issues")
def search(call: Call) -> Response:
    terms = [(bool(sign), qualifier, value.strip('"'))
             for sign, qualifier, value in _TERM.findall(call.query.get("q", "").lower())]
    if not terms:
        raise invalid("Search", field="q", code="missing")
    places = {value for _, qualifier, value in terms if qualifier in ("repo", "org", "user")}
    repositories = [each for each in call.hub.repositories if each.allows(call.viewer, "read") and (
        not places or places & {each.full_name.lower(), each.owner.login.lower()})]
    if not repositories:
        raise invalid("Search", field="q", code="invalid",
                      message="The listed users and repositories cannot be searched either because "
                              "the resources do not exist or you do not have permission to view "
                              "them.")
    size = min(int(call.query.get("per_page", 30)), 100)
    start = (int(call.query.get("page", 1)) - 1) * size
    if start >= MAX_HITS:
        raise invalid("Search", message="Only the first 1000 search results are available")
    hits = [issue for each in repositories for issue in reversed(each.live_issues)
            if all(_fits(issue, qualifier, value) != negated for negated, qualifier, value in terms
                   if qualifier not in ("repo", "org", "user"))]
    items: list[Json] = [{**shapes.issue(each), "body": each.body or "", "score": 1.0}
                         for each in hits[start:start + size]]
    return json_response({"total_count": len(hits), "incomplete_results": False, "items": items,
                          "search_type": "lexical"})
