"""Workers in the pods of a real cluster, and the daemon in one. The model is scripted."""

import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from kit import sample
from kit.config import merged, to_toml
from kit.daemon import PROGRAM
from kit.debian import root_with
from kit.kubernetes import MANIFESTS, NAMESPACE, NODE_ADDRESS, PROJECT_IMAGE, TEMPLATE, Cluster
from kit.messages import Response
from kit.model import call, once_told, publish, report, report_pull, run, steps
from kit.rig import MODEL_KEY_VARIABLE, TOKEN_VARIABLE
from kit.server import Server
from kit.story import Story
from kit.waiting import wait_for

WORK = ("echo one >committed && git add committed && git commit -qm One && echo two >staged && "
        "git add staged && echo three >>README.md && rm AGENTS.md")
STATE = "git log -1 --format=%s; git status --short; tail -n 1 README.md; cat untracked"
AS_LEFT = "One\n D AGENTS.md\n M README.md\nA  staged\n?? untracked\nthree\nfour\n"
# It does its work, and is then in a job until its pod goes.
INTERRUPTED = [run(WORK), call("write_file", path="untracked", content="four\n"),
               run("touch /tmp/waiting; sleep 900"), run(STATE),
               run("git add -A && git commit -qm More"), publish("More", "All of it."),
               report_pull("See")]
# Each prints its name if it succeeds.
TRESPASSES = {
    "a token": "ls /var/run/secrets /run/secrets",
    "the network": f"echo >/dev/tcp/{NODE_ADDRESS}/6443",
    "root": "[ $(id -u) = 0 ] || grep -q 'CapEff:.*[1-9a-f]' /proc/self/status",
    "new privileges": "grep -q 'NoNewPrivs:.0' /proc/self/status",
    "the hand's file": "touch /.superagent/hand || touch /.superagent/new",
    "the image": "touch /var/tmp/new",
    "the link's ends": "for p in $(hands); do ls /proc/$p/fd && exit; done; false",
    "the link's memory": "for p in $(hands); do : </proc/$p/mem && exit; done; false",
    "a second link": "python3 -c \"import socket; socket.socket(1, 5).connect("
                     "b'\\0superagent-init'.ljust(108, b'\\0'))\"",
}


class InPods(Story):
    def setUp(self):
        self.cluster = self.enterContext(Cluster())
        super().setUp()
        self.cluster.adopt(self.rig)
        self.rig.configure(policy={"mode": "off"})
        self.rig.set_recipe(image=PROJECT_IMAGE)

    def wait_for_no_pod(self):
        try:
            wait_for("the last pod to go", lambda: not self.cluster.items(), 20)
        except AssertionError:
            self.fail(self.cluster.kubectl("get", "pods,events", "-n", NAMESPACE))

    def waiting_pod(self):
        def find():
            for name in (pod["metadata"]["name"] for pod in self.cluster.items()):
                if not subprocess.run([*self.cluster.command, "exec", "-n", NAMESPACE, name, "--",
                                       "ls", "/tmp/waiting"], capture_output=True).returncode:
                    return name
        return self.rig.wait("the long job", find)

    def assert_nothing_was_lost(self, request, replies=2):
        self.rig.wait_for_reply(request.issue, "See http")
        *_, cut, state, _ = self.model.conversations("worker")[-1].jobs
        self.assertIsNone(cut["exit_code"])
        self.assertRegex(state["text"], r"^\[superagent: This is a new sandbox")
        self.assertEqual(state["text"].partition("]\n")[2], AS_LEFT)
        [pull] = self.repository.pulls
        self.assertEqual(pull.read("untracked"), "four\n")
        self.assertEqual(len(self.rig.replies(request.issue)), replies)
        self.wait_for_no_pod()


class Workers(InPods):
    def test_eight_mentions_give_eight_tested_pull_requests(self):
        self.cluster.close_network()
        self.rig.set_recipe(prepare="greet >~/prepared",
                            test=f"grep -q hello ~/prepared && {sample.TEST_COMMAND}")
        self.rig.start()
        requests = [self.rig.mention() for _ in range(8)]
        self.rig.wait("eight results",
                      lambda: all(len(self.rig.replies(each.issue)) == 2 for each in requests), 300)
        for each in requests:
            self.assertIn(sample.RESULT, each.issue.comments[-1].text)
        self.assertEqual(["**Tests passed:**" in pull.text and sample.FIX in pull.read("pages.py")
                          for pull in self.repository.pulls], [True] * 8)
        self.wait_for_no_pod()
        made = self.cluster.kubectl("get", "events", "-n", NAMESPACE, "--field-selector",
                                    "reason=Scheduled", "-o", "name").split()
        self.assertEqual((len(made), sum("-test-" in name for name in made)), (16, 8))
        self.assertEqual(self.daemon.status()["problems"], [])
        self.assertEqual(self.daemon.files_named("work.tar.gz"), [])

    def test_no_work_is_lost_with_a_pod_with_the_daemon_or_in_a_wait(self):
        self.cluster.close_network()
        self.model.worker = steps(*INTERRUPTED[:3], report("blocked", "Go on?"),
                                  once_told("Yes", INTERRUPTED[2].reply), *INTERRUPTED[2:])
        self.rig.start()
        request = self.rig.mention()
        self.cluster.kubectl("delete", "pod", "-n", NAMESPACE, self.waiting_pod())
        self.rig.wait_for_reply(request.issue, "Go on?")
        self.wait_for_no_pod()

        self.maya.comment(request.issue, "Yes.")
        self.waiting_pod()
        self.daemon.kill()
        wait_for("the pod to end by itself",
                 lambda: self.cluster.items()[0]["status"]["phase"] == "Succeeded")
        self.rig.start()
        self.cluster.kubectl("delete", "pod", "-n", NAMESPACE, self.waiting_pod())
        self.assert_nothing_was_lost(request, replies=3)

    def test_a_wait_keeps_what_a_deleted_branch_or_an_ignored_file_would_hide(self):
        self.cluster.close_network()
        self.maya.push(self.repository, "theirs", {"theirs": "1"})
        self.model.worker = steps(
            run("git merge -q --no-ff -m Merge origin/theirs && mkdir new && touch new/cache.log "
                "&& echo '*.log' >.gitignore"),
            call("write_file", path="new/file", content="kept\n"),
            report("blocked", "Go on?"), once_told("Yes", call("fetch")),
            run("cat new/file; git log --all --format=%s >/dev/null && git show HEAD^2:theirs"),
            report("failed", "Looked."))
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait_for_reply(request.issue, "Go on?")
        self.wait_for_no_pod()
        self.repository.git.run("update-ref", "-d", "refs/heads/theirs")
        # Its fetch prunes the daemon's mirror.
        self.rig.wait_for_reply(self.rig.mention("@agent another").issue, "Go on?")
        self.maya.comment(request.issue, "Yes.")
        self.rig.wait_for_reply(request.issue, "Looked.")
        self.assertEqual(self.model.conversations("worker")[-1].jobs[-1]["text"].split("]\n")[-1],
                         "kept\n1")

    def test_with_room_for_one_pod_a_change_is_tested_and_a_broken_prepare_is_not_passed(self):
        self.cluster.close_network()
        self.cluster.kubectl("create", "quota", "one", "-n", NAMESPACE, "--hard=pods=1")
        wait_for("the quota", lambda: self.cluster.items("quota")[0]["status"])
        server = self.enterContext(Server())
        server.serve = lambda _: Response(200, b"a package")
        self.rig.set_recipe(test="true", network=[server.url.removeprefix("http://")], prepare=(
            f"python3 -c 'import urllib.request as r; r.urlopen(\"{server.url}\").read()' && "
            "! grep -s broken requirements.txt"))
        self.model.worker = steps(
            *(each for text in ("broken", "sound") for each in (
                run(f"echo {text} >requirements.txt && git add . && git commit -qm Need"),
                publish("Need", "A package."))), report_pull("See"))
        self.rig.configure(workers={"review_rounds": 0})
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait_for_reply(request.issue, "See http")
        self.assertIn("nothing was pushed",
                      self.model.conversations("worker")[-1].results("publish")[0])
        self.assertRegex(self.repository.pulls[0].text, r"\*\*Tests passed:\*\*.*sandbox\.\n")
        self.wait_for_no_pod()

    def test_an_open_network_is_refused_and_a_closed_pod_holds_its_jobs(self):
        def checkup():
            return [each for each in self.daemon.json("doctor", "acme/widgets")
                    if each["subject"].startswith(("machine", "acme/"))]

        server = self.enterContext(Server())
        server.serve = lambda _: Response(200, b"listed")
        self.rig.set_recipe(network=[server.url.removeprefix("http://")], test="python3 pages.py")
        script = ("hands() { grep -l '^Name:.hand' /proc/*/status | cut -d/ -f3; }\n"
                  + "".join(f'if (timeout 2 bash -c "$(declare -f hands); "{shlex.quote(probe)}) '
                            f'>/dev/null 2>&1; then echo "{name}"; fi\n'
                            for name, probe in TRESPASSES.items())
                  + "[ $(hands | wc -l) -ge 5 ] && python3 -c 'import urllib.request as r; "
                  f"print(r.urlopen(\"{server.url}\").read().decode())'")
        secrets = "cat /proc/*/environ /proc/*/cmdline 2>/dev/null | tr '\\0' ' '"
        self.model.worker = steps(run(script), run(secrets), report("ready", "Looked."))

        for finding in checkup():
            self.assertFalse(finding["ok"], finding)
            self.assertIn(f"network is open: it reaches {NODE_ADDRESS}:6443", finding["text"])
        self.wait_for_no_pod()
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait_for_reply(request.issue, "waits for a machine")
        self.assertIn("network is open", self.daemon.cli("status").stdout)
        self.assertEqual(self.model.conversations("worker"), [])

        self.cluster.close_network()
        self.rig.wait_for_reply(request.issue, "Looked.")
        self.assertEqual(self.model.conversations("worker")[-1].jobs[0]["text"], "listed\n")
        for secret in (self.rig.token, self.rig.model_key):
            self.assertEqual(self.rig.places_holding(secret), [])
        self.assertEqual([each["ok"] for each in checkup()], [True] * 3)
        self.wait_for_no_pod()

    def test_what_keeps_a_pod_from_starting_is_shown_and_waited_out(self):
        kubectl = self.cluster.kubectl
        self.cluster.close_network()
        self.github.add_repository("acme/gears", sample.FILES, {"agent": "write", "maya": "admin"})
        self.rig.configure(github={"repositories": ["acme/widgets", "acme/gears"]},
                           repositories={"acme/gears": {"image": "localhost:1/later:1"}})
        self.model.worker = steps(run("true"), report("ready", "It ran."))
        self.rig.start()

        def wait_out(reason, mend, repository=self.repository):
            request = self.maya.open_issue(repository, "A wish", "@agent try")
            self.rig.wait(reason, lambda: any(reason in each["text"] and each["held"] == 1
                                              for each in self.daemon.status()["problems"]))
            self.assertEqual(self.daemon.status()["tickets"]["working"], 0)
            mend()
            self.rig.wait_for_reply(request, "It ran.")
            self.wait_for_no_pod()

        kubectl("cordon", "node1")
        wait_out("Unschedulable: 0/1 nodes are available", lambda: kubectl("uncordon", "node1"))
        kubectl("create", "quota", "none", "-n", NAMESPACE, "--hard=pods=0")
        wait_for("the quota", lambda: self.cluster.items("quota")[0]["status"])
        wait_out("exceeded quota: none",
                 lambda: kubectl("delete", "quota", "none", "-n", NAMESPACE))
        kubectl("delete", "rolebinding", "superagent", "-n", NAMESPACE)
        wait_out('cannot create resource "pods"',
                 lambda: kubectl("apply", "-f", MANIFESTS / "workers.yaml"))

        def mend_image():
            self.rig.wait_for_reply(self.rig.mention().issue, "It ran.")
            self.cluster.add_image("localhost:1/later:1", {})
        wait_out("ErrImagePull", mend_image, self.github.hub.find_repository("acme/gears"))


class Daemon(InPods):
    def build_image(self):
        """By the Dockerfile, on a base that has the package's dependencies already."""
        context = Path(self.enterContext(tempfile.TemporaryDirectory())) / "context"
        buildah = ["buildah", "--root", context.with_name("layers"), "--storage-driver", "overlay"]

        def output(*command):
            done = subprocess.run(["unshare", "--mount", *command], capture_output=True, text=True)
            assert done.returncode == 0, done
            return done.stdout.strip()

        output("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-B", context)
        shutil.copy(Cluster().programs / "kubectl", context)
        base = output(*buildah, "from", "scratch")
        output(*buildah, "add", base,
               root_with("bubblewrap, ca-certificates, gh, git, git-lfs, ripgrep, tmux"), "/")
        output(*buildah, "commit", base, "localhost/base")
        output(*buildah, "bud", "--runtime", "runc", "--network", "host", "--build-arg",
               "BASE=localhost/base", "-t", "superagent", "-f", MANIFESTS / "Dockerfile", context)
        archive = context / "image.tar"
        output(*buildah, "push", "superagent", f"docker-archive:{archive}:superagent:0.4.0")
        return archive

    def deploy(self):
        """As the manual says, but in the node's network, where the fakes are."""
        kubectl, state = self.cluster.kubectl, self.rig.directory / "volume"
        state.mkdir()
        shutil.chown(state, 1000, 1000)
        kubectl("apply", "-f", MANIFESTS / "daemon.yaml", "--warnings-as-errors")
        kubectl("label", "namespace", "superagent", "pod-security.kubernetes.io/enforce-")
        kubectl("set", "env", "-n", "superagent", "statefulset/superagent",
                "KUBERNETES_SERVICE_HOST=127.0.0.1", "KUBERNETES_SERVICE_PORT=6443")
        kubectl("patch", "-n", "superagent", "statefulset/superagent", "-p",
                json.dumps({"spec": {"template": {"spec": {"hostNetwork": True}}}}))
        kubectl("delete", "pod", "-n", "superagent", "--all")
        config = merged(self.rig.config, {
            "state_dir": "/state/superagent", "http": {"listen": "0.0.0.0:8470"},
            "machines": {"pods": {"kubectl": None, "template": "pod.yaml",
                                  "hand_image": "superagent:0.4.0"}}})
        kubectl("create", "configmap", "superagent", "-n", "superagent",
                f"--from-literal=config.toml={to_toml(config)}",
                f"--from-literal=pod.yaml={json.dumps(TEMPLATE)}")
        kubectl("create", "secret", "generic", "superagent", "-n", "superagent",
                *(f"--from-literal={name}={self.daemon.environment[name]}"
                  for name in (TOKEN_VARIABLE, MODEL_KEY_VARIABLE)))
        self.cluster.apply({"apiVersion": "v1", "kind": "PersistentVolume",
                            "metadata": {"name": "state"},
                            "spec": {"capacity": {"storage": "20Gi"},
                                     "hostPath": {"path": str(state)},
                                     "accessModes": ["ReadWriteOnce"]}})

    def cli(self, *arguments):
        return subprocess.run([*self.cluster.command, "exec", "-n", "superagent", "superagent-0",
                               "--", "superagent", *arguments], capture_output=True, text=True)

    def setUp(self):
        # apt cannot be reached from the cluster's network.
        image = self.build_image()
        super().setUp()
        self.cluster.import_image(image)

    def test_its_pod_is_deleted_in_mid_ticket(self):
        self.cluster.close_network()
        self.deploy()
        self.model.worker = steps(*INTERRUPTED)
        self.rig.wait("the daemon", lambda: '"ready":true' in self.cli("status", "--json").stdout,
                      120)
        checkup = self.cli("doctor")
        self.assertEqual(checkup.returncode, 0, checkup.stdout)
        self.cluster.kubectl("wait", "-n", "superagent", "pod/superagent-0",
                             "--for=condition=Ready")

        request = self.rig.mention()
        self.waiting_pod()
        self.cluster.kubectl("delete", "pod", "-n", "superagent", "superagent-0")
        self.assert_nothing_was_lost(request)
        self.assertEqual(json.loads(self.cli("status", "--json").stdout)["problems"], [])
