"""A job's network, credentials and limits. Every server here is the test's own, on loopback."""

import secrets
import shutil
import unittest

from kit.messages import Response, json_response
from kit.model import background, by_request, report, run, steps, wait
from kit.server import Server
from kit.story import Story


class Confinement(Story):
    def server(self, serve=lambda _: Response(200, b"served")):
        server = self.enterContext(Server())
        server.serve = serve
        return server, server.url.removeprefix("http://")

    def jobs_of(self, words):
        return [each for each in self.model.conversations("worker")
                if words in each.mandate["text"]][-1].jobs

    def work(self, *commands):
        """Leaves the ticket waiting, so that its workspace stays."""
        self.model.worker = steps(*map(run, commands), report("blocked", "What next?"))
        self.rig.wait_for_reply(self.rig.mention("@agent try it").issue, "What next?")
        return self.jobs_of("try it")

    def test_a_job_uses_a_token_that_is_nowhere_to_be_found(self):
        token = secrets.token_hex(20)
        api, _ = self.server(lambda it: json_response({"you": it.headers["Authorization"]}))
        self.daemon.environment["TRACKER_TOKEN"] = token
        self.rig.configure(credentials={"tracker": {
            "upstream": f"{api.url}/api", "secret_env": "TRACKER_TOKEN", "paths": ["/issues"]}})
        self.rig.set_recipe(credentials=["tracker"])
        self.rig.start()
        url = "$SUPERAGENT_CREDENTIAL_TRACKER_URL"
        status = "curl -s -o /dev/null -w '%{http_code} '"
        answer, refusals, _ = self.work(
            f"curl -fsS {url}/issues/7 | tee answer",
            f"{status} {url}/admin; {status} -X DELETE {url}/issues/7",
            # All that is not a file of the host's, for the search below.
            "grep -rsah '' /proc/[0-9]*/{environ,cmdline} /etc/[g-p]* /run /dev/shm > seen; true")
        self.daemon.stop()

        self.assertEqual([(each.path, each.headers["Authorization"]) for each in api.log],
                         [("/api/issues/7", f"Bearer {token}")])
        self.assertRegex(answer["text"], r'"Bearer \*+"')
        self.assertRegex(refusals["text"], "^40[35] 40[35] $")
        self.assertIn(b"TRACKER_URL=", self.daemon.files_named("seen")[0].read_bytes())
        self.assertEqual(self.rig.places_holding(token), [])

    def test_a_refusal_names_the_host_until_it_is_allowed(self):
        _, listed = self.server()
        server, unlisted = self.server()
        self.rig.set_recipe(network=[listed])
        self.rig.start()
        commands = [f"curl -fsS {how} {host}" for host in (listed, unlisted)
                    for how in ("", "--noproxy '' --proxytunnel")]
        jobs = self.work(*commands)
        self.assertEqual([job["text"] for job in jobs[:2]], ["served"] * 2)
        for job in jobs[2:]:
            self.assertNotEqual(job["exit_code"], 0)
            self.assertIn(f"may not reach {unlisted}", job["network"])
        self.assertEqual(server.log, [])
        self.assertIn(f"refused {unlisted}", self.daemon.cli("status").stdout)

        self.rig.set_recipe(network=[listed, unlisted])
        self.assertEqual(self.daemon.cli("reload").returncode, 0)
        self.assertNotIn(unlisted, self.daemon.cli("status").stdout)
        self.assertEqual([job["text"] for job in self.work(*commands)], ["served"] * 4)

    def ending_beside_neighbours(self, hog):
        """The hog runs while a job of its own ticket and one of another wait for a server."""
        server, address = self.server()
        holds = [server.faults.hold("") for _ in range(2)]
        fetch = f"curl -fsS {address}"
        self.rig.configure(workers={"job_memory_mb": 128, "job_processes": 32, "inline_ms": 100})
        self.rig.set_recipe(network=[address])

        def once_ended(count, reply):
            return lambda it: reply if len(it.jobs) == count else wait()

        self.model.worker = by_request({
            "neighbour": steps(run(fetch), report("ready", "Finished.")),
            "hog": steps(background(fetch), background(hog),
                         once_ended(2, report("ready", "Finished.")))})
        self.rig.start()
        neighbour = self.rig.mention("@agent be the neighbour")
        self.rig.wait("the neighbour's job", lambda: holds[0].reached)
        request = self.rig.mention("@agent be the hog")
        self.rig.wait("the hog's other job", lambda: holds[1].reached)
        [killed] = self.rig.wait("the hog to end", lambda: self.jobs_of("hog"))
        for hold in holds:
            hold.release()
        for each in (neighbour, request):
            self.rig.wait_for_reply(each.issue, "Finished.")

        for job in (self.jobs_of("neighbour")[0], self.jobs_of("hog")[1]):
            self.assertEqual((job["exit_code"], job["text"]), (0, "served"))
        self.assertIsNone(killed["exit_code"])
        return killed["ending"]

    def test_a_job_past_its_memory_is_stopped_and_its_neighbours_finish(self):
        hog = "ulimit -v 500000; python3 -c 'import time; x = b\"x\" * 200000000; time.sleep(600)'"
        self.assertIn("memory limit of 128 MB", self.ending_beside_neighbours(hog))

    def test_a_job_past_its_processes_is_stopped_and_its_neighbours_finish(self):
        hog = "for _ in $(seq 48); do sleep 600 & done; wait"
        self.assertIn("limit of 32 processes", self.ending_beside_neighbours(hog))

    @unittest.skipUnless(shutil.which("node", path="/usr/local/bin:/usr/bin"), "node is absent")
    def test_address_space_that_node_only_reserves_does_not_count(self):
        self.rig.configure(workers={"job_memory_mb": 128})
        self.rig.start()
        [job] = self.work("node -e 'kept = new WebAssembly.Memory({initial: 1}); "
                          "setTimeout(() => console.log(`alive`), 1000)'")
        self.assertEqual((job["exit_code"], job["text"]), (0, "alive\n"))
