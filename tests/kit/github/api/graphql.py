"""What REST lacks. As on GitHub, a failure is a 200 that holds `errors`."""

import re

from kit.github import shapes
from kit.github.api.issues import add_event, changed
from kit.github.routing import Call, route
from kit.github.state import Pull, ReviewComment
from kit.messages import Json

MUTATION = re.compile(r"(markPullRequestReadyForReview|convertPullRequestToDraft)\s*\(\s*input\s*:"
                      r'\s*\{\s*pullRequestId\s*:\s*(?:\$(\w+)|"([^"]+)")')


def _failure(field: str, kind: str, message: str) -> Json:
    return {"data": {field: None}, "errors": [{"type": kind, "path": [field], "message": message}]}


def _no_node(field: str, node: str) -> Json:
    return _failure(field, "NOT_FOUND",
                    f"Could not resolve to a node with the global id of '{node}'")


def _edits(call: Call) -> Json:
    node = call.body.get("variables", {}).get("id")
    for repository in call.hub.repositories:
        for issue in repository.live_issues:
            if shapes.node_id(issue) == node and repository.allows(call.user, "read"):
                edits = [{"editedAt": shapes.stamp(at), "diff": text}
                         for at, text in reversed(issue.versions)]
                fields = {"lastEditedAt": shapes.stamp(issue.edited),
                          "userContentEdits": {"nodes": edits[:100]}}
                return {"data": {"node": {name: value for name, value in fields.items()
                                          if name in call.body["query"]}}}
    return _no_node("node", node)


def _readable_pulls(call: Call) -> list[Pull]:
    return [pull for repository in call.hub.repositories if repository.allows(call.user, "read")
            for pull in repository.pulls]


def _argument(call: Call, name: str) -> str:
    """The first of that name in the selection, be it a variable or a literal."""
    hit = re.search(rf'(?<![$\w]){name}\s*:\s*(?:\$(\w+)|"([^"]*)"|(\d+))', call.body["query"])
    return str(hit[2] or hit[3] or call.body["variables"][hit[1]]) if hit else ""


def _threads(pull: Pull) -> dict[str, ReviewComment]:
    """The first comment of each, by the thread's id."""
    return {f"PRRT_{each.id}": each for each in pull.review_comments
            if not each.in_reply_to and each.review.state != "PENDING"}


def _review_threads(call: Call) -> Json:
    name = "/".join(_argument(call, each) for each in ("owner", "name"))
    within = call.hub.find_repository(name)
    pull = next((each for each in _readable_pulls(call) if each.repository is within
                 and str(each.number) == _argument(call, "number")), None)
    if not pull:
        return _failure("repository", "NOT_FOUND", f"Could not resolve to a PullRequest in {name}.")
    # A BigInt is a string.
    nodes = [{"id": node, "isResolved": first.resolved_by is not None,
              "comments": {"nodes": [{"fullDatabaseId": str(first.id)}]}}
             for node, first in _threads(pull).items()]
    return {"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": nodes}}}}}


def _resolve_thread(call: Call) -> Json:
    name, node = "resolveReviewThread", _argument(call, "threadId")
    for pull in _readable_pulls(call):
        if first := _threads(pull).get(node):
            if not (pull.user is call.user or pull.repository.allows(call.user, "write")):
                return _failure(name, "FORBIDDEN", "You may not resolve this conversation.")
            first.resolved_by = first.resolved_by or call.user
            return {"data": {name: {"thread": {"id": node, "isResolved": True}}}}
    return _no_node(name, node)


@route("POST", "/graphql")
def graphql(call: Call) -> Json:
    if re.search(r"\bnode\s*\(.*\b(lastEditedAt|userContentEdits)\b", call.required("query")):
        return _edits(call)
    if "reviewThreads" in call.body["query"]:
        return _review_threads(call)
    if "resolveReviewThread" in call.body["query"]:
        return _resolve_thread(call)
    mutation = MUTATION.search(call.body["query"])
    if not mutation:
        return {"errors": [{"message": "The fake does not know this query."}]}
    name, variable, literal = mutation.groups()
    node = literal or call.body.get("variables", {}).get(variable)
    pull = next((pull for repository in call.hub.repositories for pull in repository.pulls
                 if shapes.node_id(pull) == node), None)
    if not pull or not (pull.user is call.user or pull.repository.allows(call.user, "write")):
        return _no_node(name, node)
    call.within = pull.repository
    if pull.draft != (name == "convertPullRequestToDraft"):
        pull.draft = not pull.draft
        # The event and its webhook have different names.
        add_event(call, pull, "convert_to_draft" if pull.draft else "ready_for_review")
        changed(call, pull, "converted_to_draft" if pull.draft else "ready_for_review")
    return {"data": {name: {"clientMutationId": None,
                            "pullRequest": {"id": node, "isDraft": pull.draft}}}}
