"""The guards of `http.listen`, the JSON API and the metrics."""

import re
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

from kit import sample
from kit.model import (accept, call, once_told, publish, report, report_pull, router,
                       run, say, steps, wait)
from kit.rig import ROLES
from kit.story import Story
from kit.web import Web


class Served(Story):
    def setUp(self):
        super().setUp()
        self.web = Web(self.rig)
        self.rig.configure(policy={"mode": "off"})

    def status_of(self, target, headers=None, body=None):
        return self.web.fetch(target, headers, body).status


class Guards(Served):
    def sign_in(self, **headers):
        answer = self.web.fetch(self.web.link(), headers)
        self.assertIn("HttpOnly", answer.headers["Set-Cookie"])
        return ({"Cookie": answer.headers["Set-Cookie"].partition(";")[0], **headers},
                {"X-Session-Key": re.search(r'"session-key" content="(\w+)"', answer.text)[1]})

    def test_nothing_but_healthz_is_served_without_the_token(self):
        self.rig.start()
        token = self.daemon.state / "dashboard.token"
        self.assertEqual(stat.S_IMODE(token.stat().st_mode), 0o600)
        self.assertEqual(self.status_of("/healthz"), 200)
        link = self.web.link()
        self.assertNotIn(token.read_text().strip(), link + self.daemon.log())
        wrong = [{}, {"Authorization": "Bearer"}, {"Authorization": "Bearer " + "0" * 64},
                 {"Authorization": "Bearer " + link.partition("=")[2]}]
        for headers in wrong:
            for target in ["/", "/metrics", "/assets/main.js", "/login?code=", link + "0"]:
                self.assertEqual(self.status_of(target, headers), 401, (target, headers))
            self.assertEqual(self.status_of("/v1/pause", headers, {}), 401)
        self.assertFalse(self.daemon.status()["paused"])

        answer = self.web.fetch("/", self.web.bearer)
        self.assertNotIn("unsafe", answer.headers["Content-Security-Policy"])
        self.assertIn("frame-ancestors 'none'", answer.headers["Content-Security-Policy"])
        self.assertEqual(answer.headers["X-Content-Type-Options"], "nosniff")

    def test_a_cookie_alone_opens_no_operation_and_a_reset_ends_everything(self):
        self.rig.start()
        link, (cookie, key) = self.web.link(), self.sign_in()
        self.assertEqual([self.status_of(each, cookie) for each in ("/", "/metrics")], [200, 200])
        self.assertNotIn(key["X-Session-Key"], self.web.fetch("/", cookie).text)
        self.assertEqual([self.status_of("/v1/status", each, {})
                          for each in (cookie, key, cookie | key, self.web.bearer)],
                         [401, 401, 200, 200])
        self.daemon.cli("dashboard", "--reset")
        self.assertEqual([self.status_of("/v1/status", each, {})
                          for each in (cookie | key, self.web.bearer)], [401, 401])
        self.assertEqual(self.status_of(link), 401)

    def test_a_link_signs_in_once_also_across_a_restart(self):
        self.rig.start()
        link = self.web.link()
        self.assertEqual(self.status_of(link, {"Sec-Purpose": "prefetch"}), 401)
        cookie = {"Cookie": self.web.fetch(link).headers["Set-Cookie"].partition(";")[0]}
        self.daemon.stop()
        self.rig.start()
        for headers, status, words in [({}, 401, "<pre>superagent dashboard</pre>"),
                                       (cookie, 200, '"session-key" content=""')]:
            answer = self.web.fetch(link, headers)
            self.assertEqual((answer.status, answer.headers["Set-Cookie"]), (status, None))
            self.assertIn(words, answer.text)

    def test_the_metrics_token_opens_nothing_else(self):
        self.rig.start()
        token = self.daemon.cli("dashboard", "--metrics-token").stdout.strip()
        scraper = {"Authorization": f"Bearer {token}"}
        self.assertEqual(self.status_of("/metrics", scraper), 200)
        for target in ["/", "/login", "/logout", "/assets/main.js"]:
            self.assertEqual(self.status_of(target, scraper), 401, target)
        self.assertEqual(self.status_of("/v1/status", scraper, {}), 401)
        self.daemon.cli("dashboard", "--reset")
        self.assertEqual(self.status_of("/metrics", scraper), 401)

    def test_a_foreign_host_or_origin_is_refused_and_a_tunnel_is_not(self):
        self.rig.start()
        for foreign in [{"Origin": "https://example.org"}, {"Origin": "null"},
                        {"Origin": "http://127.0.0.1:1"}, {"Host": "example.org"},
                        {"Host": "example.org", "Origin": "http://example.org"}]:
            self.assertEqual(self.status_of("/v1/pause", self.web.bearer | foreign, {}), 403)
        self.assertFalse(self.daemon.status()["paused"])
        cookie, key = self.sign_in(Host="localhost:9000")
        tunnelled = cookie | key | {"Origin": "http://localhost:9000"}
        self.assertEqual(self.status_of("/v1/pause", tunnelled, {}), 200)

    def test_without_an_address_the_command_says_what_to_add(self):
        self.rig.configure(http=None)
        done = self.daemon.cli("dashboard")
        self.assertEqual((done.returncode, done.stdout), (3, ""))
        self.assertIn('[http]\nlisten = "127.0.0.1:8470"', done.stderr)


class Operations(Served):
    def test_bad_arguments_are_named_and_change_nothing(self):
        self.rig.start()
        for name, body, status, words in [
                ("pause", {"tiket": "tk1"}, 400, "tiket"), ("pause", {"ticket": 1}, 400, "string"),
                ("pause", [], 400, "object"), ("pause", None, 405, "POST"),
                ("nothing", {}, 404, "no such"), ("inbox", {"fate": "x"}, 422, "accepted"),
                ("inbox", {"before": "tk1"}, 422, "tg12"), ("spend", {"days": 0}, 422, "366"),
                ("diff", {"ticket": "tk1"}, 422, "no ticket"),
                ("output", {"job": "jb1"}, 422, "no job"), ("output", {}, 400, "needs"),
                ("pause", {"ticket": ""}, 400, "empty"), ("resume", {"ticket": " "}, 400, "empty"),
                ("say", {"thread": "th1", "text": "Hi"}, 400, "key"),
                ("say", {"thread": "th1", "text": "Hi", "key": ""}, 400, "empty"),
                ("forget", {"id": "sc9"}, 422, "no memory or reminder")]:
            answer = self.web.fetch(f"/v1/{name}", self.web.bearer, body)
            self.assertEqual(answer.status, status, answer.text)
            self.assertIn(words, answer.text)
        self.assertFalse(self.daemon.status()["paused"])

    def test_a_wait_for_changes_ends_with_one(self):
        self.rig.start()
        self.rig.settle()
        version = self.web.call("changes")["version"]
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(self.web.call, "changes", version=version)
            self.web.call("remember", text="Something")
            self.assertNotEqual(waiting.result()["version"], version)

    def test_long_output_and_a_transcript_are_read_page_by_page(self):
        self.model.worker = steps(run("seq -f 'é%g' 50000"), report("ready", "Counted."))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Counted.")
        ask = self.web.call
        job = ask("jobs", ticket="tk1")["jobs"][0]["id"]
        text, page = "", {"next_offset": 0, "total_bytes": 1}
        while page["next_offset"] < page["total_bytes"]:
            page = ask("output", job=job, offset=page["next_offset"], limit=30_001)
            text += page["text"]
        self.assertEqual(text, "".join(f"é{n}\n" for n in range(1, 50_001)))
        self.assertEqual(ask("output", job=job, offset=-6)["text"], "50000\n")

        shutil.rmtree(self.daemon.state / "output")
        rest = ask("output", job=job)
        self.assertEqual((rest["whole"], rest["text"][:3], rest["text"][-6:]),
                         (False, "é1\n", "50000\n"))

        whole = ask("transcript", id="tk1")["messages"]
        self.assertEqual(whole[1]["calls"][0]["name"], "start")
        first = ask("transcript", id="tk1", after="start", limit=2)
        self.assertEqual((first["messages"], first["more"]), (whole[:2], True))
        later = ask("transcript", id=first["session"], after=whole[1]["id"])
        self.assertEqual((later["messages"], later["more"]), (whole[2:], False))
        self.assertEqual(ask("transcript", id="tk1", before=whole[3]["id"], limit=2)["messages"],
                         whole[1:3])
        self.assertEqual([each["type"] for each in ask("timeline", ticket="tk1")["entries"]],
                         ["post", "report", "job", "post", "trigger"])

    def test_the_diff_is_paged_and_outlasts_the_merge(self):
        self.model.worker = steps(
            run("mkdir many && for n in $(seq 30); do echo $n > many/$n; done && seq 90000 > '*'"
                " && printf '\\0' > binary && git mv README.md READ && git add -A"
                " && git commit -qm Many"),
            publish("Many files", "Many."), report_pull("See"))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "See http")
        ask = self.web.call
        first = ask("diff", ticket="tk1", limit=3)
        self.assertEqual((first["count"], first["added"], first["more"]), (33, 90_030, True))
        self.assertEqual(first["files"], [
            {"path": "*", "added": 90_000, "removed": 0},
            {"path": "READ", "old_path": "README.md", "added": 0, "removed": 0},
            {"path": "binary", "binary": True, "added": 0, "removed": 0}])
        last = ask("diff", ticket="tk1", offset=30)
        self.assertEqual((len(last["files"]), last["more"]), (3, False))
        long = ask("patch", ticket="tk1", path="*")
        self.assertEqual((long["whole"], len(long["text"])), (False, 200_000))
        self.assertEqual(ask("patch", ticket="tk1", path="many/*")["text"], "")

        mirror = next((self.daemon.state / "mirrors").glob("*/HEAD")).parent
        subprocess.run(["git", "-C", mirror, "update-ref", "refs/heads/main", first["commit"]],
                       check=True)
        self.assertEqual(ask("diff", ticket="tk1", limit=3), first)

    def test_a_subagents_transcript_is_reached_from_its_workers(self):
        self.model.worker = steps(call("subagent", task="Count"),
                                  once_told("Three.", report("ready", "Counted.")))
        self.model.other = steps(say("Three."))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Counted.")
        worker = self.web.call("transcript", id="tk1")
        subagent = self.web.call("transcript", id=worker["subagents"][0]["subagent"])
        self.assertEqual((subagent["parent"], subagent["messages"][-1]["text"]),
                         (worker["session"], "Three."))

    def test_a_machine_that_work_waits_for_is_offline(self):
        self.rig.configure(machines={name: {"launch": ["false"], "slots": 2}
                                     for name in ("needed", "spare")},
                           workers={"runs_on": ["needed"]})
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "offline")
        self.assertEqual({each["name"]: each["offline"] for each in self.web.call("machines")},
                         {"": False, "needed": True, "spare": False})
        self.assertEqual(self.web.call("board")["queued"]["tickets"][0]["reason"], "machine")

    def test_metrics_and_spend_count_what_happened(self):
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        answer = self.web.fetch("/metrics", self.web.bearer)
        samples = dict(line.rsplit(" ", 1) for line in answer.text.splitlines() if line[0] != "#")
        requests = len(self.model.conversations("worker") + self.model.conversations("reviewer"))
        self.assertEqual(samples['superagent_tickets{state="waiting"}'], "1")
        self.assertEqual(samples['superagent_model_requests_total{repository="acme/widgets"}'],
                         str(requests))
        spend = self.web.call("spend", days=2)
        self.assertEqual(sum(day["workers"]["requests"] for day in spend["days"]), requests)
        self.assertLess(spend["acknowledgement_ms"], spend["result_ms"])
        self.assertEqual([each["id"] for each in spend["tickets"]], ["tk1"])


class Candidates(Served):
    def setUp(self):
        super().setUp()
        self.rig.github.add_repository("acme/gears", sample.FILES, ROLES)
        self.rig.configure(policy={"mode": "observe"},
                           github={"repositories": ["acme/widgets", "acme/gears"]})
        self.model.router = router(lambda trigger: accept(trigger, repository=trigger["text"]))
        self.model.worker = steps(call("start", command="sleep 900"), wait())
        self.rig.start()

    def observe(self, thread, *repositories):
        earlier = len(self.web.call("observed"))
        self.web.call("emit", triggers=[
            {"key": f"{thread} {each}", "thread": thread, "sender": "monitor", "text": each}
            for each in repositories])
        self.rig.wait("the candidates",
                      lambda: len(self.web.call("observed")) == earlier + len(repositories))

    def refusal_of(self, operation, id):
        answer = self.web.fetch(f"/v1/{operation}", self.web.bearer, {"id": id})
        self.assertEqual(answer.status, 422, answer.text)
        return answer.text

    def test_one_starts_where_the_router_chose_and_so_does_its_retry(self):
        self.observe("alarm", "acme/gears")
        self.observe("question", "none")
        for id in ("tg1", "tg2"):
            self.web.call("accept", id=id)
        self.web.call("stop", ticket="tk1")
        self.assertIn("goes on", self.web.call("retry", id="tk1")["message"])
        self.assertEqual([each["repository"] for each in self.web.call("tickets")],
                         ["acme/gears", ""])

    def test_a_ticket_opened_since_on_its_thread_is_not_doubled(self):
        self.observe("alarm", "acme/gears", "acme/widgets")
        self.web.call("accept", id="tg2")
        self.assertIn("tk1", self.refusal_of("accept", "tg1"))
        self.web.call("stop", ticket="tk1")
        self.web.call("accept", id="tg1")
        self.assertIn("tk2", self.refusal_of("retry", "tk1"))
        self.assertEqual(len(self.web.call("tickets")), 2)
