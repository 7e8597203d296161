"""Many repositories, a GitHub App and webhooks."""

from kit import sample
from kit.github.webhooks import Delivery, Webhook
from kit.model import call, report, report_pull, router, steps, worker_requests
from kit.rig import ROLES, TOKEN_VARIABLE
from kit.server import unused_address
from kit.story import Story


class Organisation(Story):
    def add(self, name, files=sample.FILES, **options):
        return self.github.add_repository(name, files, ROLES, **options)

    def ask_in(self, repository, text="@agent hello"):
        return self.maya.open_issue(repository, "A request", text)

    def test_each_repository_of_an_owner_has_its_own_instructions_and_policy(self):
        tools, quiet, outside = map(self.add, ("acme/tools", "acme/quiet", "other/tools"))
        self.model.worker = steps(
            lambda it: report("ready", f"Told: {it.mandate['operator_instructions']}"))
        self.rig.configure(github={"repositories": ["acme/*"]}, repositories={
            "acme/*": {"instructions": "Be brief."}, "acme/tools": {"instructions": "Use tabs."},
            "acme/quiet": {"policy": {"rules": [{"sender": "maya", "standing": "ignore"}]}}})
        self.rig.start()
        unheard = self.ask_in(quiet), self.ask_in(outside)

        self.rig.wait_for_reply(self.ask_in(self.repository), "Told: Be brief.")
        self.rig.wait_for_reply(self.ask_in(tools), "Told: Use tabs.")
        self.rig.settle()
        self.assertEqual([each.comments + each.reactions for each in unheard], [[], []])

    def test_nothing_private_enters_the_context_that_answers_in_public(self):
        vault = self.add("acme/vault", private=True)
        self.model.worker = steps(report("blocked", "The zebra plan is late."))
        self.rig.configure(github={"repositories": ["acme/*"]})
        self.rig.start()
        private = self.ask_in(vault, "@agent about the zebra plan")
        self.rig.wait_for_reply(private, "is late")
        self.rig.settle()
        earlier = len(self.model.conversations())

        [ticket] = self.daemon.tickets()
        look = call("search", query="plan") + call("read", id=ticket["id"])
        decide = self.model.router
        self.model.router = lambda it: decide(it) + look
        self.model.worker = steps(look + call("subscribe", thread=private.url),
                                  report("ready", "Nothing found."))
        public = self.ask_in(self.repository, f"@agent what of the plan in {private.url}?")
        self.rig.wait_for_reply(public, "Nothing found.")
        later = self.model.conversations()[earlier:]
        self.assertEqual({each.role for each in later if each.results("read")},
                         {"router", "worker"})
        self.assertEqual([each.text for each in later if "zebra" in each.text], [])

    def test_broken_repositories_show_in_status_and_hold_up_no_other(self):
        renamed, archived, hidden = map(self.add, ("acme/old", "acme/attic", "acme/hidden"))
        empty = self.add("acme/empty", {})
        self.model.worker = steps(*sample.add_file("fix"), report_pull("See"))
        self.rig.configure(github={"repositories": [
            "acme/absent", *(each.full_name for each in (renamed, archived, hidden, empty))]})
        self.rig.start()
        self.maya.rename(renamed, "new")
        self.maya.archive(archived)
        hidden.private, hidden.roles = True, {}

        self.rig.wait_for_reply(self.ask_in(renamed), f"See {renamed.url}/pull/")
        self.rig.wait_for_reply(self.ask_in(empty), "has no commit yet")
        problems = ("acme/old was renamed to acme/new", "acme/attic is archived",
                    "acme/hidden does not exist", "acme/absent does not exist")
        self.rig.wait("the problems", lambda: all(map(self.daemon.cli("status").stdout.count,
                                                      problems)))

    def test_an_apps_token_expires_in_the_middle_of_the_work(self):
        self.repository.private = True
        app = self.github.install_app("agent")
        del self.daemon.environment[TOKEN_VARIABLE]
        self.model.worker = steps(*sample.add_file("fix"), report_pull("See"))
        self.rig.configure(github={"app_id": app.id, "app_key_file": str(app.private_key)})
        work = self.model.faults.hold(worker_requests)
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the worker", lambda: work.reached)
        with self.github.hub.lock:
            for token in self.github.hub.tokens.values():
                token.expires = 0
        work.release()

        self.rig.wait_for_reply(request.issue, "See http")
        self.assertEqual([pull.author for pull in self.repository.pulls], ["agent[bot]"])
        self.assertEqual([place for token in list(self.github.hub.tokens)
                          for place in self.rig.places_holding(token)], [])

    def test_only_a_signed_webhook_is_stored_and_before_it_is_answered(self):
        url = f"http://{(address := unused_address())}/github"
        self.model.router = router(lambda _: {"kind": "ignore", "reply": "Heard."})
        self.daemon.environment["WEBHOOK_SECRET"] = "a webhook secret"
        self.rig.configure(github={"webhook_listen": address, "poll_seconds": 3600,
                                   "webhook_secret_env": "WEBHOOK_SECRET"})
        self.rig.start()
        forger, genuine = self.github.add_webhook(url, "a guess"), Webhook(url, "a webhook secret")
        issue = self.ask_in(self.repository)
        forger.flush()
        [opening] = forger.deliveries

        self.assertEqual(opening.status, 401)
        self.assertEqual(genuine.deliver(Delivery("issues", opening.body + b" " * 2**21)), 413)
        self.assertEqual(genuine.deliver(Delivery("novelty", opening.body)), 200)
        self.assertEqual(self.daemon.status()["triggers"]["total"], 0)

        self.assertEqual(genuine.deliver(opening), 200)
        self.daemon.kill()
        self.assertEqual(self.daemon.status()["triggers"]["total"], 1)
        self.rig.start()
        self.rig.wait_for_reply(issue, "Heard.")
