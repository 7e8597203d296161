"""What REST lacks. As on GitHub, a failure is a 200 that holds `errors`."""

import re

from kit.github import shapes
from kit.github.api.issues import add_event, changed
from kit.github.routing import Call, route
from kit.messages import Json

MUTATION = re.compile(r"(markPullRequestReadyForReview|convertPullRequestToDraft)\s*\(\s*input\s*:"
                      r'\s*\{\s*pullRequestId\s*:\s*(?:\$(\w+)|"([^"]+)")')


def _last_edit(call: Call) -> Json:
    node = call.body.get("variables", {}).get("id")
    for repository in call.hub.repositories:
        for issue in repository.live_issues:
            if shapes.node_id(issue) == node and repository.allows(call.user, "read"):
                return {"data": {"node": {"lastEditedAt": shapes.stamp(issue.edited)}}}
    return {"data": {"node": None}, "errors": [{
        "type": "NOT_FOUND", "path": ["node"],
        "message": f"Could not resolve to a node with the global id of '{node}'"}]}


@route("POST", "/graphql")
def graphql(call: Call) -> Json:
    if re.search(r"\bnode\s*\(.*\blastEditedAt\b", call.required("query")):
        return _last_edit(call)
    mutation = MUTATION.search(call.required("query"))
    if not mutation:
        return {"errors": [{"message": "The fake does not know this query."}]}
    name, variable, literal = mutation.groups()
    node = literal or call.body.get("variables", {}).get(variable)
    pull = next((pull for repository in call.hub.repositories for pull in repository.pulls
                 if shapes.node_id(pull) == node), None)
    if not pull or not (pull.user is call.user or pull.repository.allows(call.user, "write")):
        return {"data": {name: None}, "errors": [{
            "type": "NOT_FOUND", "path": [name],
            "message": f"Could not resolve to a node with the global id of '{node}'"}]}
    call.within = pull.repository
    if pull.draft != (name == "convertPullRequestToDraft"):
        pull.draft = not pull.draft
        # The event and its webhook have different names.
        add_event(call, pull, "convert_to_draft" if pull.draft else "ready_for_review")
        changed(call, pull, "converted_to_draft" if pull.draft else "ready_for_review")
    return {"data": {name: {"clientMutationId": None,
                            "pullRequest": {"id": node, "isDraft": pull.draft}}}}
