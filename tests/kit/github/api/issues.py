"""Issues, their comments, events and assignees, and reactions."""

from typing import Callable

from kit.github import shapes
from kit.github.routing import Call, Refusal, invalid, route
from kit.github.state import Comment, Issue, IssueEvent, Pull, Reaction, Writing
from kit.messages import Json, Response, json_response


def changed(call: Call, issue: Issue, action: str, details: Callable[[], Json] = dict) -> None:
    issue.updated = call.hub.now()
    if isinstance(issue, Pull):
        pull = issue
        call.announce("pull_request", action, lambda: {
            "number": pull.number, "pull_request": shapes.pull(pull), **details()})
    else:
        call.announce("issues", action, lambda: {"issue": shapes.issue(issue), **details()})


def add_event(call: Call, issue: Issue, event: str, **details: object) -> None:
    issue.repository.events.append(IssueEvent(issue=issue, actor=call.user, event=event,
                                              created=call.hub.now(), details=details))


def record(call: Call, issue: Issue, event: str, **details: object) -> None:
    """A change that also shows among the issue's events."""
    add_event(call, issue, event, **details)
    changed(call, issue, event, lambda: details)


def label_issue(call: Call, issue: Issue, names: list[str]) -> None:
    """GitHub ignores letter case, and creates a label that it does not know."""
    known = call.repository.labels
    for wanted in names:
        name = next((each for each in known if each.lower() == wanted.lower()), wanted)
        if name not in known:
            known.append(name)
        if name not in issue.labels:
            issue.labels.append(name)
            record(call, issue, "labeled", label=shapes.label(call.repository, name))


def edit(call: Call, issue: Issue) -> None:
    call.need("write", unless_author_of=issue)
    call.text("Issue")
    before = {key: {"from": getattr(issue, key)} for key in call.body.keys() & {"title", "body"}}
    if call.body.get("title", issue.title) != issue.title:
        add_event(call, issue, "renamed", rename={"from": issue.title, "to": call.body["title"]})
    if call.body.get("body", issue.body) != issue.body:
        issue.edited = call.hub.now()
        issue.versions = [*(issue.versions or [(issue.created, issue.text)]),
                          (issue.edited, call.body["body"])]
    for key in before:
        setattr(issue, key, call.body[key])
    if before:
        changed(call, issue, "edited", lambda: {"changes": before})
    if call.body.get("state", issue.state) != issue.state:
        issue.closed = None if issue.closed else call.hub.now()
        issue.state_reason = (call.body.get("state_reason", "completed") if issue.closed
                              else "reopened")
        issue.duplicate_of = next(
            (each for each in call.repository.live_issues if issue.state_reason == "duplicate"
             and each.id == call.body.get("duplicate_issue_id")), None)
        record(call, issue, "closed" if issue.closed else "reopened")


def refuse_if_locked(call: Call, issue: Issue) -> None:
    if issue.locked and not issue.repository.allows(call.user, "write"):
        raise Refusal(403, "Unable to create comment because issue is locked.")


def react(call: Call, to: Writing) -> Response:
    content = call.required("content")
    if content not in shapes.REACTIONS:
        raise invalid("Reaction", field="content", code="invalid")
    for earlier in to.reactions:
        if (earlier.user, earlier.content) == (call.user, content):
            return json_response(shapes.reaction(call.hub, earlier))
    to.reactions.append(Reaction(user=call.user, content=content, created=call.hub.now()))
    return json_response(shapes.reaction(call.hub, to.reactions[-1]), 201)


def _all_comments(call: Call) -> list[Comment]:
    return [comment for issue in call.repository.live_issues for comment in issue.comments]


def _comment_changed(call: Call, comment: Comment, action: str, **details: object) -> None:
    comment.updated = comment.created if action == "created" else call.hub.now()
    # On GitHub, a new second often begins before the issue is dated. Here it does on a first reply.
    if (action == "created" and comment.issue.comments == [comment]
            and comment.user is not comment.issue.user):
        call.hub.skew += 1
    comment.issue.updated = call.hub.now()
    call.announce("issue_comment", action, lambda: {
        "issue": shapes.issue(comment.issue), "comment": shapes.comment(comment), **details})


@route("GET", "~/issues")
def list_issues(call: Call) -> Response:
    issues = [each for each in call.since(call.with_state(call.repository.live_issues))
              if call.query.get("creator", each.author) == each.author]
    return call.page(call.ordered(issues, "desc"), shapes.issue)


@route("POST", "~/issues")
def open_issue(call: Call) -> Response:
    issues = call.repository.issues
    issue = Issue(repository=call.repository, number=len(issues) + 1,
                  title=call.required("title"), **call.writing(call.text("Issue")))
    issues[issue.number] = issue
    changed(call, issue, "opened")
    if call.repository.allows(call.user, "write"):  # Else they are dropped without a word.
        label_issue(call, issue, call.body.get("labels", []))
    return json_response(shapes.issue(issue), 201)


@route("GET", "~/issues/{number}")
def get_issue(call: Call) -> Json:
    return shapes.issue(call.issue)


@route("PATCH", "~/issues/{number}")
def edit_issue(call: Call) -> Json:
    edit(call, call.issue)
    return shapes.issue(call.issue)


@route("PUT", "~/issues/{number}/lock")
def lock(call: Call) -> Response:
    call.need("write")
    call.issue.locked = True
    record(call, call.issue, "locked")
    return Response(204)


@route("POST", "~/issues/{number}/assignees")
def assign(call: Call) -> Response:
    """GitHub silently leaves out those who cannot be assigned."""
    issue = call.issue
    involved = [issue.user, *(comment.user for comment in issue.comments)]
    for login in call.body.get("assignees", []):
        person = call.hub.users.get(login.lower())
        if (person and person.type == "User" and person not in issue.assignees
                and call.repository.allows(call.user, "triage")
                and (person in involved or call.repository.allows(person, "triage"))):
            issue.assignees.append(person)
            record(call, issue, "assigned", assignee=shapes.user(call.hub, person),
                   assigner=shapes.user(call.hub, call.user))
    return json_response(shapes.issue(issue), 201)


@route("DELETE", "~/issues/{number}/assignees")
def unassign(call: Call) -> Json:
    call.need("triage")
    for person in map(call.hub.user, call.body.get("assignees", [])):
        if person in call.issue.assignees:
            call.issue.assignees.remove(person)
            record(call, call.issue, "unassigned", assignee=shapes.user(call.hub, person),
                   assigner=shapes.user(call.hub, call.user))
    return shapes.issue(call.issue)


@route("GET", "~/issues/events")
def all_events(call: Call) -> Response:
    newest_first = [each for each in reversed(call.repository.events) if not each.issue.deleted]
    return call.page(newest_first,
                     lambda each: {**shapes.issue_event(each), "issue": shapes.issue(each.issue)})


@route("GET", "~/issues/{number}/events")
def events(call: Call) -> Response:
    issue = call.issue
    return call.page([each for each in call.repository.events if each.issue is issue],
                     shapes.issue_event)


@route("GET", "~/issues/comments")
def all_comments(call: Call) -> Response:
    chosen = call.since(_all_comments(call))
    # `direction` is ignored without `sort`.
    ordered = (call.ordered(chosen, "desc") if "sort" in call.query
               else sorted(chosen, key=lambda comment: comment.id))
    return call.page(ordered, shapes.comment)


@route("GET", "~/issues/{number}/comments")
def comments(call: Call) -> Response:
    return call.page(call.since(call.issue.comments), shapes.comment)


@route("POST", "~/issues/{number}/comments")
def add_comment(call: Call) -> Response:
    refuse_if_locked(call, call.issue)
    comment = Comment(issue=call.issue, **call.writing(call.text("IssueComment", required=True)))
    call.issue.comments.append(comment)
    _comment_changed(call, comment, "created")
    return json_response(shapes.comment(comment), 201)


@route("GET", "~/issues/comments/{id}")
def get_comment(call: Call) -> Json:
    return shapes.comment(call.pick(_all_comments(call)))


@route("PATCH", "~/issues/comments/{id}")
def edit_comment(call: Call) -> Json:
    comment = call.pick(_all_comments(call))
    call.need("write", unless_author_of=comment)
    before, comment.body = comment.body, call.text("IssueComment", required=True)
    _comment_changed(call, comment, "edited", changes={"body": {"from": before}})
    return shapes.comment(comment)


@route("DELETE", "~/issues/comments/{id}")
def delete_comment(call: Call) -> Response:
    comment = call.pick(_all_comments(call))
    call.need("write", unless_author_of=comment)
    comment.issue.comments.remove(comment)
    _comment_changed(call, comment, "deleted")
    return Response(204)


@route("POST", "~/issues/{number}/reactions")
def react_to_issue(call: Call) -> Response:
    return react(call, call.issue)


@route("POST", "~/issues/comments/{id}/reactions")
def react_to_comment(call: Call) -> Response:
    return react(call, call.pick(_all_comments(call)))
