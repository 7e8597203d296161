"""A repository's labels, and those of its issues."""

from urllib.parse import unquote

from kit.github import shapes
from kit.github.api.issues import label_issue, record
from kit.github.routing import Call, Refusal, route
from kit.messages import Json, Response


def _of_issue(call: Call) -> list[Json]:
    return [shapes.label(call.repository, name) for name in call.issue.labels]


@route("GET", "~/labels")
def list_labels(call: Call) -> Response:
    return call.page(sorted(call.repository.labels, key=str.lower),
                     lambda name: shapes.label(call.repository, name))


@route("POST", "~/issues/{number}/labels")
def add_labels(call: Call) -> list[Json]:
    call.need("triage")
    label_issue(call, call.issue, call.required("labels"))
    return _of_issue(call)


@route("DELETE", "~/issues/{number}/labels/{name}")
def remove_label(call: Call) -> list[Json]:
    call.need("triage")
    wanted = unquote(call.names["name"]).lower()
    name = next((each for each in call.issue.labels if each.lower() == wanted), None)
    if name is None:
        raise Refusal(404, "Label does not exist")
    call.issue.labels.remove(name)
    record(call, call.issue, "unlabeled", label=shapes.label(call.repository, name))
    return _of_issue(call)
