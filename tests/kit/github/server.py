"""The fake GitHub as a server, and how a test sets it up."""

import secrets
import subprocess
from email.utils import formatdate
from pathlib import Path

from kit.github import ci
from kit.github.attachments import Attachments
from kit.github.bare import Files
from kit.github.gateway import serve_api
from kit.github.lfs import BATCH_PATH, Lfs
from kit.github.log_host import LogHost
from kit.github.people import Person
from kit.github.routing import Refusal
from kit.github.smart_http import GIT_PATH, serve_git
from kit.github.state import App, Check, Hub, Pull, Repository, Run, Team, Token
from kit.github.webhooks import Webhook
from kit.messages import Request, Response
from kit.server import Server


class FakeGitHub(Server):
    def __init__(self, directory: Path, enterprise: bool = False) -> None:
        """`enterprise` puts REST under /api/v3 and GraphQL at /api/graphql."""
        super().__init__()
        self._rest = "/api/v3" if enterprise else ""
        self._graphql = "/api/graphql" if enterprise else "/graphql"
        self.api_url = self.url + self._rest
        self.hub = Hub(self.url, self.api_url, directory)
        self.attachments = Attachments(self.hub)
        self.lfs = Lfs(self.hub)
        self.log_host = LogHost(self.hub)
        self.hub.log_url = self.log_host.offer
        self._webhooks: list[Webhook] = []

    def person(self, login: str) -> Person:
        return Person(self.hub, login)

    def token_for(self, login: str, fine_grained: bool = False) -> str:
        secret = ("github_pat_" if fine_grained else "ghp_") + secrets.token_hex(18)
        self.hub.tokens[secret] = Token(self.hub.user(login), fine_grained=fine_grained)
        return secret

    def add_repository(self, full_name: str, files: Files, roles: dict[str, str] | None = None,
                       private: bool = False, default_branch: str = "main") -> Repository:
        """Without files it has no commit. An owner that is new becomes an organisation."""
        owner, name = full_name.split("/")
        with self.hub.lock:
            repository = self.hub.add_repository(self.hub.user(owner, "Organization"), name,
                                                 default_branch)
            repository.private = private
            for login, role in (roles or {}).items():
                repository.roles[self.hub.user(login).login.lower()] = role
            if files:
                repository.git.commit(default_branch, None, files, "Start the project", owner)
        return repository

    def add_team(self, organisation: str, slug: str, members: list[str]) -> None:
        self.hub.teams.append(Team(organisation=self.hub.user(organisation), slug=slug,
                                   members=[self.hub.user(each) for each in members]))

    def queue_run(self, repository: Repository, sha: str, workflow: str = "CI",
                  event: str = "pull_request") -> Run:
        """It has no check runs until `set_check` gives it some. Earlier runs stay."""
        with self.hub.lock:
            return ci.queue_run(repository, sha, workflow, event)

    def set_check(self, repository: Repository, sha: str, name: str, conclusion: str | None,
                  log: str | None = "", summary: str | None = None, actions: bool = True,
                  run: Run | None = None) -> Check:
        """No `conclusion` means that it is running. Only a check of Actions has a log.

        Without `run` it joins the newest run of CI, or a new one if it has ended in that.
        """
        with self.hub.lock:
            if actions and not run:
                run = ci.run_for(repository, sha, name)
            return ci.set_check(repository, sha, name, conclusion, log, summary, run)

    def merge_from_queue(self, pull: Pull) -> None:
        with self.hub.lock:
            assert pull.merge_from_queue, "It is not in the merge queue."
            pull.merge_from_queue()

    def add_webhook(self, url: str, secret: str) -> Webhook:
        self._webhooks.append(Webhook(url, secret))
        self.hub.listeners.append(self._webhooks[-1].announce)
        return self._webhooks[-1]

    def install_app(self, slug: str) -> App:
        """Registers an App with a new key, with write access to every repository so far."""
        key = self.hub.directory / "app-key.pem"
        subprocess.run(["openssl", "genrsa", "-traditional", "-out", str(key), "2048"],
                       check=True, capture_output=True)
        app = self.hub.app = App(slug=slug, bot=self.hub.user(f"{slug}[bot]"), private_key=key)
        for repository in self.hub.repositories:
            repository.roles[app.bot.login] = "write"
            app.installations[repository.owner.id + 10**9] = repository.owner
        return app

    def common_headers(self) -> dict[str, str]:
        return {"Date": formatdate(self.hub.now(), usegmt=True)}

    def rest_path(self, request: Request) -> str | None:
        """The path below `api_url`; None for git, GraphQL and anything else."""
        if (GIT_PATH.fullmatch(request.path) or request.path.endswith("/graphql")
                or BATCH_PATH.fullmatch(request.path)
                or not request.path.startswith(f"{self._rest}/")):
            return None
        return request.path.removeprefix(self._rest)

    def serve(self, request: Request) -> Response:
        if git := GIT_PATH.fullmatch(request.path):
            return serve_git(self.hub, request, git[1], git[2])
        if batch := BATCH_PATH.fullmatch(request.path):
            return self.lfs.batch(request, batch[1])
        if file := self.attachments.serve(request):
            return file
        path = "/graphql" if request.path == self._graphql else self.rest_path(request)
        if not path:
            return Refusal(404, "Not Found").response
        with self.hub.lock:
            # Dated under the lock, so that no later change can bear an earlier time.
            date = self.common_headers()
            response = self.attachments.with_html(request, serve_api(self.hub, request, path))
        response.headers |= date
        return response

    def close(self) -> None:
        super().close()
        self.lfs.close()
        self.log_host.close()
        with self.hub.lock:
            self.hub.listeners.clear()
        for webhook in self._webhooks:
            webhook.close()
