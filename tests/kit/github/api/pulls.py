"""Pull requests."""

from urllib.parse import quote

from kit.github import shapes
from kit.github.api.issues import changed, edit, record
from kit.github.bare import ChangedFile
from kit.github.pushes import follow_head
from kit.github.routing import Call, Refusal, invalid, route
from kit.github.state import Pull, Repository
from kit.messages import Json, Response, json_response

LISTED_FILES = 3000  # Of one pull request.


def _label(pull: Pull) -> str:
    return f"{pull.head_repository.owner.login.lower()}:{pull.head}"


def _head_repository(call: Call, owner: str) -> Repository:
    base = call.repository
    for each in [base, *(fork for fork in call.hub.repositories if fork.parent is base)]:
        if owner.lower() in ("", each.owner.login.lower()):
            return each
    raise invalid("PullRequest", field="head", code="invalid")


def _check_branches(pull: Pull) -> None:
    if pull.head not in pull.head_repository.git.branches():
        raise invalid("PullRequest", field="head", code="invalid")
    if pull.base not in pull.repository.git.branches():
        raise invalid("PullRequest", field="base", code="invalid")
    if any(not other.closed and (_label(other), other.base) == (_label(pull), pull.base)
           for other in pull.repository.pulls):
        raise invalid("PullRequest", message=f"A pull request already exists for {_label(pull)}.")


@route("GET", "~/pulls")
def list_pulls(call: Call) -> Response:
    # GitHub ignores a `head` that names no owner.
    owner, colon, branch = call.query.get("head", "").partition(":")
    pulls = [pull for pull in call.with_state(call.repository.pulls) if isinstance(pull, Pull)
             and (not colon or _label(pull) == f"{owner.lower()}:{branch}")
             and call.query.get("base", pull.base) == pull.base]
    direction = "desc" if call.query.get("sort", "created") == "created" else "asc"
    return call.page(call.ordered(pulls, direction), shapes.listed_pull)


@route("POST", "~/pulls")
def open_pull(call: Call) -> Response:
    repository = call.repository
    owner, _, branch = call.required("head").rpartition(":")
    source = _head_repository(call, owner)
    pull = Pull(repository=repository, number=len(repository.issues) + 1,
                title=call.required("title"), head_repository=source, head=branch, head_sha="",
                base=call.required("base"), base_sha="", draft=call.body.get("draft", False),
                maintainer_can_modify=source is not repository
                and call.body.get("maintainer_can_modify", True),
                **call.writing(call.text("Issue")))
    if len(pull.title) > 256:
        raise invalid("Issue", field="title",
                      message="title is too long (maximum is 256 characters)")
    _check_branches(pull)
    follow_head(pull)
    if not repository.git.commits(pull.base_sha, pull.head_sha):
        repository.git.run("update-ref", "-d", f"refs/pull/{pull.number}/head")
        raise invalid("PullRequest", message=f"No commits between {pull.base} and {pull.head}")
    repository.issues[pull.number] = pull
    changed(call, pull, "opened")
    return json_response(shapes.pull(pull), 201)


@route("GET", "~/pulls/{number}")
def get_pull(call: Call) -> Json:
    """Asking starts the test merge, so the first answer has `mergeable: null`."""
    shape = shapes.pull(call.pull)
    call.pull.mergeable_is_known = True
    call.pull.finish_background()
    return shape


@route("PATCH", "~/pulls/{number}")
def edit_pull(call: Call) -> Json:
    pull = call.pull
    if pull.merged_by and call.body.get("state") == "open":
        raise invalid("PullRequest", field="state", message="state cannot be changed.")
    if "base" in call.body and call.body["base"] not in call.repository.git.branches():
        raise invalid("PullRequest", field="base", code="invalid")
    edit(call, pull)
    if call.body.get("base", pull.base) != pull.base:
        pull.base = call.body["base"]
        follow_head(pull)
    return shapes.pull(pull)


def changed_file(within: Repository, head: str, file: ChangedFile) -> Json:
    added, deleted = file.count("+"), file.count("-")
    return {"sha": file.blob, "filename": file.path, "status": file.status, "additions": added,
            "deletions": deleted, "changes": added + deleted,
            **{f"{kind}_url": f"{within.url}/{kind}/{head}/{quote(file.path)}"
               for kind in ("blob", "raw", "contents")},
            **({"patch": file.patch} if file.patch else {})}


@route("GET", "~/pulls/{number}/files")
def files(call: Call) -> Response:
    pull = call.pull
    changes = call.repository.git.changed_files(pull.base_sha, pull.head_sha)
    return call.page(changes[:LISTED_FILES],
                     lambda file: changed_file(call.repository, pull.head_sha, file))


@route("POST", "~/pulls/{number}/requested_reviewers")
def request_review(call: Call) -> Response:
    pull = call.pull
    call.need("triage", unless_author_of=pull)
    within, slugs = call.repository, call.body.get("team_reviewers", [])
    teams = [each for each in call.hub.teams
             if each.organisation is within.owner and each.slug in slugs]
    people = [call.hub.user(each) for each in call.body.get("reviewers", [])]
    if pull.user in people:
        raise Refusal(422, "Review cannot be requested from pull request author.")
    if len(teams) < len(set(slugs)) or any(
            each is not within.owner and each.login.lower() not in within.roles for each in people):
        raise Refusal(422, "Reviews may only be requested from collaborators. One or more of the "
                           "users or teams you specified is not a collaborator of the "
                           f"{within.full_name} repository.")
    asker = shapes.user(call.hub, call.user)
    for team in (each for each in teams if each not in pull.requested_teams):
        pull.requested_teams.append(team)
        record(call, pull, "review_requested", requested_team=shapes.team(call.hub, team),
               review_requester=asker)
    for person in (each for each in people if each not in pull.requested_reviewers):
        pull.requested_reviewers.append(person)
        record(call, pull, "review_requested", requested_reviewer=shapes.user(call.hub, person),
               review_requester=asker)
    return json_response(shapes.listed_pull(pull), 201)
