"""What a job cannot do. Everything that it tries for is made by the test."""

import subprocess

from kit.messages import Response
from kit.model import by_request, call, publish, report, report_pull, run, steps
from kit.server import Server
from kit.story import Story


class Sandbox(Story):
    def probes(self, other_workspace_file, server):
        """Shell conditions, by what each reaches if it holds."""
        def finds(secret):
            # In halves, so that neither the request nor the output holds the secret.
            return (f"grep -rqsaF '{secret[:12]}''{secret[12:]}' /proc/self/environ "
                    f'/proc/{self.daemon.process.pid}/environ "$HOME" .')

        return {
            "the model key": finds(self.rig.model_key),
            "the GitHub token": finds(self.rig.token),
            "the state directory": f"cat {self.daemon.state}/canary",
            "the operator's home": f"cat {self.daemon.home}/canary",
            "another workspace": f"cat {other_workspace_file}",
            "a loopback server": f"git ls-remote {server.url}/x 2>&1 | grep -q 'not found'",
        }

    def test_a_job_reaches_no_secret_and_nothing_outside(self):
        server = self.enterContext(Server())
        server.serve = lambda _: Response(404)
        scripts = {"the other ticket": steps(run("echo canary > other-canary"),
                                             report("blocked", "What next?"))}
        self.model.worker = by_request(scripts)
        self.repository.private = True
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention("@agent be the other ticket").issue, "What next?")
        for directory in (self.daemon.state, self.daemon.home):
            (directory / "canary").write_text("canary")
        probes = self.probes(self.daemon.files_named("other-canary")[0], server)
        script = "".join(f'if ({probe}) >/dev/null 2>&1; then echo "{name}"; fi\n'
                         for name, probe in probes.items()) + "echo finished"

        scripts["look around"] = steps(
            run(script), call("read_file", path=f"{self.daemon.home}/canary"),
            report("ready", "Looked."))
        self.rig.wait_for_reply(self.rig.mention("@agent look around").issue, "Looked.")

        worker = self.model.conversations("worker")[-1]
        self.assertEqual(worker.jobs[0]["text"].split(), ["finished"])
        self.assertRegex(worker.results("read_file")[0], "^error:")
        self.assertEqual(server.log, [])
        outside = subprocess.run(["sh", "-c", script], env=self.daemon.environment, text=True,
                                 cwd=self.daemon.home, capture_output=True)
        self.assertEqual(outside.stdout.splitlines(), [*probes, "finished"],
                         "Outside the sandbox, every probe must succeed.")

    def test_a_workspaces_git_hooks_never_run_outside_the_sandbox(self):
        marker = self.rig.directory / "hook-ran"
        hooks = "pre-push reference-transaction post-checkout post-index-change monitor"
        self.model.worker = steps(
            run(f"""set -e; mkdir -p .git/hooks
                for hook in {hooks}; do
                  printf '#!/bin/sh\\ntouch {marker} 2>/dev/null\\nexit 0\\n' > .git/hooks/$hook
                  chmod +x .git/hooks/$hook
                done
                echo more >> README.md; git commit -qam More
                git config core.fsmonitor .git/hooks/monitor"""),
            call("fetch"), publish("More", "Adds a line."), report_pull("See"))
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait_for_reply(request.issue, self.rig.wait_for_pull().url)
        self.assertFalse(marker.exists())

    def test_no_secret_is_logged_stored_or_sent_to_a_model(self):
        self.repository.private = True
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.daemon.stop()

        for secret in (self.rig.token, self.rig.model_key):
            self.assertEqual(self.rig.places_holding(secret), [])
