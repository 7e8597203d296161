"""Tickets on a real one-node Slurm, which runs with munge in namespaces of its own."""

import os
import shutil
import socket
import subprocess
import sys
import threading

from kit import sample
from kit.model import run, steps
from kit.sshd import HAND
from kit.story import Story
from kit.waiting import wait_for

TICKETS = 8
PROGRAMS = ("munged", "mungekey", "slurmctld", "slurmd", "srun", "ip")
INSIDE = "SUPERAGENT_TEST_IN_NAMESPACES"

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs={cpus}
PartitionName=all Nodes=ALL Default=YES State=UP
"""


class Slurm(Story):
    def in_namespaces(self):
        """Slurm's programs listen on every address, so the test runs itself again with only
        loopback. Says whether this is that second run."""
        if INSIDE in os.environ:
            return True
        if os.geteuid() != 0 or not all(map(shutil.which, PROGRAMS)):
            self.skipTest("This needs root, and Debian's slurm-wlm, munge and iproute2.")
        loopback = 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && "$@"'
        done = subprocess.run(
            ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", "bash", "-c",
             f"{loopback}; exit", "bash", sys.executable, "-m", "unittest", self.id()],
            env=os.environ | {INSIDE: "1", "PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return False

    def serve(self, *command):
        with (self.folder / f"{command[0]}.log").open("w") as log:
            process = subprocess.Popen(command, env=self.daemon.environment, stdout=log, stderr=log)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

    def ask_slurm(self, *command):
        return subprocess.run([*command, "--noheader", "--format=%T"], capture_output=True,
                              env=self.daemon.environment, text=True).stdout.split()

    def start_cluster(self, cpus):
        folder = self.folder = self.rig.directory / "slurm"
        folder.mkdir()
        host = socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(CONFIG.format(host=host, folder=folder, cpus=cpus))
        self.daemon.environment["SLURM_CONF"] = str(folder / "slurm.conf")
        subprocess.run(["mungekey", "--create", f"--keyfile={folder}/munge.key"], check=True)
        self.serve("munged", "--foreground", "--force", f"--key-file={folder}/munge.key",
                   *(f"--{option}={folder}/munge.{option}"
                     for option in ("socket", "pid-file", "seed-file")))
        wait_for("munge", (folder / "munge.socket").exists)
        self.serve("slurmctld", "-D")
        self.serve("slurmd", "-D")
        wait_for("an idle node", lambda: self.ask_slurm("sinfo") == ["idle"])

        launch = ["srun", "-Q", "-n1", "--unbuffered", str(HAND), "--workspaces", f"{folder}/pool"]
        self.rig.configure(machines={"cluster": {"launch": launch, "slots": TICKETS}},
                           workers={"runs_on": ["cluster"]})

    def wait_for_queue(self, *states):
        self.rig.wait(f"a queue of {states}",
                      lambda: sorted(self.ask_slurm("squeue")) == sorted(states))

    def test_eight_tickets_on_eight_cpus_are_verified_published_and_removed(self):
        if not self.in_namespaces():
            return
        self.start_cluster(cpus=TICKETS)
        self.rig.set_recipe(prepare="touch ~/prepared", test=sample.TEST_COMMAND)
        go = threading.Event()
        self.addCleanup(go.set)
        self.model.worker = steps(lambda _: go.wait() and run(sample.TEST_COMMAND).reply,
                                  *sample.FIX_STEPS[1:])
        self.rig.start()
        for _ in range(TICKETS):
            self.rig.mention()

        # All CPUs are taken before the first ticket needs a workspace to verify in.
        self.wait_for_queue(*["RUNNING"] * TICKETS)
        tickets = self.folder / "pool/tickets"
        self.rig.wait("the workspaces", lambda: len(list(tickets.glob("*/work/built"))) == TICKETS)
        go.set()
        self.rig.wait("eight pull requests", lambda: len(self.repository.pulls) == TICKETS)
        for pull in self.repository.pulls:
            self.assertIn(sample.FIX, pull.read("pages.py"))
            self.assertIn("passed", pull.body)
        self.wait_for_queue()
        self.assertEqual(len((self.folder / "jobs").read_text().splitlines()), TICKETS)

        for pull in self.repository.pulls:
            self.maya.close(pull)
        self.rig.wait("the workspaces to go", lambda: not list(tickets.iterdir()))
        self.wait_for_queue()

    def test_neither_a_pause_nor_a_crash_leaves_a_job_in_the_queue(self):
        if not self.in_namespaces():
            return
        self.start_cluster(cpus=1)
        self.model.worker = steps(run("sleep 600", repeatable=True))
        self.rig.start()
        self.rig.mention()
        self.wait_for_queue("RUNNING")
        self.rig.mention()
        self.wait_for_queue("RUNNING", "PENDING")
        self.daemon.cli("pause", "tk2")
        self.wait_for_queue("RUNNING")

        self.daemon.cli("resume", "tk2")
        self.wait_for_queue("RUNNING", "PENDING")
        self.daemon.kill()
        self.wait_for_queue()

    def test_a_clean_stop_leaves_no_job_in_the_queue(self):
        if not self.in_namespaces():
            return
        self.start_cluster(cpus=1)
        self.model.worker = steps(run("touch begun; sleep 600"))
        self.rig.start()
        self.rig.mention()
        self.rig.wait("the job", lambda: list(self.folder.glob("pool/tickets/*/work/tree/begun")))
        self.rig.mention()
        self.wait_for_queue("RUNNING", "PENDING")
        self.assertEqual(self.daemon.stop(), 0)
        self.wait_for_queue()
