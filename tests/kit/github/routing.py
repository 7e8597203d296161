"""How an API request finds its handler, and what handlers share: look-ups, checks and paging."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Callable, Iterable, Sequence, TypeVar
from urllib.parse import urlencode

from kit.github.state import Entity, Hub, Issue, Pull, Repository, Token, User, Writing
from kit.messages import Json, Request, Response, json_response

T = TypeVar("T")
E = TypeVar("E", bound=Entity)
W = TypeVar("W", bound=Writing)

BODY_LIMIT = 65_536


class Refusal(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None,
                 **more: Any) -> None:
        super().__init__(f"{status} {message} {more or ''}")
        self.response = json_response(
            {"message": message, **more, "documentation_url": "https://docs.github.com/rest"},
            status, headers)


def invalid(resource: str, **error: str) -> Refusal:
    return Refusal(422, "Validation Failed",
                   errors=[{"resource": resource, "code": "custom", **error}])


def found(value: T | None) -> T:
    if value is None:
        raise Refusal(404, "Not Found")
    return value


@dataclass
class Call:
    hub: Hub
    request: Request
    token: Token | None
    path: str
    names: dict[str, str]
    within: Repository | None

    @property
    def viewer(self) -> User | None:
        return self.token.user if self.token else None

    @property
    def user(self) -> User:
        if not self.viewer:
            raise Refusal(401, "Requires authentication")
        return self.viewer

    @property
    def repository(self) -> Repository:
        return found(self.within)

    @property
    def issue(self) -> Issue:
        issue = found(self.repository.issues.get(int(self.names["number"])))
        if issue.deleted:
            raise Refusal(410, "This issue was deleted")
        return issue

    @property
    def pull(self) -> Pull:
        issue = self.issue
        return found(issue if isinstance(issue, Pull) else None)

    @property
    def query(self) -> dict[str, str]:
        return self.request.query

    @property
    def body(self) -> Json:
        try:
            body = self.request.json
        except ValueError:
            raise Refusal(400, "Problems parsing JSON") from None
        if not isinstance(body, dict):
            raise Refusal(400, "Body should be a JSON object")
        return body

    def required(self, key: str) -> Any:
        if self.body.get(key) in (None, ""):
            raise Refusal(422, f'Invalid request.\n\n"{key}" wasn\'t supplied.')
        return self.body[key]

    def text(self, resource: str, required: bool = False) -> str | None:
        text: str | None = self.required("body") if required else self.body.get("body")
        if text and len(text) > BODY_LIMIT:
            raise invalid(resource, field="body",
                          message=f"body is too long (maximum is {BODY_LIMIT} characters)")
        return text

    def writing(self, text: str | None) -> Json:
        """The fields of something that the caller writes now."""
        now = self.hub.now()
        return {"user": self.user, "body": text, "created": now, "updated": now}

    def need(self, role: str, unless_author_of: Writing | None = None) -> None:
        if unless_author_of and unless_author_of.user is self.user:
            return
        if not self.repository.allows(self.user, role):
            raise Refusal(403, f"Must have {role} access to the repository.")

    def pick(self, among: Iterable[E]) -> E:
        return found(next((each for each in among if each.id == int(self.names["id"])), None))

    def announce(self, event: str, action: str, payload: Callable[[], Json]) -> None:
        self.hub.announce(event, self.repository, self.user,
                          lambda: {"action": action, **payload()})

    def since(self, items: Iterable[W]) -> list[W]:
        try:
            oldest = datetime.fromisoformat(self.query.get("since", "1970-01-01T00:00:00Z"))
        except ValueError:
            raise Refusal(422, "The since parameter needs to be in ISO 8601 format: "
                               "YYYY-MM-DDTHH:MM:SSZ") from None
        return [item for item in items if item.updated >= int(oldest.timestamp())]

    def ordered(self, items: Iterable[W], default_direction: str) -> list[W]:
        by_update = self.query.get("sort") == "updated"
        return sorted(items, key=lambda item: (item.updated if by_update else 0, item.id),
                      reverse=self.query.get("direction", default_direction) == "desc")

    def with_state(self, issues: Iterable[Issue]) -> list[Issue]:
        return [each for each in issues if self.query.get("state", "open") in ("all", each.state)]

    def page(self, items: Sequence[T], shape: Callable[[T], Any], under: str = "") -> Response:
        """`under` names the key of an object that wraps the list."""
        size = min(int(self.query.get("per_page", 30)), 100)
        number = int(self.query.get("page", 1))
        last = max(1, -(-len(items) // size))
        pages = {"prev": number - 1, "first": 1} if number > 1 else {}
        pages |= {"next": number + 1, "last": last} if number < last else {}
        url = self.hub.api_url + (f"/repositories/{self.within.id}" if self.within else "")
        link = ", ".join(f'<{url}{self.path}?{urlencode({**self.query, "page": page})}>; '
                         f'rel="{relation}"' for relation, page in pages.items())
        shown = [shape(item) for item in items[(number - 1) * size:number * size]]
        return json_response({"total_count": len(items), under: shown} if under else shown,
                             headers={"Link": link} if link else {})


# Returns a Response, or the JSON of a 200.
Handler = Callable[[Call], Any]

_routes: list[tuple[str, re.Pattern[str], Handler]] = []
_PLACEHOLDERS = {"id": r"\d+", "number": r"\d+", "ref": ".+"}


def route(method: str, template: str) -> Callable[[Handler], Handler]:
    """A template that starts with "~" lies under a repository."""
    pattern = re.sub(r"\{(\w+)\}",
                     lambda name: f"(?P<{name[1]}>{_PLACEHOLDERS.get(name[1], '[^/]+')})", template)

    def register(handler: Handler) -> Handler:
        _routes.append((method, re.compile(pattern), handler))
        return handler
    return register


def is_routed(method: str, path: str) -> bool:
    return any(method == its and pattern.fullmatch(path) for its, pattern, _ in _routes)


def dispatch(hub: Hub, request: Request, path: str, token: Token | None) -> Response:
    """Raises Refusal."""
    within, path = _enter_repository(hub, request, path, token)
    for method, pattern, handler in _routes:
        if method == request.method and (hit := pattern.fullmatch("~" + path if within else path)):
            result = handler(Call(hub, request, token, path, hit.groupdict(), within))
            return result if isinstance(result, Response) else json_response(result)
    raise Refusal(404, "Not Found")


def _enter_repository(hub: Hub, request: Request, path: str,
                      token: Token | None) -> tuple[Repository | None, str]:
    hit = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)", path)
    if not hit:
        return None, path
    name, number, rest = hit.groups()
    repository = found(hub.find_repository(name) if name else
                       next((each for each in hub.repositories if each.id == int(number)), None))
    if not repository.allows(token.user if token else None, "read"):
        raise Refusal(404, "Not Found")
    if name and name.lower() != repository.full_name.lower():
        query = "".join(request.target.partition("?")[1:])
        url = f"{hub.api_url}/repositories/{repository.id}{rest}{query}"
        raise Refusal(301 if request.method == "GET" else 307, "Moved Permanently",
                      {"Location": url}, url=url)
    if repository.archived and request.method != "GET" and rest:
        raise Refusal(403, "Repository was archived so is read-only.")
    return repository, rest
