"""A real one-node Kubernetes in namespaces of its own. It enforces no network policy."""

import ctypes
import fcntl
import gzip
import hashlib
import json
import os
import subprocess
import tarfile
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from kit.daemon import PROGRAM, ROOT
from kit.debian import CACHE, root_with
from kit.images import ARCHITECTURE, layer, require
from kit.installing import from_conda_forge
from kit.messages import Json
from kit.rig import Rig
from kit.waiting import wait_for

STARTER = ROOT.parent / "shared/tools/one-node-kubernetes"
MANIFESTS = ROOT / "config/kubernetes"
NAMESPACE = "superagent-workers"
HAND_IMAGE = "localhost/hand:1"
PROJECT_IMAGE = "localhost/project:1"
NODE_ADDRESS = "10.78.0.1"  # As pods see it.
# Small, since the node has few cores.
TEMPLATE: Json = {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [
    {"name": "any", "resources": {"requests": {"cpu": "10m"}, "limits": {"memory": "1Gi"}}}]}}


def _enter(network: int) -> None:
    """Threads and children that this thread starts later are there too."""
    assert ctypes.CDLL(None).setns(network, 0) == 0


class Cluster:
    """While it runs, this thread is in its network, so make fakes and daemons afterwards."""

    def __init__(self) -> None:
        if not STARTER.exists() or not Path("/sys/fs/cgroup/unified").exists():
            raise unittest.SkipTest(f"This needs {STARTER}, and cgroups of version 1.")
        require("containerd", "runc", "iptables", "umoci", "skopeo")
        self._base = root_with("git, python3")
        self.programs = Path(from_conda_forge(
            "kubelet", "etcd", *(f"kubernetes-{part}=1.34.3"
                                 for part in ("server", "node", "client")))).parent
        self._cleanups = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanups:
            # Its control groups have fixed names.
            fcntl.flock(cleanups.enter_context((CACHE / "cluster.lock").open("w")), fcntl.LOCK_EX)
            self.directory = Path(cleanups.enter_context(tempfile.TemporaryDirectory()))
            cleanups.callback(self._starter, "down")
            self._starter("up")
            self.add_image(HAND_IMAGE, {"usr/libexec/superagent/superagent-hand":
                                        PROGRAM.with_name("superagent-hand").read_bytes()})
            self.add_image(PROJECT_IMAGE, {"opt/bin/greet": "#!/bin/sh\necho $GREETING\n"},
                           "PATH=/opt/bin:/usr/bin:/bin", "GREETING=hello")
            parent = (self.directory / "k/unshare.pid").read_text().strip()
            for place in ("thread-self", parent):
                network = cleanups.enter_context(open(f"/proc/{place}/ns/net")).fileno()
                cleanups.callback(_enter, network) if place != parent else _enter(network)
            self.kubectl("apply", "-f", MANIFESTS / "workers.yaml")
            wait_for("the namespace", lambda: self.items("serviceaccounts"))
            self._cleanups = cleanups.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanups.close()

    def _starter(self, *arguments: str | Path) -> None:
        done = subprocess.run([STARTER, *arguments], capture_output=True, env=os.environ | {
            "TOP": str(self.directory), "KUBE": str(self.programs.parent)})
        assert done.returncode == 0, done

    def import_image(self, archive: Path) -> None:
        self._starter("x", "ctr", "images", "import", archive)

    def add_image(self, name: str, files: dict[str, Any], *variables: str) -> None:
        """A least Debian with git and Python, and these on top."""
        base, top = self._base.with_suffix(".tar"), self.directory / "top.tar"
        if not base.exists():
            subprocess.run(["tar", "-cf", f"{base}.partial", "-C", self._base, "."], check=True)
            os.rename(f"{base}.partial", base)
        top.write_bytes(gzip.decompress(layer(files)))
        digests = [f"sha256:{hashlib.sha256(each.read_bytes()).hexdigest()}"
                   for each in (base, top)]
        config = {"architecture": ARCHITECTURE, "os": "linux", "config": {"Env": list(variables)},
                  "rootfs": {"type": "layers", "diff_ids": digests}}
        manifest = [{"Config": "config", "RepoTags": [name],
                     "Layers": ["0/layer.tar", "1/layer.tar"]}]
        archive = self.directory / "image.tar"
        archive.write_bytes(gzip.decompress(layer({"config": json.dumps(config),
                                                   "manifest.json": json.dumps(manifest)})))
        with tarfile.open(archive, "a") as packed:
            packed.add(base, "0/layer.tar")
            packed.add(top, "1/layer.tar")
        self.import_image(archive)

    @property
    def command(self) -> list[str]:
        return [str(self.programs / "kubectl"), f"--kubeconfig={self.directory}/k/kubeconfig",
                f"--cache-dir={self.directory}/cache"]

    def kubectl(self, *arguments: str | Path, stdin: str = "") -> str:
        done = subprocess.run([*self.command, *arguments], input=stdin, capture_output=True,
                              text=True)
        assert done.returncode == 0, done
        return done.stdout

    def apply(self, *objects: Json) -> None:
        self.kubectl("apply", "-f", "-", stdin="\n".join(map(json.dumps, objects)))

    def items(self, kind: str = "pods") -> list[Json]:
        return list(json.loads(self.kubectl("get", kind, "-n", NAMESPACE, "-o", "json"))["items"])

    def close_network(self) -> None:
        """Does to all pods what a plugin that enforces the policy would."""
        for chain in ("INPUT", "FORWARD"):
            subprocess.run(["iptables", "-I", chain, "-i", "cni0", "-j", "DROP"], check=True)

    def adopt(self, rig: Rig) -> None:
        """Has all work done in pods, with no more rights than the manifest's Role gives."""
        template = rig.directory / "pod.yaml"
        template.write_text(json.dumps(TEMPLATE))
        rig.configure(workers={"runs_on": ["pods"]}, machines={"pods": {
            "kind": "kubernetes", "slots": 8, "hand_image": HAND_IMAGE, "template": str(template),
            "kubectl": [*self.command, "--as=system:serviceaccount:superagent:superagent"]}})
