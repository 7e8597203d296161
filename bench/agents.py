"""Starts sessions of superagent or of a peer against the Stepper, each with its sandbox on."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Callable, ContextManager, Iterator, Mapping

from figures import pid_of
from kit.rig import Rig
from stepper import Stepper

# Gives the processes that stand at the top of all that the sessions run.
Agent = Callable[[Stepper, int], ContextManager[list[int]]]
# From a home folder and a model's address, makes the arguments and variables that start a peer.
Command = Callable[[Path, str], tuple[list[str], dict[str, str]]]

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "superagent" / "peers"
DSH_PARTS = ("anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants "
             "output-retention sandbox scope session-telemetry session-title-llm shell spill "
             "subagent-in-process-driver timeout workflow").split()
# dsh 0.1.0-rc.8 starts only with its parts, and these versions of Cordis, named outright.
PACKAGES = ["@openai/codex@0.177.4", "opencode-ai@1.19.5",
            "@deepseek-ai/dsh@0.1.0-rc.8", "@deepseek-ai/cordis@4.0.1",
            *(f"@deepseek-ai/dsh-{part}@0.1.0-rc.8" for part in DSH_PARTS),
            *(f"@deepseek-ai/cordis-plugin-{plugin}" for plugin in
              ("group@1.0.1", "hmr@1.0.16", "include@1.0.6", "loader@1.0.2", "timer@1.1.3"))]
CODEX_CONFIG = """model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {plugins = false, apps = false, daemon_updates = false}
[model_providers.mock]
name = "mock"
wire_api = "responses"
"""


def install_peers() -> None:
    """Needs npm, and micromamba for a Node that is new enough for dsh."""
    if not (CACHE / "node_modules/opencode-ai").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", CACHE, "--legacy-peer-deps",
                        "--ignore-scripts", *PACKAGES], check=True)
    if not (CACHE / "node/bin/node").exists():
        subprocess.run(["micromamba", "create", "-y", "-p", CACHE / "node", "-c", "conda-forge",
                        "nodejs=26"], check=True)


def request_work(rig: Rig, count: int) -> None:
    lines = (json.dumps({"key": f"k{n}", "thread": f"t{n}", "sender": "bench",
                         "text": f"task {n}", "standing": "explicit"}) for n in range(count))
    rig.daemon.cli("emit", stdin="\n".join(lines)).check_returncode()


@contextmanager
def superagent(model: Stepper, sessions: int) -> Iterator[list[int]]:
    with Rig(model) as rig:
        rig.configure(workers={"max": sessions}, github={"poll_seconds": 5},
                      budget={"ticket_requests": 2 * model.steps, "daily_tokens": 10**12})
        rig.start()
        request_work(rig, sessions)
        yield [pid_of(rig)]


@contextmanager
def peer_session(command: Command, url: str, prompt: str,
                 files: Mapping[str, str] = {}) -> Iterator["subprocess.Popen[bytes]"]:
    # Codex will not make its helpers below the system's temporary folder.
    with tempfile.TemporaryDirectory(dir=CACHE, ignore_cleanup_errors=True) as folder:
        home = Path(folder)
        (home / "work").mkdir()
        (home / "tmp").mkdir()
        for name, text in files.items():
            (home / "work" / name).parent.mkdir(exist_ok=True)
            (home / "work" / name).write_text(text)
        arguments, variables = command(home, url)
        with subprocess.Popen(
                [*arguments, prompt], cwd=home / "work", stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                env={"PATH": f"{CACHE}/node/bin:{os.defpath}", "HOME": str(home),
                     "SHELL": "/bin/bash", "LANG": "C.UTF-8", **variables}) as process:
            try:
                yield process
            finally:
                process.terminate()


def _codex(home: Path, url: str) -> tuple[list[str], dict[str, str]]:
    program = next(CACHE.glob("node_modules/@openai/codex-*/vendor/*/bin/codex"))
    (home / "config.toml").write_text(f'{CODEX_CONFIG}base_url = "{url}"\n')
    return ([str(program), "exec", "--strict-config", "--skip-git-repo-check", "--sandbox",
             "workspace-write"], {"CODEX_HOME": str(home)})


def _dsh(home: Path, url: str) -> tuple[list[str], dict[str, str]]:
    return ([str(CACHE / "node_modules/.bin/dsh"), "--profile", "headless"],
            {"DSH_HOME": str(home / "dsh"), "DSH_TELEMETRY_MODE": "DISABLED",
             "DSH_PERMISSION_MODE": "workspace-write", "DEEPSEEK_BASE_URL": url,
             "DEEPSEEK_API_KEY": "mock", "TMPDIR": str(home / "tmp")})


def _opencode(home: Path, url: str) -> tuple[list[str], dict[str, str]]:
    program = min(CACHE.glob("node_modules/opencode-linux-*/bin/opencode"))
    provider = {"npm": "@ai-sdk/openai-compatible", "models": {"mock": {}},
                "options": {"baseURL": url, "apiKey": "mock"}}
    config = {"model": "mock/mock", "enabled_providers": ["mock"], "share": "disabled",
              "provider": {"mock": provider}}
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return ([str(program), "run", "--pure"],
            {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true",
             **{f"OPENCODE_DISABLE_{each}": "1" for each in off}})


PEERS: dict[str, Command] = {"Codex": _codex, "dsh": _dsh, "opencode": _opencode}


def peer(name: str) -> Agent:
    @contextmanager
    def agent(model: Stepper, sessions: int) -> Iterator[list[int]]:
        with ExitStack() as stack:
            yield [stack.enter_context(peer_session(PEERS[name], f"{model.url}/{n}/v1",
                                                    "Count.")).pid for n in range(sessions)]
    return agent


def isolate(script: str) -> None:
    """Installs the peers, and starts the script again in a namespace that has loopback only."""
    if "--inside" not in sys.argv:
        install_peers()
        os.execvp("unshare", ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"',
                              "sh", sys.executable, script, "--inside"])
