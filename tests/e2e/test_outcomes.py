"""`superagent outcomes`, its page and its metrics, against a count made from the fake GitHub."""

import random
import re
from datetime import datetime, timedelta, timezone
from statistics import mean, median

from kit.browser import Browser
from kit.github import shapes
from kit.model import call, publish, report, report_pull, steps
from kit.story import Story
from kit.web import Web

HOUR = 3600
DAY = 24 * HOUR
PRICES = {"input": 2.0, "cached": 2.0, "output": 0.0}
FATES = ["merge", "merge", "squash", "touch", "rework", "revert", "revert-squash", "late-revert",
         "close", "leave", "answer", "fail"]


def worker(conversation):
    wish, number = conversation.mandate["request"]["text"].split()[1:]
    if wish in ("answer", "fail"):
        return report("ready" if wish == "answer" else "failed", "That is all.")
    commit = f"echo x >>f{number} && git add . && git commit -qm Add"
    change = call("start", command=commit) + publish("Add", "A file.")
    return steps(change, report_pull("See"), change, report("ready", "Changed."))(conversation)


def week_of(seconds):
    day = datetime.fromtimestamp(seconds, timezone.utc).date()
    return str(day - timedelta(day.weekday()))


def count(requests):
    """From GitHub's state and its repositories alone."""
    pulls = [(request, pull) for request in requests for pull in request.repository.pulls
             if pull.author == "agent" and any(pull.url in each.text for each in request.comments)]
    merged = [(request, pull) for request, pull in pulls if pull.merged_by]

    def authors(pull):
        return set(pull.repository.git.run("log", "--format=%an",
                                           f"{pull.base_sha}..{pull.head_sha}").split())

    def is_reverted(pull):
        removals = pull.repository.git.run("log", "--diff-filter=D", "--format=%at", "main", "--",
                                           f"f{pull.number - 1}").split()
        return any(int(at) - pull.closed <= 14 * DAY for at in removals)

    hours = [(pull.closed - request.created) / HOUR for request, pull in merged]
    rounds = [len({review.commit for review in pull.reviews}) for _, pull in merged]
    return {"requests": len(requests), "pull_requests": len(pulls), "merged": len(merged),
            "merged_untouched": sum(authors(pull) == {"agent"} for _, pull in merged),
            "closed": sum(bool(pull.closed and not pull.merged_by) for _, pull in pulls),
            "reverted": sum(is_reverted(pull) for _, pull in merged),
            "mean_review_rounds": mean(rounds) if merged else None,
            "median_hours_to_merge": median(hours) if merged else None}


class Outcomes(Story):
    def setUp(self):
        super().setUp()
        self.gears = self.github.add_repository("acme/gears", {"a": "a"},
                                                {"agent": "write", "maya": "admin"})
        self.rig.configure(github={"repositories": ["acme/widgets", "acme/gears"]},
                           models={"router": {"prices": PRICES}, "worker": {"prices": PRICES}},
                           policy={"mode": "off"}, workers={"review_rounds": 0})
        self.model.worker = worker
        self.web = Web(self.rig)

    def pass_time(self, seconds):
        self.github.hub.skew += seconds

    def revert(self, pull, message):
        git, person = pull.repository.git, shapes.git_identity(self.maya.user)
        undone = self.maya.push(pull.repository, "undo", {f"f{pull.number - 1}": None}, onto="main")
        dated = person | {"date": f"{self.github.hub.now()} +0000"}
        git.run("update-ref", "refs/heads/main",
                git.commit_tree(f"{undone}^{{tree}}", ["main"], message, dated, dated))

    def live_through(self, fate, repository, chance):
        request = self.maya.open_issue(repository, "A wish",
                                       f"@agent {fate} {len(repository.issues) + 1}")
        self.rig.wait_for_reply(request, "That is all." if fate in ("answer", "fail") else "See")
        if fate in ("answer", "fail"):
            return request
        pull = repository.pulls[-1]
        self.pass_time(chance.randint(1, 40) * HOUR)
        if fate == "rework":
            self.maya.review(pull, "REQUEST_CHANGES", "More, please.")
            self.rig.wait_for_reply(pull, "Changed.")
        if fate == "touch":
            self.maya.push(repository, pull.head, {"more": "x"})
        if fate in ("rework", "merge"):
            self.maya.review(pull, "APPROVE")
        if fate == "close":
            self.maya.close(pull)
        elif fate != "leave":
            self.maya.merge(pull, "squash" if "squash" in fate else "merge")
        self.rig.settle()
        self.pass_time(15 * DAY if fate == "late-revert" else chance.randint(1, 30) * HOUR)
        if "revert" in fate:
            self.revert(pull, f"Undo it\n\nReverts {repository.full_name}#{pull.number}"
                        if "squash" in fate else f"Undo\n\nThis reverts commit {pull.merge_sha}.")
        return request

    def assert_tally(self, ours, requests):
        for name, figure in count(requests).items():
            self.assertAlmostEqual(ours[name], figure, places=3, msg=f"{name} in {ours}")

    def test_a_month_is_counted_as_github_has_it(self):
        chance = random.Random(1)
        self.rig.start()
        browser = self.enterContext(Browser())
        browser.open(self.web.link())
        browser.click("nav a", "Outcomes")
        browser.see(".empty", "No requests")
        self.assertEqual(self.daemon.json("outcomes")["usd_per_merge"], None)

        repositories = [self.gears, self.repository]
        requests = [self.live_through(fate, chance.choice(repositories), chance)
                    for fate in chance.sample(FATES, len(FATES))]
        # Each merge has the earlier ones looked at again.
        requests += [self.live_through("merge", each, chance) for each in repositories]

        ours = self.daemon.json("outcomes")
        self.assert_tally(ours, requests)
        self.assertEqual((ours["reverted"], ours["merged"] - ours["merged_untouched"]), (2, 1))
        self.assertEqual(ours["endings"], {"merged": 10, "answered": 1, "open": 1, "closed": 1,
                                           "stopped": 0, "failed": 1})
        for tally, repository in zip(ours["repositories"], repositories, strict=True):
            self.assert_tally(tally, [each for each in requests if each.repository is repository])
        self.assertGreaterEqual(len(ours["weeks"]), 4)
        for tally in ours["weeks"]:
            self.assert_tally(tally, [each for each in requests
                                      if week_of(each.created) == tally["name"]])
        self.assertEqual([each["name"] for each in ours["models"]], ["stand-in"])
        tokens = sum(len(each.request.body) // 4 for each in self.model.conversations())
        self.assertAlmostEqual(ours["usd_per_merge"], tokens * 2e-6 / 10)
        self.assertAlmostEqual(sum(each["usd"] for each in ours["repositories"]), ours["usd"])
        self.assertCountEqual([each["kind"] for each in ours["failures"]],
                              ["reverted", "reverted", "closed", "failed"])

        self.assertRegex(self.daemon.cli("outcomes").stdout, r"merged +10 \(71%\)")
        metrics = self.web.fetch("/metrics", self.web.bearer).text
        self.assertEqual(re.findall(r'merged_by_model\{model="stand-in"\} (\d+)', metrics), ["10"])
        browser.see(".stat", "10 of 14 requests")
        browser.see("canvas[aria-label='Requests by week']")
        browser.click(".row", "That is all.")
        browser.see("h1", "fail-")
        self.assertEqual(browser.faults, [])
