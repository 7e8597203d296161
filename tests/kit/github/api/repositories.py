"""Repositories, their branches and who may do what in them."""

from kit.github import shapes
from kit.github.routing import Call, Refusal, found, route
from kit.github.state import Repository
from kit.messages import Json, Response, json_response


def _as_seen(call: Call, repository: Repository) -> Json:
    # An installation token is told that it may do nothing, whatever it may do.
    is_app = call.viewer is not None and call.viewer.type == "Bot"
    permissions = shapes.permissions(repository, call.viewer)
    return {**shapes.repository(repository),
            "permissions": dict.fromkeys(permissions, False) if is_app else permissions}


def _listing(call: Call, repositories: list[Repository]) -> Response:
    visible = [each for each in repositories if each.allows(call.viewer, "read")]
    return call.page(visible, lambda each: _as_seen(call, each))


@route("GET", "~")
def repository(call: Call) -> Json:
    return _as_seen(call, call.repository)


@route("PATCH", "~")
def change_repository(call: Call) -> Json:
    call.need("admin")
    changed = call.repository
    if "name" in call.body:
        changed.former_names.add(changed.full_name.lower())
    for key in call.body.keys() & {"name", "archived", "private"}:
        setattr(changed, key, call.body[key])
    return _as_seen(call, changed)


@route("POST", "~/forks")
def fork(call: Call) -> Response:
    parent = call.repository
    made = call.hub.add_repository(call.user, parent.name, parent.default_branch)
    made.parent, made.private = parent, parent.private
    made.git.fetch(parent.git, "refs/heads/*:refs/heads/*")
    return json_response(_as_seen(call, made), 202)


@route("GET", "/orgs/{login}/repos")
def of_organisation(call: Call) -> Response:
    owner = found(call.hub.users.get(call.names["login"].lower()))
    if owner.type != "Organization":
        raise Refusal(404, "Not Found")
    return _listing(call, [each for each in call.hub.repositories if each.owner is owner])


@route("GET", "/users/{login}/repos")
def of_user(call: Call) -> Response:
    owner = found(call.hub.users.get(call.names["login"].lower()))
    return _listing(call, [each for each in call.hub.repositories
                           if each.owner is owner and not each.private])


@route("GET", "/user/repos")
def of_signed_in_user(call: Call) -> Response:
    return _listing(call, [each for each in call.hub.repositories
                           if each.owner is call.user or call.user.login.lower() in each.roles])


@route("GET", "~/collaborators/{login}/permission")
def permission(call: Call) -> Json:
    if not call.repository.allows(call.user, "write"):
        raise Refusal(403, "Must have push access to view collaborator permission.")
    person = call.hub.users.get(call.names["login"].lower())
    if not person:
        raise Refusal(404, f"{call.names['login']} is not a user")
    role = call.repository.role_of(person)
    return {"permission": {"maintain": "write", "triage": "read"}.get(role, role),
            "role_name": role,
            "user": {**(shapes.user(call.hub, person) or {}), "role_name": role,
                     "permissions": shapes.permissions(call.repository, person)}}


@route("GET", "~/branches/{ref}")
def branch(call: Call) -> Json:
    name = call.names["ref"]
    sha = found(call.repository.git.branches().get(name))
    base, page = shapes.api_url(call.repository), call.repository.url
    url = f"{base}/branches/{name}"
    tree = call.repository.git.run("rev-parse", f"{sha}^{{tree}}").strip()
    commit = {"url": f"{base}/git/commits/{sha}", "author": None, "committer": None, "message": "",
              "comment_count": 0, "tree": {"sha": tree, "url": f"{base}/git/trees/{tree}"}}
    return {"name": name, "protected": False, "protection": {"enabled": False},
            "protection_url": f"{url}/protection",
            "_links": {"self": url, "html": f"{page}/tree/{name}"},
            "commit": {"sha": sha, "node_id": sha, "url": f"{base}/commits/{sha}", "parents": [],
                       "html_url": f"{page}/commit/{sha}", "author": None, "committer": None,
                       "comments_url": f"{base}/commits/{sha}/comments", "commit": commit}}
