"""Draining, backups, the write-ahead log and a full disk."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

from kit import sample
from kit.daemon import PROGRAM, ROOT
from kit.model import call, once_told, publish, report, report_pull, run, steps
from kit.story import Story
from kit.waiting import PATIENCE
from kit.watchdog import Watchdog

BLOCKING = "touch began; until [ -e go ]; do sleep 0.2; done"
SMALL_DISK = "SUPERAGENT_TEST_SMALL_DISK"


def ignored_lines(name, count, size):
    return "".join(json.dumps({"key": f"{name}-{n}", "thread": "noise", "sender": "pager",
                               "text": "x" * size, "standing": "ignore"}) + "\n"
                   for n in range(count))


class Drain(Story):
    def test_it_waits_for_the_running_job_and_no_other_starts(self):
        self.model.worker = steps(run(BLOCKING), run("touch second"), report("ready", "Both ran."))
        self.rig.start()
        request = self.rig.mention()
        began, = self.rig.wait("the job", lambda: self.daemon.files_named("began"))
        with subprocess.Popen([PROGRAM, "pause", "--drain"], env=self.daemon.environment, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as drain:
            waiting = drain.stderr.readline()
            began.with_name("go").touch()
            self.assertEqual(drain.wait(PATIENCE), 0)
        self.assertIn("Waiting for tk1", waiting)
        self.assertEqual(self.daemon.status()["jobs"]["running"], 0)
        self.daemon.stop()
        self.rig.start()
        self.rig.wait_for_polls()
        self.assertEqual(self.daemon.files_named("second"), [])

        self.daemon.cli("resume")
        self.rig.wait_for_reply(request.issue, "Both ran.")
        jobs = self.model.conversations("worker")[-1].jobs
        self.assertEqual([job["exit_code"] for job in jobs], [0, 0])


class Restore(Story):
    def use_state_dir(self, name):
        self.daemon.state = self.rig.directory / name
        self.rig.configure()

    def restore_elsewhere(self):
        backup, old = str(self.rig.directory / "backup.db"), self.daemon.state
        self.assertEqual(self.daemon.cli("backup", backup).returncode, 0)
        self.daemon.stop()
        self.assertIn("needs a new state_dir", self.daemon.cli("restore", backup).stderr)
        shutil.rmtree(old)
        self.use_state_dir("elsewhere")
        self.assertEqual(self.daemon.cli("restore", backup).returncode, 0)

    def move(self):
        self.daemon.stop()
        self.daemon.state.rename(self.rig.directory / "elsewhere")
        self.use_state_dir("elsewhere")

    def publish_again_after(self, relocate):
        self.model.worker = steps(
            *sample.FIX_STEPS,
            once_told("One more thing", call("write_file", path="more", content="more\n")),
            run("git add more && git commit -qm More"), publish(sample.TITLE, "With more."),
            report("ready", "Added it."))
        self.rig.configure(policy={"mode": "off"})
        self.rig.start()
        pull = self.assert_fixed_once(self.rig.mention())
        relocate()
        self.rig.start()
        self.maya.comment(pull, "@agent One more thing, please.")

        self.rig.wait_for_reply(pull, "Added it.")
        self.assertEqual(pull.read("more"), "more\n")
        self.assertIn(sample.FIX, pull.read("pages.py"))
        self.assertEqual(self.repository.pulls, [pull])
        return self.model.conversations("worker")[-1].text

    def test_a_waiting_ticket_publishes_again_from_a_backup(self):
        self.assertIn("restored from a backup", self.publish_again_after(self.restore_elsewhere))

    def test_a_moved_directory_keeps_its_workspaces(self):
        self.assertNotIn("restored from a backup", self.publish_again_after(self.move))

    def test_a_working_ticket_is_told_and_goes_on(self):
        self.model.worker = steps(run(BLOCKING), run("date >new; git add .; git commit -qm x"),
                                  publish("New", "A file."), report_pull("Done:"))
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the job", lambda: self.daemon.files_named("began"))
        self.restore_elsewhere()
        self.rig.start()
        self.rig.wait_for_reply(request.issue, self.rig.wait_for_pull().url)
        self.assertIn("restored from a backup", self.model.conversations("worker")[-1].text)

    def test_what_is_no_backup_is_refused_and_leaves_no_store(self):
        self.assertEqual(self.daemon.cli("restore", str(self.daemon.config_file)).returncode, 1)
        self.assertEqual(list(self.daemon.state.glob("superagent.db*")), [])


class WriteAheadLog(Story):
    def read_without_a_gap(self, done):
        store = f"file:{self.daemon.state}/superagent.db?mode=ro"
        held = None
        while not done.wait(0.02):
            reader = sqlite3.connect(store, uri=True, isolation_level=None)
            reader.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")
            if held:
                held.close()
            held = reader
        held.close()

    def test_it_stays_bounded_under_readers_that_overlap(self):
        self.rig.start()
        done = threading.Event()
        reader = threading.Thread(target=self.read_without_a_gap, args=(done,))
        reader.start()
        self.addCleanup(reader.join)
        self.addCleanup(done.set)
        for round in range(10):
            self.assertEqual(self.daemon.cli("emit", stdin=ignored_lines(round, 100, 80_000)
                                             ).returncode, 0)
            self.assertLess((self.daemon.state / "superagent.db-wal").stat().st_size, 48 << 20)


class FullDisk(Story):
    def rerun_on_a_small_disk(self):
        """In a mount namespace of its own, so that the disk goes with the test."""
        disk = self.rig.directory / "disk"
        disk.mkdir()
        namespace = ["bwrap", "--dev-bind", "/", "/", "--size", str(48 << 20), "--tmpfs", disk]
        probe = subprocess.run([*namespace, "true"], capture_output=True, text=True)
        if probe.returncode:
            self.skipTest(f"No mount namespace can be made: {probe.stderr}")
        done = subprocess.run([*namespace, sys.executable, "-m", "unittest", self.id()], text=True,
                              capture_output=True, env=os.environ | {
                                  SMALL_DISK: str(disk), "PYTHONPATH": str(ROOT / "tests")})
        self.assertEqual(done.returncode, 0, done.stderr)

    def problems(self):
        return {each["part"] for each in self.daemon.status()["problems"]}

    def test_the_daemon_stops_taking_work_says_so_and_recovers(self):
        if SMALL_DISK not in os.environ:
            return self.rerun_on_a_small_disk()
        disk = Path(os.environ[SMALL_DISK])
        self.daemon.state = disk / "state"
        self.rig.configure(workers={"disk_reserve_mb": 4}, policy={"mode": "off"},
                           watchdog={"interval_seconds": 0.3, "daily_requests": 0})
        self.rig.start()
        watchdog = self.enterContext(closing(Watchdog(self.daemon)))
        watchdog.launch()
        self.rig.wait("the Watchdog", lambda: self.daemon.status()["watchdog"]["running"])
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(1 << 16)):
                pass

        refused = self.daemon.cli("emit", stdin=ignored_lines("late", 100, 80_000))
        self.assertEqual(refused.returncode, 1)
        self.assertIn("Free some space", refused.stderr)
        request = self.rig.mention()
        self.rig.wait("the Watchdog to say so", lambda: "problem store:" in self.daemon.log())
        self.assertLessEqual({"store", "disk"}, self.problems())
        self.assertEqual(self.repository.pulls, [])

        (disk / "filler").unlink()
        self.assert_fixed_once(request)
        self.assertEqual(self.problems(), set())
        self.assertEqual(self.daemon.cli("emit", stdin=ignored_lines("late", 9, 80)).returncode, 0)
