"""Duplicates, requests for reviews, resolved threads and pictures."""

from base64 import b64decode

from kit import sample
from kit.github import graphql_schema, openapi
from kit.model import call, publish, report, report_pull, run, steps
from kit.rig import ROLES
from kit.story import Story
from kit.tool_server import PIXEL


class Duplicates(Story):
    def setUp(self):
        super().setUp()
        self.repository.roles["omar"] = "write"
        self.omar = self.github.person("omar")
        self.issue = self.maya.open_issue(self.repository, "parse() loses pages")
        self.model.worker = steps(*sample.add_file("first"), report_pull("See"))
        self.rig.configure(policy={"mode": "off"})

    def open_pull(self, branch, body, repository=None):
        repository = repository or self.repository
        self.maya.push(repository, branch, {branch: "new\n"})
        return self.omar.open_pull(repository, branch, "His", body)

    def told(self, role):
        return self.model.conversations(role)[0].text

    def test_one_that_appears_during_the_work_is_named_and_a_yes_overrules_it(self):
        self.rig.start()
        admission = self.github.faults.hold("GET .*/info/refs")
        self.maya.comment(self.issue, "@agent add a file")
        self.rig.wait("the work to begin", lambda: admission.reached)
        his = self.open_pull("his", "Fixes #1.")
        admission.release()

        self.assertIn(f"{his.url} (open)", self.rig.wait_for_reply(self.issue, "`yes`").text)
        self.assertEqual(list(self.repository.git.branches()), ["his", "main"])
        self.assertNotIn("says that it fixes", self.told("router"))
        self.maya.comment(self.issue, "@agent yes")
        self.rig.wait_for_reply(self.issue, "See http")
        self.assertTrue(self.rig.wait_for_pull().changes("first"))

    def test_both_models_hear_of_one_and_whoever_names_it_is_not_asked(self):
        self.open_pull("his", f"Closes {self.issue.url}")
        self.rig.start()
        self.maya.comment(self.issue, "@agent #2 is too large; add a file instead")
        self.rig.wait_for_reply(self.issue, "See http")
        for role in ("router", "worker"):
            self.assertIn("the open pull request #2 says that it fixes this", self.told(role))

    def test_a_closed_one_a_mere_mention_and_one_of_a_private_repository_do_not_count(self):
        self.omar.close(self.open_pull("given-up", "Fixes #1."))
        self.open_pull("related", "Unlike #1, this is about pages.")
        secret = self.github.add_repository("acme/skunkworks", sample.FILES,
                                            ROLES | {"omar": "write"}, private=True)
        self.open_pull("hidden", "Fixes acme/widgets#1.", secret)
        self.rig.start()
        self.maya.comment(self.issue, "@agent add a file")
        self.rig.wait_for_reply(self.issue, "See http")

        timeline = self.github.requests("GET .*/issues/1/timeline")[0]
        self.assertIn(b"skunkworks", timeline.response.body)
        self.assertEqual(self.rig.places_holding("skunkworks"), [])
        self.assertNotIn("says that it fixes", self.told("worker"))


def answer_the_remarks(conversation):
    remarks = conversation.inputs("trigger")[-1]["comments"]
    return report("ready", "Addressed.", answers=[
        {"to": each["id"], "text": "Looked at it.", "done": each["text"] == "Add a second."}
        for each in remarks])


class Reviews(Story):
    def requested(self, pull):
        return ([each.login for each in pull.requested_reviewers]
                + [each.slug for each in pull.requested_teams])

    def test_the_requester_and_those_owners_who_can_review_are_asked(self):
        self.repository.roles |= {"omar": "write", "lena": "write"}
        self.github.add_team("acme", "core", ["lena"])
        self.maya.push(self.repository, "main", {
            ".github/CODEOWNERS": "* @lena\n/first @departed @agent @omar @acme/core @acme/gone\n"})
        lost = self.github.faults.drop_reply("POST .*/requested_reviewers")
        pull = self.start_with_pull()
        self.rig.settle()
        self.assertEqual((self.requested(pull), lost.hits), (["maya", "omar", "core"], 1))
        self.assertEqual(self.daemon.status()["effects"]["dead"], 0)

    def have_changes_made(self):
        pull = self.start_with_pull(*sample.add_file("second", "Add a second."), answer_the_remarks)
        self.rig.settle()
        review = self.maya.review(pull, "REQUEST_CHANGES", "Two things.",
                                  [("first", 1, "Why this word?"), ("first", 1, "Add a second.")])
        self.rig.wait("two answers", lambda: len(pull.review_comments) == 4)
        self.rig.settle()
        return pull, [each.resolved_by and each.resolved_by.login for each in review.comments]

    def test_the_thread_that_was_dealt_with_is_resolved_and_its_author_asked_again(self):
        self.rig.set_recipe(resolve_threads=True)
        lost = self.github.faults.drop_reply(lambda it: b"resolveReviewThread" in it.body)
        pull, resolvers = self.have_changes_made()
        self.assertEqual((resolvers, lost.hits), ([None, "agent"], 1))
        self.assertEqual(self.requested(pull), ["maya"])

    def test_its_queries_fit_githubs_schema(self):
        if not openapi.SUBSET.exists():
            self.skipTest(f"{openapi.SUBSET} is absent")
        self.rig.set_recipe(resolve_threads=True, request_reviews=False)
        self.have_changes_made()
        self.assertEqual([graphql_schema.unknown_fields(each.json["query"])
                          for each in self.github.requests("POST /graphql")], [[], []])
        self.assertEqual(self.github.requests("POST .*/requested_reviewers"), [])


class Pictures(Story):
    def publish_with(self, *pictures):
        self.model.worker = steps(
            call("write_file", path="first", content="changed\n"),
            run(f"git add first && git commit -qm First && echo {PIXEL} | base64 -d "
                "| tee /tmp/before.png > after.png && echo words > /tmp/notes.png"),
            publish(sample.TITLE, "It looks better.", pictures=list(pictures)), report_pull("See"))
        self.rig.configure(policy={"mode": "off"})
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "See http")
        return self.rig.wait_for_pull()

    def kept(self):
        return self.repository.git.run("for-each-ref", "--format=%(objectname)",
                                       "refs/superagent").split()

    def test_they_are_shown_but_on_no_branch_and_a_second_try_makes_no_copy(self):
        lost = self.github.faults.drop_reply("POST .*/git/refs")
        pull = self.publish_with("/tmp/before.png", "after.png")
        git, [commit] = self.repository.git, self.kept()
        for name, file in (("before", "1.png"), ("after", "2.png")):
            self.assertIn(f"![{name}]({self.repository.url}/blob/{commit}/{file}?raw=true)",
                          pull.text)
            self.assertEqual(git.read(commit, file), b64decode(PIXEL).decode(errors="replace"))
        self.assertNotIn(".png", git.run("rev-list", "--objects", "--branches", "--tags"))
        self.assertEqual((list(git.branches()), lost.hits), ([pull.head, "main"], 1))

    def test_a_file_that_is_no_image_is_not_sent_and_the_pull_request_opens(self):
        pull = self.publish_with("/tmp/before.png", "/tmp/notes.png")
        self.assertIn("/tmp/notes.png is no image", self.results("publish")[0])
        self.assertNotIn("![", pull.text)
        self.assertEqual(self.github.requests("POST .*/git/blobs"), [])
