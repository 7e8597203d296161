"""Parents and sub-issues, which may be in other repositories."""

from kit.github import shapes
from kit.github.routing import Call, found, route
from kit.github.state import Issue
from kit.messages import Json, Response, json_response


def _is_visible(call: Call, issue: Issue) -> bool:
    return issue.repository.allows(call.viewer, "read") and not issue.deleted


@route("GET", "~/issues/{number}/parent")
def parent(call: Call) -> Json:
    above = found(call.issue.parent)
    return shapes.issue(found(above if _is_visible(call, above) else None))


@route("GET", "~/issues/{number}/sub_issues")
def sub_issues(call: Call) -> Response:
    return call.page([each for each in call.issue.children if _is_visible(call, each)],
                     shapes.issue)


@route("POST", "~/issues/{number}/sub_issues")
def add_sub_issue(call: Call) -> Response:
    call.need("triage")
    child = found(next((each for within in call.hub.repositories for each in within.live_issues
                        if each.id == call.required("sub_issue_id")), None))
    child.parent = call.issue
    call.issue.children.append(child)
    return json_response(shapes.issue(call.issue), 201)
