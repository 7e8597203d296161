"""What the fake GitHub knows. Tests read these objects; times are whole seconds on its clock."""

from __future__ import annotations

import itertools
import math
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from kit.github.bare import BareRepository
from kit.messages import Json

ROLES = ["none", "read", "triage", "write", "maintain", "admin"]
DEFAULT_LABELS = ["bug", "documentation", "duplicate", "enhancement", "good first issue",
                  "help wanted", "invalid", "question", "wontfix"]

_ids = itertools.count(3_000_000_001)  # GitHub's ids have outgrown 32 bits.


@dataclass(eq=False, kw_only=True, repr=False)
class Entity:
    id: int = field(default_factory=lambda: next(_ids))


@dataclass(eq=False, kw_only=True)
class User(Entity):
    login: str
    type: str = "User"
    signing_keys: list[str] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Team(Entity):
    organisation: User
    slug: str
    members: list[User]


@dataclass(eq=False, kw_only=True)
class Reaction(Entity):
    user: User
    content: str
    created: int


@dataclass(eq=False, kw_only=True)
class Writing(Entity):
    user: User | None  # None once the account is deleted.
    body: str | None
    created: int
    updated: int
    reactions: list[Reaction] = field(default_factory=list)

    @property
    def author(self) -> str | None:
        return self.user.login if self.user else None

    @property
    def text(self) -> str:
        return self.body or ""


@dataclass(eq=False, kw_only=True)
class Issue(Writing):
    repository: Repository = field(repr=False)
    number: int
    title: str
    edited: int | None = None  # When its body last changed.
    versions: list[tuple[int, str]] = field(default_factory=list)  # Of its body, once it has.
    closed: int | None = None
    state_reason: str | None = None
    duplicate_of: Issue | None = field(default=None, repr=False)
    locked: bool = False
    deleted: bool = False
    labels: list[str] = field(default_factory=list)
    assignees: list[User] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    parent: Issue | None = field(default=None, repr=False)
    children: list[Issue] = field(default_factory=list, repr=False)

    @property
    def state(self) -> str:
        return "closed" if self.closed else "open"

    @property
    def url(self) -> str:
        kind = "pull" if isinstance(self, Pull) else "issues"
        return f"{self.repository.url}/{kind}/{self.number}"


@dataclass(eq=False, kw_only=True)
class Comment(Writing):
    issue: Issue = field(repr=False)
    hidden_as: str | None = None  # A moderator's reason.

    @property
    def url(self) -> str:
        return f"{self.issue.url}#issuecomment-{self.id}"


@dataclass(eq=False, kw_only=True)
class Pull(Issue):
    head_repository: Repository = field(repr=False)
    head: str
    head_sha: str
    base: str
    base_sha: str  # As on GitHub, it lags behind the base branch until the head moves.
    draft: bool = False
    maintainer_can_modify: bool = False
    mergeable_is_known: bool = False
    merged_by: User | None = None
    merge_sha: str | None = None
    requested_reviewers: list[User] = field(default_factory=list)
    requested_teams: list[Team] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    review_comments: list[ReviewComment] = field(default_factory=list)
    merge_requests: dict[str, Json] = field(default_factory=dict)  # Their results, by UUID.
    merge_from_queue: Callable[[], None] | None = None  # While it is in the merge queue.
    # What GitHub has accepted with a 202. It is done just after the next look at the pull request.
    background: list[Callable[[], None]] = field(default_factory=list)

    @property
    def is_behind(self) -> bool:
        return bool(self.repository.git.commits(self.head_sha, f"refs/heads/{self.base}"))

    @property
    def must_be_updated(self) -> bool:
        return self.repository.requires_up_to_date and self.is_behind

    def finish_background(self) -> None:
        while self.background:
            self.background.pop(0)()

    def read(self, path: str) -> str:
        return self.repository.git.read(self.head_sha, path)

    def diff(self) -> str:
        return self.repository.git.diff(self.base_sha, self.head_sha)

    def changes(self, path: str) -> bool:
        return f" b/{path}\n" in self.diff()


@dataclass(eq=False, kw_only=True)
class Review(Writing):
    pull: Pull = field(repr=False)
    commit: str
    state: str = "PENDING"

    @property
    def comments(self) -> list[ReviewComment]:
        return [comment for comment in self.pull.review_comments if comment.review is self]


@dataclass(frozen=True)
class DiffLine:
    path: str
    side: str
    line: int
    position: int
    hunk: str
    start_line: int | None = None
    is_whole_file: bool = False


@dataclass(eq=False, kw_only=True)
class ReviewComment(Writing):
    review: Review = field(repr=False)
    place: DiffLine
    in_reply_to: ReviewComment | None = field(default=None, repr=False)
    resolved_by: User | None = None  # Of the thread that it begins.


@dataclass(eq=False, kw_only=True)
class Release(Writing):
    tag: str
    draft: bool


@dataclass(eq=False, kw_only=True)
class IssueEvent(Entity):
    issue: Issue
    actor: User
    event: str
    created: int
    details: Json


@dataclass(eq=False, kw_only=True)
class Run(Entity):
    """A run of a workflow, with a check suite of its own. Without jobs it is queued."""
    sha: str
    created: int
    workflow: str = "CI"
    event: str = "pull_request"
    attempt: int = 1
    # Where these are not set, they follow from its jobs.
    status: str | None = None
    conclusion: str | None = None


@dataclass(eq=False, kw_only=True)
class Check(Entity):
    """A check run. One of GitHub Actions is also a job of its `run`, under the same id."""
    sha: str
    name: str
    conclusion: str | None
    updated: int
    run: Run | None = None
    attempt: int = 1
    summary: str | None = None
    log: str | None = ""  # None if GitHub has none.
    annotations: list[tuple[str, int, str]] = field(default_factory=list)  # Path, line, message.


@dataclass(eq=False, kw_only=True)
class Status(Entity):
    sha: str
    context: str
    state: str
    description: str | None
    target_url: str | None
    creator: User
    created: int


@dataclass(eq=False, kw_only=True, repr=False)
class Repository(Entity):
    hub: Hub
    owner: User
    name: str
    git: BareRepository
    default_branch: str
    created: int
    pushed: int
    private: bool = False
    archived: bool = False
    # Rules of its branches, which its own settings do not show.
    required_approvals: int = 0
    merge_methods: tuple[str, ...] = ("merge", "squash", "rebase")
    requires_up_to_date: bool = False
    has_merge_queue: bool = False
    signed: set[str] = field(default_factory=set)  # The commits that GitHub itself has made.
    parent: Repository | None = None
    former_names: set[str] = field(default_factory=set)
    roles: dict[str, str] = field(default_factory=dict)  # By lower-case login.
    issues: dict[int, Issue] = field(default_factory=dict)
    labels: list[str] = field(default_factory=DEFAULT_LABELS.copy)
    releases: list[Release] = field(default_factory=list)
    events: list[IssueEvent] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    statuses: list[Status] = field(default_factory=list)

    @property
    def full_name(self) -> str:
        return f"{self.owner.login}/{self.name}"

    @property
    def url(self) -> str:
        return f"{self.hub.url}/{self.full_name}"

    @property
    def live_issues(self) -> list[Issue]:
        return [issue for issue in list(self.issues.values()) if not issue.deleted]

    @property
    def pulls(self) -> list[Pull]:
        return [issue for issue in self.live_issues if isinstance(issue, Pull)]

    def role_of(self, user: User | None) -> str:
        if user is self.owner:
            return "admin"
        default = "none" if self.private else "read"
        return self.roles.get(user.login.lower(), default) if user else default

    def allows(self, user: User | None, role: str) -> bool:
        return ROLES.index(self.role_of(user)) >= ROLES.index(role)


@dataclass(eq=False, kw_only=True)
class App(Entity):
    slug: str
    bot: User
    private_key: Path
    installations: dict[int, User] = field(default_factory=dict)  # Accounts, by installation id.
    token_seconds: int = 3600
    token_lag: float = 1.0  # Seconds until all of GitHub knows a new token.


@dataclass
class Token:
    user: User
    expires: float = math.inf
    installed_on: User | None = None  # Set for an App's installation token.
    known_from: float = 0  # By time.monotonic().
    fine_grained: bool = False


@dataclass
class Quota:
    limit: int = 5000
    used: int = 0
    reset: int = 0


# Told (event, repository, sender, payload) of each change; the payload is made only on demand.
Listener = Callable[[str, Repository, User, Callable[[], Json]], None]


class Hub:
    def __init__(self, url: str, api_url: str, directory: Path) -> None:
        self.url = url
        self.api_url = api_url
        self.directory = directory
        self.lock = threading.RLock()
        self.skew = 0.0  # Seconds that GitHub's clock is ahead of this machine's.
        self.users: dict[str, User] = {}
        self.teams: list[Team] = []
        self.tokens: dict[str, Token] = {}
        self.quotas: dict[User | None, Quota] = {}
        self.repositories: list[Repository] = []
        self.search_quota = Quota(30)
        self.app: App | None = None
        self.listeners: list[Listener] = []
        self.log_url: Callable[[str], str] = str

    def now(self) -> int:
        return int(time.time() + self.skew)

    def user(self, login: str, type: str = "User") -> User:
        """The account of that name, made on first use."""
        kind = "Bot" if login.endswith("[bot]") else type
        return self.users.setdefault(login.lower(), User(login=login, type=kind))

    def quota(self, user: User | None) -> Quota:
        quota = self.quotas.setdefault(user, Quota(5000 if user else 60))
        if self.now() >= quota.reset:
            quota.used, quota.reset = 0, self.now() + 3600
        return quota

    def quota_of_search(self) -> Quota:
        if self.now() >= self.search_quota.reset:
            self.search_quota.used, self.search_quota.reset = 0, self.now() + 60
        return self.search_quota

    def add_repository(self, owner: User, name: str, default_branch: str) -> Repository:
        git = BareRepository(self.directory / f"{len(self.repositories)}.git", default_branch)
        repository = Repository(hub=self, owner=owner, name=name, git=git, created=self.now(),
                                pushed=self.now(), default_branch=default_branch)
        self.repositories.append(repository)
        return repository

    def find_repository(self, full_name: str) -> Repository | None:
        """Also finds one by a name that it used to have."""
        name = full_name.lower()
        current = (each for each in self.repositories if each.full_name.lower() == name)
        renamed = (each for each in self.repositories if name in each.former_names)
        return next(itertools.chain(current, renamed), None)

    def announce(self, event: str, repository: Repository, sender: User,
                 payload: Callable[[], Json]) -> None:
        for listener in self.listeners:
            listener(event, repository, sender, payload)
