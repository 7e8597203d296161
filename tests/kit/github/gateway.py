"""What every API request passes through: authentication, the rate limit and ETags."""

import base64
import hashlib
import math
import re
import time

from kit.github.api.apps import authenticate_app
from kit.github.routing import Refusal, dispatch
from kit.github.state import Hub, Quota, Token
from kit.messages import Request, Response

APP_PATHS = re.compile(r"/app(/.*)?|.+/installation")


def secret_of(request: Request) -> str:
    scheme, _, secret = str(request.headers.get("Authorization", "")).partition(" ")
    if scheme.lower() == "basic":
        return base64.b64decode(secret).decode().partition(":")[2]
    return secret


def authenticate(hub: Hub, request: Request) -> Token | None:
    if "Authorization" not in request.headers:
        return None
    token = hub.tokens.get(secret_of(request))
    if not token or token.expires <= hub.now():
        raise Refusal(401, "Bad credentials")
    if time.monotonic() < token.known_from:
        raise Refusal(404, "Not Found") if request.method == "GET" else Refusal(
            401, "Bad credentials")
    return token


def serve_api(hub: Hub, request: Request, path: str) -> Response:
    try:
        if not request.headers.get("User-Agent"):
            raise Refusal(403, "Please make sure your request has a User-Agent header.")
        token = (authenticate_app(hub, secret_of(request)) if APP_PATHS.fullmatch(path)
                 else authenticate(hub, request))
    except Refusal as refusal:
        return refusal.response

    resource = "search" if path.startswith("/search/") else "core"
    quota = hub.quota(token.user if token else None)
    if resource == "search":
        quota = hub.quota_of_search()
    is_free = path == "/rate_limit"
    if quota.used >= quota.limit and not is_free:
        response = Refusal(403, "API rate limit exceeded.").response
    else:
        response = _conditional(request, _answer(hub, request, path, token))
        quota.used += response.status != 304 and not is_free
    response.headers |= _limit_headers(quota, resource)
    if token and token.expires != math.inf:
        response.headers["GitHub-Authentication-Token-Expiration"] = time.strftime(
            "%Y-%m-%d %H:%M:%S UTC", time.gmtime(token.expires))
    return response


def _answer(hub: Hub, request: Request, path: str, token: Token | None) -> Response:
    try:
        return dispatch(hub, request, path, token)
    except Refusal as refusal:
        return refusal.response


def _conditional(request: Request, response: Response) -> Response:
    if request.method != "GET" or response.status != 200:
        return response
    assert isinstance(response.body, bytes)
    # An ETag lapses with the token, and covers one page alone.
    tag = f'"{hashlib.sha256(secret_of(request).encode() + response.body).hexdigest()}"'
    if request.headers.get("If-None-Match", "").removeprefix("W/") == tag:
        return Response(304, headers={"ETag": tag})
    response.headers["ETag"] = f"W/{tag}"
    return response


def _limit_headers(quota: Quota, resource: str) -> dict[str, str]:
    values = {"Limit": quota.limit, "Remaining": max(0, quota.limit - quota.used),
              "Reset": quota.reset, "Used": quota.used, "Resource": resource}
    return {f"X-RateLimit-{name}": str(value) for name, value in values.items()}
