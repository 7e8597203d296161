"""The real daemon, gh, git and sandbox, between the fake GitHub and a stand-in for the model."""

import secrets
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Callable, Self, TypeVar

from kit import sample
from kit.config import merged
from kit.daemon import Daemon
from kit.github import Comment, FakeGitHub, Issue, Pull
from kit.github.bare import Files
from kit.messages import Json
from kit.model.endpoint import ChatEndpoint
from kit.server import unused_address
from kit.transcript import message_text
from kit.waiting import PATIENCE, wait_for

if TYPE_CHECKING:  # Only the chats need packages beyond the standard library.
    from kit.chat import FakeChat, Said

T = TypeVar("T")
Chat = TypeVar("Chat", bound="FakeChat")

AGENT = "agent"
ROLES = {AGENT: "write", "maya": "admin"}
MODEL_KEY_VARIABLE = "MODEL_API_KEY"
TOKEN_VARIABLE = "GH_ENTERPRISE_TOKEN"  # What gh uses for any host but github.com.


class Rig:
    """`maya` maintains acme/widgets; `stranger` has no access. The caller closes `model`."""

    def __init__(self, model: ChatEndpoint, files: Files = sample.FILES,
                 enterprise: bool = False) -> None:
        self._cleanups = ExitStack()
        self.directory = Path(self._cleanups.enter_context(
            tempfile.TemporaryDirectory(prefix="superagent-")))
        self.model = model
        self.github = self._cleanups.enter_context(
            FakeGitHub(self.directory / "github", enterprise))
        self.repository = self.github.add_repository("acme/widgets", files, ROLES)
        self.maya = self.github.person("maya")
        self.stranger = self.github.person("stranger")

        self.token = self.github.token_for(AGENT)
        self.model_key = model.key = f"sk-{secrets.token_hex(16)}"
        self.daemon = Daemon(self.directory)
        self._cleanups.callback(self.daemon.check_sanitizers)
        self._cleanups.callback(self.daemon.stop)
        self.daemon.environment |= {TOKEN_VARIABLE: self.token, MODEL_KEY_VARIABLE: self.model_key}

        endpoint = {"api": "openai-chat", "base_url": f"{model.url}/v1", "name": "stand-in",
                    "api_key_env": MODEL_KEY_VARIABLE, "context_tokens": model.context_tokens}
        self.chats: list["FakeChat"] = []
        self.config: Json = {}
        self.configure(models={"router": endpoint, "worker": endpoint},
                       github={"repositories": [self.repository.full_name], "poll_seconds": 0.2,
                               "api_url": self.github.api_url, "write_interval_ms": 0},
                       timing={"retry_base_ms": 50, "settle_ms": 500})

    def configure(self, **tables: Json | None) -> None:
        """Merges these into the config file."""
        self.config = merged(self.config, tables)
        self.daemon.write_config(self.config)

    def set_recipe(self, **keys: object) -> None:
        """Merges these into the repository's own table."""
        self.configure(repositories={self.repository.full_name: keys})

    def join(self, chat: Chat) -> Chat:
        """Puts the agent in this chat service too, and closes it at the end."""
        self.chats.append(self._cleanups.enter_context(chat))
        self.daemon.environment |= chat.environment()
        self.configure(**{chat.name: chat.config()})
        return chat

    def listen_for_webhooks(self) -> tuple[str, str]:
        """Has the daemon take webhooks once it is started. Gives their address and secret."""
        address = unused_address()
        self.daemon.environment["WEBHOOK_SECRET"] = secret = "a webhook secret"
        self.configure(github={"webhook_listen": address, "webhook_secret_env": "WEBHOOK_SECRET"})
        return f"http://{address}/github", secret

    def start(self) -> None:
        self.daemon.launch()
        self.wait("the daemon to be ready", self.daemon.is_ready)

    def wait(self, what: str, condition: Callable[[], T | None], seconds: float = PATIENCE) -> T:
        """Fails at once if the daemon has died or a fake has failed."""
        def checked() -> T | None:
            process = self.daemon.process
            if process and process.poll() is not None:
                raise AssertionError(f"The daemon exited with {process.returncode} "
                                     f"during the wait for {what}.")
            self.check_fakes()
            return condition()
        return wait_for(what, checked, seconds)

    def check_fakes(self) -> None:
        problems = self.github.errors + self.model.errors + self.model.rejected
        problems += [error for chat in self.chats for error in chat.errors]
        if problems:
            raise AssertionError(f"A fake failed, or refused a model request: {problems[0]}")

    def mention(self, text: str = sample.REQUEST) -> Comment:
        """Maya opens an issue and says this in a comment."""
        issue = self.maya.open_issue(self.repository, "parse() loses pages",
                                     '`parse("1-3,7")` gives `[1, 2]`.')
        return self.maya.comment(issue, text)

    def replies(self, issue: Issue) -> list[Comment]:
        return [each for each in issue.comments if each.author in (AGENT, f"{AGENT}[bot]")]

    def wait_for_reply(self, issue: Issue, containing: str) -> Comment:
        return self.wait(f"a reply on #{issue.number} with {containing!r}", lambda: next(
            (each for each in self.replies(issue) if containing in each.text), None))

    def wait_for_answer(self, chat: "FakeChat", to: "Said", containing: str) -> None:
        self.wait(f"an answer in {chat.name} with {containing!r}",
                  lambda: any(containing in each for each in chat.answers(to)))

    def wait_for_pull(self) -> Pull:
        """The first pull request of the agent's."""
        return self.wait("a pull request", lambda: next(
            (each for each in self.repository.pulls if each.head.startswith("agent/")), None))

    def wait_for_polls(self) -> None:
        """Returns once the daemon has had the chance to see all comments and issues so far."""
        def polls() -> int:
            return min(len(self.github.requests(f"^GET .*/repos/.*/{path}$"))
                       for path in ("issues", "issues/comments"))
        wanted = polls() + 3
        self.wait("three more polls", lambda: polls() >= wanted)

    def wait_for_checks(self, pull: Pull) -> None:
        """Returns once the daemon has judged the head's checks as they are now, and is idle."""
        def polls() -> int:
            return len(self.github.requests(f"^GET .*/commits/{pull.head_sha}/status$"))
        wanted = polls() + 10  # A pass must last for six.
        self.wait("ten more polls of the checks", lambda: polls() >= wanted)
        self.wait("the daemon to be idle", self.daemon.is_idle)

    def settle(self) -> None:
        """Waits until nothing more will happen. Call it before asserting that something did not."""
        self.wait("the daemon to be idle", self.daemon.is_idle)
        self.wait_for_polls()
        self.wait("the daemon to be idle", self.daemon.is_idle)

    def places_holding(self, secret: str) -> list[str]:
        """Searches the log, the state directory with its workspaces, and the model's requests."""
        places = {str(file): file.read_bytes() for file in
                  [self.daemon.log_file, *self.daemon.state.rglob("*")] if file.is_file()}
        places["a model request"] = b"".join(request.body for request in self.model.log)
        return [name for name, data in places.items() if secret.encode() in data]

    def diagnosis(self) -> str:
        status = self.daemon.cli("status")
        calls = [str(each) for each in self.github.log if each.status != 304]
        sections = {"The daemon's log": self.daemon.log().splitlines()[-40:],
                    "status": [status.stdout + status.stderr],
                    "The last requests to GitHub, 304s left out": calls[-25:]}
        for chat in self.chats:
            sections[f"The last requests to {chat.name}"] = list(map(str, chat.log[-25:]))
        for role in ("router", "worker"):
            for last in self.model.conversations(role)[-1:]:
                sections[f"The end of the last {role} request ({last.request})"] = [
                    message_text(message)[:1500] for message in last.messages[1:][-6:]]
        return "".join(f"\n----- {title}\n" + "\n".join(lines) for title, lines in sections.items())

    def close(self) -> None:
        self._cleanups.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
