"""The outside control loop. Its model is scripted."""

import json
import os
import signal

from kit.messages import Response
from kit.model import call, report, run, steps, worker_requests
from kit.server import Server
from kit.story import Story
from kit.watchdog import Watchdog


class Monitor(Server):
    def serve(self, request):
        return Response(200, b"OK")


def verdict(word, reason="It reads the wrong file.", **more):
    return call("judge", verdict=word, reason=reason, **more)


class WatchdogStory(Story):
    def setUp(self):
        super().setUp()
        self.monitor = self.enterContext(Monitor())
        self.watchdog = Watchdog(self.daemon)
        self.addCleanup(self.watchdog.close)
        self.alert_issue = self.maya.open_issue(self.repository, "Alerts")
        self.model.other = lambda _: verdict("fine")
        self.rig.configure(policy={"mode": "off"}, workers={"inline_ms": 500}, watchdog={
            "interval_seconds": 0.3, "hung_seconds": 60, "alert_thread": self.alert_issue.url,
            "heartbeat_url": f"{self.monitor.url}/ping?status=up"})

    def start(self, **options):
        self.rig.configure(watchdog=options)
        self.rig.start()
        self.watchdog.launch()
        self.let_it_look(1)

    def let_it_look(self, times=4):
        wanted = len(self.monitor.log) + times
        self.rig.wait(f"{times} heartbeats", lambda: len(self.monitor.log) >= wanted)

    def alerts(self):
        def only_jobs_are_pending():
            status = self.daemon.status()
            return status["effects"]["pending"] == status["jobs"]["running"]
        self.let_it_look()
        self.rig.wait("the posts", only_jobs_are_pending)
        return [each.text for each in self.rig.replies(self.alert_issue)]

    def wait_for_incident(self, key):
        return self.rig.wait(f"the incident {key!r}", lambda: self.watchdog.incidents().get(key))

    def judgements(self):
        return self.model.conversations("other")


class Liveness(WatchdogStory):
    def wait_for_replacement(self, old):
        self.rig.wait("another daemon", lambda: self.watchdog.daemon_id() not in (old, None)
                      and self.daemon.is_ready())
        return self.watchdog.daemon_id()

    def test_a_healthy_idle_system_costs_no_model_request(self):
        self.start()
        self.let_it_look(8)
        self.assert_no_model_request()
        self.assertEqual((self.alerts(), self.watchdog.incidents()), ([], {}))
        self.assertTrue(self.daemon.status()["watchdog"]["running"])
        self.assertIn("already running", self.daemon.cli("watchdog").stderr)

    def test_a_frozen_daemon_is_replaced_by_one_that_outlives_the_watchdog(self):
        self.start(hung_seconds=8)
        frozen, self.daemon.process = self.daemon.process, None
        self.addCleanup(frozen.kill)
        frozen.send_signal(signal.SIGSTOP)
        self.wait_for_replacement(frozen.pid)
        self.assertEqual(frozen.wait(), -signal.SIGKILL)
        self.rig.wait_for_reply(self.alert_issue, "was restarted")

        self.assertEqual(self.watchdog.stop(), 0)
        self.assert_fixed_once(self.rig.mention())

    def test_crashes_are_one_incident_also_across_the_watchdogs_restart(self):
        self.start()
        first = self.watchdog.daemon_id()
        self.daemon.kill()
        second = self.wait_for_replacement(first)
        self.rig.wait_for_reply(self.alert_issue, "was restarted")
        self.watchdog.stop()
        os.kill(second, signal.SIGKILL)
        self.watchdog.launch()
        self.wait_for_replacement(second)

        self.assertEqual(len(self.alerts()), 1)
        self.assertIn("Failure 2", self.daemon.cli("status").stdout)

    def test_a_long_interval_does_not_delay_a_restart(self):
        self.rig.configure(watchdog={"interval_seconds": 3600})
        self.rig.start()
        self.watchdog.launch()
        first = self.watchdog.daemon_id()
        self.daemon.kill()
        self.wait_for_replacement(first)

    def test_a_daemon_that_cannot_start_is_tried_until_it_can(self):
        self.start()
        first = self.watchdog.daemon_id()
        self.rig.configure(github={"pol_seconds": 1})
        self.daemon.kill()
        self.rig.wait("the cause", lambda: "pol_seconds" in self.daemon.log().partition(
            "Failure 3")[2])
        self.rig.configure(github={"pol_seconds": None})
        self.wait_for_replacement(first)

    def test_the_operators_stop_is_no_fault(self):
        self.start()
        self.assertEqual(self.daemon.stop(), 0)
        beats = len(self.monitor.log)
        with self.assertRaisesRegex(AssertionError, "Gave up"):
            self.rig.wait("a restart", self.daemon.is_ready, seconds=3)
        self.assertLessEqual(len(self.monitor.log), beats + 1)
        self.rig.start()
        self.assertEqual((self.alerts(), self.watchdog.incidents()), ([], {}))


class Checks(WatchdogStory):
    def test_a_worker_that_repeats_a_call_is_nudged_then_paused_by_code_alone(self):
        self.model.worker = lambda _: call("read_file", path="pages.py")
        self.start(daily_requests=0)
        request = self.rig.mention()

        self.rig.wait_for_reply(request.issue, "kept repeating")
        requests = self.model.conversations("worker")
        self.assertLess(len(requests), 100)
        self.assertIn("You have repeated the same calls", requests[-1].text)
        self.assertEqual([each["reason"] for each in self.daemon.tickets("waiting")], ["paused"])
        self.assertEqual(["tk1 kept repeating" in each for each in self.alerts()], [True])
        self.assertEqual(self.judgements(), [])

    def test_an_outage_is_told_once_and_rechecked_until_it_clears(self):
        self.model.worker = steps(report("ready", "Back again."))
        self.start(daily_requests=0)
        with self.model.faults.outage(status=502):
            request = self.rig.mention()
            self.rig.wait_for_reply(self.alert_issue, "keeps failing")
            self.watchdog.stop()
            self.watchdog.launch()
            self.let_it_look()
        self.rig.wait_for_reply(request.issue, "Back again.")
        self.rig.wait("it to clear", lambda: not self.watchdog.incidents())
        self.assertEqual(len(self.alerts()), 1)

    def test_a_dead_effect_is_found_and_a_dead_alert_starts_no_chain(self):
        self.github.faults.fail("POST .*/comments$", 422, times=float("inf"))
        self.model.worker = steps(report("ready", "Nobody will read this."))
        self.start(daily_requests=0)
        self.rig.mention()
        self.rig.wait("the ticket's end", lambda: self.daemon.tickets("done"))
        self.rig.settle()
        self.alerts()
        self.alerts()
        dead = self.daemon.status()["effects"]["dead"]
        self.alerts()
        self.assertEqual(self.daemon.status()["effects"]["dead"], dead)
        self.assertEqual(len(self.watchdog.incidents()), dead)
        self.assertIn(dead, (3, 4))

    def test_a_failing_source_and_a_low_disk_are_found(self):
        self.rig.configure(workers={"disk_reserve_mb": 10**9})
        self.start()
        self.rig.wait_for_reply(self.alert_issue, "`disk`")
        with self.github.faults.outage(status=502):
            self.wait_for_incident("problem github acme/widgets")
        self.assertNotIn("widgets", self.rig.wait_for_reply(self.alert_issue, "`github`").text)

    def test_a_long_job_is_no_stall_but_a_silent_model_is(self):
        self.model.worker = steps(run("touch began; until [ -e go ]; do sleep 0.2; done"))
        self.rig.start()
        self.rig.mention()
        began, = self.rig.wait("the job", lambda: self.daemon.files_named("began"))
        self.rig.configure(watchdog={"stall_seconds": 0.5, "daily_requests": 0})
        self.watchdog.launch()
        self.let_it_look(8)
        self.assertEqual(self.watchdog.incidents(), {})

        self.model.stall(worker_requests)
        began.with_name("go").touch()
        self.rig.wait_for_reply(self.alert_issue, "tk1 has made no progress")

    def test_an_alert_thread_that_does_not_exist_is_shown(self):
        self.rig.configure(workers={"disk_reserve_mb": 10**9})
        self.start(alert_thread="no-such-thread")
        self.assertIn("no-such-thread", self.wait_for_incident("alert_thread")["text"])


class Judgement(WatchdogStory):
    def setUp(self):
        super().setUp()
        self.model.worker = steps(run("sleep 600"))

    def test_a_worker_is_judged_only_when_it_has_taken_a_step(self):
        self.start()
        self.rig.mention()
        self.rig.wait("its last step to be judged", lambda: any(
            "Waiting." in each.text for each in self.judgements()))
        judged = len(self.judgements())
        self.watchdog.stop()
        self.watchdog.launch()
        self.let_it_look(6)
        self.assertEqual(len(self.judgements()), judged)
        case = json.loads(self.judgements()[-1].messages[-1]["content"])
        self.assertIn("off-by-one", case["untrusted_ticket"]["request"])

    def test_one_nudge_then_a_pause_of_that_ticket_only(self):
        self.model.other = lambda case: (
            verdict("fine") if "off-by-one" not in case.text
            else verdict("pause", "It ignores the hint.", ticket="tk1")
            if '"measure":"nudged"' in case.text
            else verdict("nudge", ticket="tk1"))
        self.start()
        self.rig.mention("@agent something else")
        self.rig.wait("the first ticket", self.daemon.tickets)
        request = self.rig.mention()

        self.rig.wait_for_reply(request.issue, "It ignores the hint.")
        self.assertEqual({each["id"]: each["state"] for each in self.daemon.tickets()},
                         {"tk1": "working", "tk2": "waiting"})
        told = self.rig.wait_for_reply(self.alert_issue, "tk2 seemed lost").text
        self.assertNotIn("hint", told)
        self.daemon.cli("stop", "tk2")
        self.rig.wait("it to clear", lambda: not self.watchdog.incidents())

    def test_the_same_verdict_again_changes_nothing(self):
        self.model.other = lambda _: verdict("nudge")
        self.start()
        self.rig.mention()
        self.rig.wait("a second verdict", lambda: any(
            '"measure":"nudged"' in each.text for each in self.judgements()))
        self.let_it_look()
        self.assertEqual(self.model.conversations("worker")[-1].text.count("From the Watchdog"), 1)

    def test_the_daily_cap_holds_across_a_restart(self):
        self.model.worker = steps(*(run(f"sleep 0.4; echo {n}") for n in range(200)))
        self.model.other = lambda _: verdict("escalate", "The compiler is missing.")
        self.start(daily_requests=2)
        self.rig.mention()
        self.wait_for_incident("judge's cap")
        self.watchdog.stop()
        self.watchdog.launch()
        self.let_it_look(6)
        self.assertEqual(len(self.judgements()), 2)
        self.assertIn("compiler", self.watchdog.incidents()["escalated tk1"]["text"])
        self.assertEqual("".join(self.alerts()).count("tk1 needs a person"), 1)
