"""Users and their rate limit."""

from kit.github import shapes
from kit.github.routing import Call, Refusal, found, route
from kit.messages import Json, Response


@route("GET", "/user")
def signed_in_user(call: Call) -> Json:
    if call.user.type == "Bot":
        raise Refusal(403, "Resource not accessible by integration")
    return shapes.profile(call.hub, call.user)


@route("GET", "/user/teams")
def teams(call: Call) -> Response:
    return call.page([each for each in call.hub.teams if call.user in each.members],
                     lambda each: shapes.team(call.hub, each))


@route("GET", "/users/{login}")
def user(call: Call) -> Json:
    return shapes.profile(call.hub, found(call.hub.users.get(call.names["login"].lower())))


@route("GET", "/users/{login}/ssh_signing_keys")
def signing_keys(call: Call) -> list[Json]:
    keys = found(call.hub.users.get(call.names["login"].lower())).signing_keys
    return [{"id": number, "key": " ".join(key.split()[:2]), "title": "A key",
             "created_at": "2020-06-11T21:31:57Z"} for number, key in enumerate(keys, 1)]


@route("GET", "/rate_limit")
def rate_limit(call: Call) -> Json:
    quota = call.hub.quota(call.viewer)
    core = {**vars(quota), "remaining": quota.limit - quota.used}
    search = {"limit": 30, "used": 0, "remaining": 30, "reset": call.hub.now() + 60}
    return {"rate": core, "resources": {"core": core, "search": search}}
