"""A pull request's way to its merge."""

import json
import unittest

from kit import sample
from kit.github import openapi
from kit.model import accept, call, publish, report, router, run, steps
from kit.story import Story

REMARKS = ["Name this value.", "Mind the spaces.", "Add a docstring."]


def answer_each_remark(conversation):
    ids = {}

    def note(found):
        ids[found.get("text")] = found.get("id")
        return found

    json.loads(json.dumps(conversation.inputs("trigger")), object_hook=note)
    return report("ready", "Addressed the review.",
                  answers=[{"to": ids[remark], "text": f"Done: {remark}"} for remark in REMARKS])


class FollowThrough(Story):
    def carry_to_the_merge(self):
        self.model.worker = steps(
            *sample.FIX_STEPS,
            *sample.add_file("for-ci", "E501 line too long"), report("ready", "Mended the check."),
            *sample.add_file("for-review", REMARKS[0]), answer_each_remark,
            *sample.add_file("on-top", "One more thing"), call("fetch"),
            run("git rebase origin/agent/fix-parse"), publish(sample.TITLE, "All of it."),
            report("ready", "Added it on top."))
        self.model.router = router(lambda trigger: accept(trigger, name="fix-parse"))
        self.rig.configure(policy={"mode": "off"})
        self.rig.start()
        pull = self.assert_fixed_once(self.rig.mention())
        decided = self.triggers_seen("router")

        self.github.set_check(self.repository, pull.head_sha, "lint", "failure",
                              log="Run flake8\npages.py:6:80: E501 line too long\n##[error]Failed")
        self.rig.wait("the fix for the check", lambda: pull.changes("for-ci"))
        self.github.set_check(self.repository, pull.head_sha, "lint", "success")
        self.rig.settle()

        review = self.maya.review(pull, "REQUEST_CHANGES", "Three things.",
                                  [("pages.py", 4 + n, text) for n, text in enumerate(REMARKS)])
        self.rig.wait("three answers", lambda: len(pull.review_comments) >= 6)
        self.rig.settle()
        self.assertTrue(pull.changes("for-review"))
        self.assertCountEqual([each.in_reply_to for each in pull.review_comments[3:]],
                              review.comments)
        for answer in pull.review_comments[3:]:
            self.assertIn(f"Done: {answer.in_reply_to.text}", answer.text)

        mayas = self.maya.push(self.repository, pull.head, {"by-maya": "hers\n"})
        self.maya.comment(pull, "One more thing, please.")
        self.rig.wait("the fix on top", lambda: pull.changes("on-top"))
        self.rig.settle()
        self.assertIn(mayas, self.repository.git.commits(pull.base_sha, pull.head_sha))

        self.assertTrue(self.daemon.files_named("on-top"))
        self.maya.merge(pull)
        self.rig.wait("the ticket to be done", lambda: self.daemon.tickets("done"))
        self.rig.wait("the workspace to go", lambda: not self.daemon.files_named("on-top"))
        self.assertEqual(self.repository.pulls, [pull])
        self.assertEqual(self.triggers_seen("router"), decided)

    def test_red_ci_a_review_and_a_persons_push_then_the_merge(self):
        self.carry_to_the_merge()

    @unittest.skipUnless(openapi.SUBSET.exists(), f"{openapi.SUBSET} is absent")
    def test_every_request_on_that_way_fits_githubs_description(self):
        self.carry_to_the_merge()
        self.daemon.stop()

        spec = openapi.OpenApi(self.github)
        distinct = {(str(each), each.body): each for each in self.github.log}.values()
        self.assertEqual([problem for each in distinct
                          for problem in spec.request_problems(each) + spec.reply_problems(each)],
                         [])
        rest = [each for each in distinct if self.github.rest_path(each)]
        self.assertEqual([str(each) for each in rest if each.status in (400, 404, 422)], [])
        self.assertEqual({each.headers["X-GitHub-Api-Version"] for each in rest}, {"2022-11-28"})
