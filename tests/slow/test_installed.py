"""superagent as an operator installs it. GitHub is the fake, and the model is scripted."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from shutil import which

from kit import sample
from kit.config import to_toml
from kit.daemon import PROGRAM, ROOT, Daemon
from kit.debian import Container, root_with
from kit.model import report_pull, run, steps
from kit.rig import MODEL_KEY_VARIABLE, TOKEN_VARIABLE
from kit.story import Story

HOME = "/home/agent"
DAEMON, WATCHDOG = "superagent@agent", "superagent-watchdog@agent"


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done
    return done.stdout.strip()


def build_packages(folder):
    """The daemon's and the hand's."""
    output("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-B", folder)
    return [next(folder.glob(f"{name}_*.deb")) for name in ("superagent", "superagent-hand")]


def depends(package):
    return output("dpkg-deb", "--field", package, "Depends")


class InstalledDaemon(Daemon):
    """The CLI and the default config of the account `agent` in a container."""

    def __init__(self, container, secrets):
        self.container, self.process = container, None
        self.environment = {"HOME": HOME, **secrets}

    def run(self, *command, stdin=""):
        return self.container.run(*command, user="agent", stdin=stdin, environment=self.environment)

    def write_config(self, config):
        self.container.shell(f"cd {HOME}; mkdir -p .config/superagent; "
                             "cat > .config/superagent/config.toml", "agent", to_toml(config))

    def cli(self, *arguments, stdin=""):
        return self.run("superagent", *arguments, stdin=stdin)

    def log(self):
        return self.cli("logs").stdout + self.container.run("sh", "-c", "journalctl -n 15").stdout


class FromThePackage(Story):
    def install(self, init, *more):
        self.package, self.hand = build_packages(self.rig.directory / "packages")
        root = root_with(depends(self.hand), depends(self.package), *more)
        self.container = self.enterContext(Container(root, self.rig.directory, init))
        self.secrets = {TOKEN_VARIABLE: self.rig.token, MODEL_KEY_VARIABLE: self.rig.model_key}
        self.daemon = self.rig.daemon = InstalledDaemon(self.container, self.secrets)
        self.container.shell("useradd --create-home --shell /bin/bash agent")
        self.dpkg_install(self.package)
        self.rig.configure(policy={"mode": "off"})
        self.model.worker = steps(*sample.add_file("first"), report_pull("See"))

    def dpkg_install(self, package):
        return self.container.shell(f"dpkg --install {self.container.add_file(package)}")

    def assert_succeeds(self, *command):
        done = self.daemon.run(*command)
        self.assertEqual(done.returncode, 0, done)

    def assert_pull_for(self, request):
        pull = self.rig.wait_for_pull()
        self.rig.wait_for_reply(request.issue, pull.url)
        self.assertEqual(pull.read("first"), "changed\n")


class UnderTmux(FromThePackage):
    def test_the_declared_dependencies_take_a_mention_to_a_pull_request(self):
        self.install("sleep infinity")
        self.assert_succeeds("superagent", "doctor")
        self.assert_succeeds("superagent-tmux", "start")
        self.rig.wait("the daemon to be ready", self.daemon.is_ready)

        self.dpkg_install(self.hand)
        self.assert_succeeds("superagent-hand", "--version")
        self.container.shell("dpkg --purge superagent-hand")
        self.assertIn("superagent-tmux restart", self.dpkg_install(self.package))
        self.assert_pull_for(self.rig.mention())
        self.assert_succeeds("superagent-tmux", "stop")
        self.assertFalse(self.daemon.status()["running"])


class UnderSystemd(FromThePackage):
    def setUp(self):
        super().setUp()
        self.install("/lib/systemd/systemd", "systemd")
        self.daemon.environment = {"HOME": HOME}
        self.wait_for_boot()

    def wait_for_boot(self):
        self.rig.wait("systemd", lambda: self.container.run(
            "systemctl", "is-system-running").stdout.strip() in ("running", "degraded"))

    def write_secrets(self):
        self.container.shell("install -D -m 640 -g agent /dev/null /etc/superagent/agent.env; "
                             "cat > /etc/superagent/agent.env", stdin="".join(
                                 f"{name}={value}\r\n" for name, value in self.secrets.items()))

    def enable(self):
        self.write_secrets()
        self.container.shell(f"systemctl enable --now {DAEMON}")
        return self.wait_for_daemon()

    def shown(self, unit, property):
        return self.container.shell(f"systemctl show --value --property {property} {unit}")

    def wait_for_daemon(self, other_than="0"):
        """One that systemd runs, with its Watchdog."""
        self.rig.wait("a daemon", lambda: self.shown(DAEMON, "MainPID") not in ("0", other_than)
                      and self.daemon.is_ready() and self.daemon.status()["watchdog"]["running"])
        process = self.shown(DAEMON, "MainPID")
        self.assertEqual(self.container.shell(f"cat {HOME}/.local/state/superagent/lock"), process)
        return process

    def wait_for_state(self, state):
        self.rig.wait(state, lambda: self.shown(DAEMON, "ActiveState") == state)

    def test_a_reboot_in_the_middle_of_a_job_an_upgrade_and_a_removal(self):
        self.model.worker = steps(run("touch begun; sleep 600"), *sample.add_file("first"),
                                  report_pull("See"))
        self.enable()
        self.assertEqual(
            self.container.shell(f"systemd-analyze verify --man=no {DAEMON}.service 2>&1"), "")
        request = self.rig.mention()
        self.rig.wait("the job", lambda: self.container.shell(f"find {HOME} -name begun"))
        self.container.reboot()
        self.wait_for_boot()
        self.assert_pull_for(request)
        self.assertEqual([job["exit_code"] for job in self.model.conversations("worker")[-1].jobs],
                         [None, 0])
        before, watchdog = self.wait_for_daemon(), self.shown(WATCHDOG, "MainPID")
        self.assertEqual(self.daemon.status()["watchdog"]["incidents"], [])
        self.container.shell(f"systemctl reload {DAEMON}")

        self.dpkg_install(self.package)
        self.wait_for_daemon(other_than=before)
        self.assertNotEqual(self.shown(WATCHDOG, "MainPID"), watchdog)
        self.container.shell("dpkg --purge superagent")
        self.assertNotIn("superagent", self.container.shell("cat /proc/[0-9]*/comm || true"))
        self.assertEqual(self.container.shell("find /usr /etc/systemd -name '*superagent*'"), "")

    def test_a_crash_or_a_hang_is_mended_and_a_stop_lasts(self):
        self.rig.configure(watchdog={"hung_seconds": 15})
        first = self.enable()
        self.container.shell(f"kill -KILL {first}")
        second = self.wait_for_daemon(other_than=first)
        self.assertIn("ended without being told to", self.daemon.cli("status").stdout)
        self.container.shell(f"kill -STOP {second}")
        third = self.wait_for_daemon(other_than=second)
        self.assertIn("was killed", self.daemon.cli("status").stdout)
        self.assertNotIn("Starting the daemon", self.daemon.cli("logs", "--watchdog").stdout)

        watchdog = self.shown(WATCHDOG, "MainPID")
        self.container.shell(f"kill -KILL {watchdog}")
        self.rig.wait("a Watchdog", lambda: self.shown(WATCHDOG, "MainPID") not in ("0", watchdog))
        self.assertEqual(self.wait_for_daemon(), third)

        # A unit that is to be restarted is "activating" meanwhile, and never "inactive".
        self.assert_succeeds("superagent", "shutdown")
        self.wait_for_state("inactive")
        self.dpkg_install(self.package)
        self.assertEqual(self.shown(DAEMON, "ActiveState"), "inactive")
        self.container.shell(f"systemctl start {DAEMON}")
        self.container.shell(f"kill -ALRM {self.wait_for_daemon()}")
        self.wait_for_state("inactive")
        self.container.shell(f"systemctl start {DAEMON}; systemctl stop {DAEMON}")
        self.rig.wait("no Watchdog", lambda: self.shown(WATCHDOG, "ActiveState") == "inactive")

    def test_a_missing_key_and_too_much_hardening_are_named(self):
        self.assertNotEqual(self.container.run("systemctl", "start", DAEMON).returncode, 0)
        self.wait_for_state("failed")
        self.rig.wait("the journal", lambda: MODEL_KEY_VARIABLE in self.container.shell(
            f"journalctl --unit {DAEMON}"))

        self.container.shell(f"cd /etc/systemd/system; mkdir {DAEMON}.service.d; "
                             f"cat > {DAEMON}.service.d/more.conf; systemctl daemon-reload",
                             stdin="[Service]\nRestrictNamespaces=yes\n")
        self.enable()
        self.rig.wait("the problem", lambda: "RestrictNamespaces" in self.daemon.cli(
            "status").stdout)


class FromAClone(Story):
    def test_the_script_builds_it_and_takes_a_mention_to_a_pull_request(self):
        clone = self.rig.directory / "clone"
        output("git", "clone", "--quiet", f"file://{ROOT}", clone)
        environment = self.daemon.environment | {
            "TMUX_TMPDIR": str(self.rig.directory),
            "CCACHE_DIR": output("ccache", "--get-config", "cache_dir"),
            "CCACHE_MAXSIZE": output("ccache", "--get-config", "max_size")}
        script = clone / "scripts/superagent"
        self.addCleanup(output, script, "stop", env=environment)
        output(script, "start", env=environment, cwd=self.daemon.home)

        self.rig.wait("the daemon to be ready", self.daemon.is_ready)
        process = int((self.daemon.state / "lock").read_text())
        self.assertEqual(os.readlink(f"/proc/{process}/exe"), str(clone / "build/superagent"))
        self.assert_fixed_once(self.rig.mention())


@unittest.skipUnless(which("lintian"), "This needs lintian.")
class Policy(unittest.TestCase):
    def test_lintian_has_no_error_or_warning(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        output("lintian", "--allow-root", "--fail-on", "error,warning", *build_packages(folder))
