"""A GitHub App: its JSON Web Tokens, installations and expiring tokens."""

import base64
import json
import secrets
import subprocess
import time

from kit.github import shapes
from kit.github.routing import Call, Refusal, found, route
from kit.github.state import App, Hub, Token
from kit.messages import Json, Response, json_response

PERMISSIONS = {"actions": "write", "checks": "read", "contents": "write", "issues": "write",
               "metadata": "read", "pull_requests": "write", "statuses": "read"}


def sign(app: App, text: str) -> str:
    """RS256, which is deterministic, so that signing again verifies."""
    signature = subprocess.run(["openssl", "dgst", "-sha256", "-sign", str(app.private_key)],
                               input=text.encode(), capture_output=True, check=True).stdout
    return base64.urlsafe_b64encode(signature).decode().rstrip("=")


def authenticate_app(hub: Hub, jwt: str) -> Token:
    signed, _, signature = jwt.rpartition(".")
    if not hub.app or signature != sign(hub.app, signed):
        raise Refusal(401, "A JSON web token could not be decoded")
    header, claims = (json.loads(base64.urlsafe_b64decode(part + "=="))
                      for part in signed.split("."))
    if header.get("alg") != "RS256" or str(claims.get("iss")) != str(hub.app.id):
        raise Refusal(401, "'Issuer' claim ('iss') must be an Integer")
    if claims.get("iat", hub.now() + 1) > hub.now():
        raise Refusal(401, "'Issued at' claim ('iat') must be an Integer representing the time "
                           "that the assertion was issued")
    if claims.get("exp", 0) <= hub.now():
        raise Refusal(401, "'Expiration time' claim ('exp') must be a numeric value representing "
                           "the future time at which the assertion expires")
    if claims["exp"] > hub.now() + 600:
        raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
    return Token(hub.app.bot)


def _installation(call: Call, number: int) -> Json:
    app = found(call.hub.app)
    return {"id": number, "app_id": app.id, "app_slug": app.slug, "permissions": PERMISSIONS,
            "account": shapes.user(call.hub, app.installations[number]), "suspended_at": None,
            "repository_selection": "all",
            "access_tokens_url": f"{call.hub.api_url}/app/installations/{number}/access_tokens"}


@route("GET", "/app")
def own_app(call: Call) -> Json:
    app = found(call.hub.app)
    return {**shapes.identity(app), "slug": app.slug, "name": app.slug, "permissions": PERMISSIONS}


@route("GET", "/app/installations")
def installations(call: Call) -> Response:
    return call.page(list(found(call.hub.app).installations), lambda n: _installation(call, n))


@route("GET", "~/installation")
@route("GET", "/orgs/{login}/installation")
@route("GET", "/users/{login}/installation")
def installation_of_account(call: Call) -> Json:
    owner = call.within.owner if call.within else call.hub.users.get(call.names["login"].lower())
    numbers = {account: number for number, account in found(call.hub.app).installations.items()}
    return _installation(call, found(numbers.get(found(owner))))


@route("POST", "/app/installations/{id}/access_tokens")
def issue_token(call: Call) -> Response:
    app = found(call.hub.app)
    secret = f"ghs_{secrets.token_hex(40)}"
    expires = call.hub.now() + app.token_seconds
    account = found(app.installations.get(int(call.names["id"])))
    call.hub.tokens[secret] = Token(app.bot, expires, account, time.monotonic() + app.token_lag)
    return json_response({"token": secret, "expires_at": shapes.stamp(expires),
                          "permissions": PERMISSIONS, "repository_selection": "all"}, 201)


@route("GET", "/installation/repositories")
def installed_repositories(call: Call) -> Response:
    account = call.token.installed_on if call.token else None
    if not account:
        raise Refusal(403, "You must authenticate with an installation access token")
    owned = [each for each in call.hub.repositories if each.owner is account]
    return call.page(owned, shapes.repository, under="repositories")
