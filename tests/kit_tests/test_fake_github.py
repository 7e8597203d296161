"""The fake GitHub, tried with the real gh and git, and held against GitHub's OpenAPI document."""

import base64
import hmac
import json
import os
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from kit import sample
from kit.github import FakeGitHub, graphql_schema, openapi, shapes
from kit.github.api.apps import sign
from kit.messages import Response
from kit.rig import ROLES
from kit.server import Server
from kit.waiting import wait_for

FIXED = {"pages.py": sample.FILES["pages.py"].replace(sample.BUG, sample.FIX)}


class FakeGitHubCase(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.github = self.enterContext(FakeGitHub(self.directory / "github"))
        self.repository = self.github.add_repository("acme/widgets", sample.FILES, ROLES)
        self.maya = self.github.person("maya")
        self.token = self.github.token_for("agent")
        self.issue = self.maya.open_issue(self.repository, "A bug")

    def tearDown(self):
        self.assertEqual(self.github.errors, [])

    def send(self, method, path, body=None, headers=None, token=None):
        """A path that starts with "~" lies under the repository. `token=""` sends none."""
        url = urlsplit(path if "://" in path else
                       self.github.url + path.replace("~", "/repos/acme/widgets"))
        token = self.token if token is None else token
        with closing(HTTPConnection(url.netloc)) as connection:
            connection.request(method, f"{url.path}?{url.query}", body and json.dumps(body), {
                "User-Agent": "test", **({"Authorization": f"Bearer {token}"} if token else {}),
                **(headers or {})})
            reply = connection.getresponse()
            reply.text = reply.read().decode()
        if "json" in reply.headers.get("Content-Type", ""):
            reply.json = json.loads(reply.text)
        return reply

    def get(self, path):
        reply = self.send("GET", path)
        self.assertEqual(reply.status, 200, reply.text)
        return reply.json

    def program(self, *command, stdin=""):
        return subprocess.run(command, input=stdin, capture_output=True, text=True,
                              cwd=self.directory, env={
                                  "PATH": os.environ["PATH"], "HOME": str(self.directory),
                                  "GH_ENTERPRISE_TOKEN": self.token, "GIT_TERMINAL_PROMPT": "0",
                                  "GH_NO_UPDATE_NOTIFIER": "1"})

    def open_pull(self):
        self.maya.push(self.repository, "fix", FIXED)
        return self.maya.open_pull(self.repository, "fix", "Fix it")

    def app_jwt(self, app, lifetime=540):
        now = self.github.hub.now()
        parts = [{"alg": "RS256"}, {"iss": app.id, "iat": now - 60, "exp": now + lifetime}]
        signed = ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")
                          for part in parts)
        return f"{signed}.{sign(app, signed)}"


class RealClients(FakeGitHubCase):
    def test_gh_posts_a_chunked_body_and_follows_pages(self):
        url = f"{self.github.url}/repos/acme/widgets/issues/1/comments"
        for number in range(4):
            self.maya.comment(self.issue, f"number {number}")
        posted = self.program("gh", "api", url, "--input", "-", stdin='{"body": "修复"}')
        listed = self.program("gh", "api", f"{url}?per_page=2", "--paginate", "--jq", ".[].body")

        self.assertEqual(posted.returncode, 0, posted.stderr)
        self.assertEqual(self.issue.comments[-1].author, "agent")
        self.assertEqual(listed.stdout.splitlines(), [each.body for each in self.issue.comments])
        self.assertEqual(len(self.github.requests("GET /repositories/")), 2)

    def test_git_pushes_only_with_write_access_and_moves_the_pull_request(self):
        pull = self.open_pull()

        def push(token, refspec):
            url = self.repository.url.replace("://", f"://x-access-token:{token}@")
            return self.program("git", "-C", "clone", "push", f"{url}.git", refspec)

        self.program("git", "clone", "-b", "fix", f"{self.repository.url}.git", "clone")
        self.program("git", "-C", "clone", "-c", "user.name=a", "-c", "user.email=a@b.invalid",
                     "commit", "--allow-empty", "-m", "More")
        self.assertIn("Authentication failed", push("wrong", "fix").stderr)
        self.assertIn("denied to stranger", push(self.github.token_for("stranger"), "fix").stderr)
        self.assertIn("hidden ref", push(self.token, "fix:refs/pull/2/head").stderr)
        self.assertEqual(push(self.token, "fix").returncode, 0)

        head = self.program("git", "-C", "clone", "rev-parse", "HEAD").stdout.strip()
        self.assertEqual(pull.head_sha, head)
        self.assertIn(f"{head}\trefs/pull/2/head",
                      self.program("git", "-C", "clone", "ls-remote").stdout)


class Behaviour(FakeGitHubCase):
    def test_since_is_inclusive_and_an_edit_returns(self):
        old, edited = (self.maya.comment(self.issue, text) for text in ("old", "to be edited"))
        self.github.hub.skew = 100
        self.maya.edit(edited, "edited")
        listed = self.get(f"~/issues/comments?since={shapes.stamp(edited.updated)}")
        self.assertEqual([each["body"] for each in listed], ["edited"])
        date = parsedate_to_datetime(self.send("GET", "/user").headers["Date"])
        self.assertGreaterEqual(date.timestamp(), old.created + 100)

    def test_a_304_spares_the_rate_limit(self):
        first = self.send("GET", "~/issues")
        conditional = {"If-None-Match": first.headers["ETag"]}
        second = self.send("GET", "~/issues", headers=conditional)
        self.maya.comment(self.issue, "news")
        third = self.send("GET", "~/issues", headers=conditional)
        self.assertEqual([(each.status, each.headers["X-RateLimit-Used"])
                          for each in (first, second, third)], [(200, "1"), (304, "1"), (200, "2")])

        self.github.hub.quota(self.github.hub.user("agent")).limit = 2
        self.assertEqual(self.send("GET", "~/issues").status, 403)
        self.github.hub.skew = 3600
        self.assertEqual(self.send("GET", "~/issues").status, 200)

    def test_access_and_limits(self):
        stranger = self.github.token_for("stranger")
        self.assertEqual(self.get("~/collaborators/stranger/permission")["permission"], "read")
        self.maya.lock(self.issue)
        comments = "~/issues/1/comments"
        self.assertEqual(self.send("POST", comments, {"body": "x"}, token=stranger).status, 403)
        self.assertEqual(self.send("POST", comments, {"body": "é" * 65_536}).status, 201)
        self.assertEqual(self.send("POST", comments, {"body": "é" * 65_537}).status, 422)
        self.issue.deleted = True
        self.assertEqual(self.send("POST", comments, {"body": "x"}).status, 410)
        self.repository.private = True
        self.assertEqual(self.send("GET", "~", token=stranger).status, 404)
        self.assertEqual(self.send("GET", "~", token="wrong").status, 401)

    def test_a_renamed_repository_redirects_and_an_archived_one_is_read_only(self):
        self.maya.rename(self.repository, "gadgets")
        moved = self.send("GET", "~/issues?state=all")
        self.assertEqual(moved.status, 301)
        self.assertEqual(self.get(moved.headers["Location"])[0]["title"], "A bug")
        self.maya.archive(self.repository)
        refused = self.send("POST", "/repos/acme/gadgets/issues", {"title": "x"})
        self.assertEqual(refused.status, 403)

    def test_a_pull_request_from_duplicate_to_conflict_to_merge(self):
        pull = self.open_pull()
        again = self.send("POST", "~/pulls", {"title": "Again", "head": "fix", "base": "main"})
        self.assertIn("already exists for acme:fix", again.json["errors"][0]["message"])
        self.assertEqual([len(self.get(f"~/pulls?head=acme:{name}")) for name in ("fix", "x")],
                         [1, 0])
        self.maya.push(self.repository, "main", {"pages.py": "rewritten\n"})
        self.assertEqual([self.get("~/pulls/2")["mergeable"] for _ in range(2)], [None, False])
        self.assertEqual(self.send("PUT", "~/pulls/2/merge").status, 405)
        self.maya.push(self.repository, "main", sample.FILES)
        self.assertEqual(self.send("PUT", "~/pulls/2/merge", {"sha": "0" * 40}).status, 409)
        self.maya.merge(pull)
        self.assertIn(sample.FIX, self.repository.git.read("main", "pages.py"))

    def test_a_branch_that_is_behind_is_updated_later_by_a_commit_that_github_signs(self):
        self.repository.requires_up_to_date = True
        old = self.open_pull().head_sha
        news = self.maya.push(self.repository, "main", {"news": "new\n"})
        self.assertEqual([self.get("~/pulls/2")["mergeable_state"] for _ in range(2)],
                         ["unknown", "behind"])
        self.assertEqual(self.send("PUT", "~/pulls/2/merge").status, 405)
        self.assertEqual([self.send("PUT", "~/pulls/2/update-branch", {"expected_head_sha": sha})
                          .status for sha in (news, old)], [422, 202])
        before, after = (self.get(f"~/commits/{self.get('~/pulls/2')['head']['sha']}")
                         for _ in range(2))
        self.assertEqual([each["sha"] for each in after["parents"]], [before["sha"], news])
        self.assertEqual((after["author"]["login"], after["committer"]["login"]),
                         ("agent", "web-flow"))
        self.assertEqual([each["commit"]["verification"]["verified"] for each in (before, after)],
                         [False, True])
        self.assertEqual(self.send("PUT", "~/pulls/2/update-branch").status, 422)

    def test_a_merge_queue_checks_the_rules_only_after_it_has_answered(self):
        self.repository.has_merge_queue, self.repository.required_approvals = True, 1
        pull = self.open_pull()

        def join():
            first, second = (self.send("PUT", "~/pulls/2/merge-async") for _ in range(2))
            self.assertEqual((first.status, second.status, second.json), (202, 409, first.json))
            result = f"~/pulls/2/merge-async/{first.json['details']['uuid']}"
            return [self.get(result)["status"] for _ in range(2)]

        self.assertEqual(join(), ["pending", "failed"])
        self.github.person("agent").review(pull, "APPROVE")
        self.assertIn("merge queue", self.send("PUT", "~/pulls/2/merge").json["message"])
        self.assertEqual((join(), pull.state), (["pending", "enqueued"], "open"))
        self.github.merge_from_queue(pull)
        self.assertEqual(pull.merged_by.login, "agent")

    def test_a_timeline_has_references_only_from_what_the_caller_may_read(self):
        secret = self.github.add_repository("acme/secret", {}, {"maya": "admin"}, private=True)
        self.maya.open_issue(secret, "Ours", "Not #1, nor acme/widgets#12.")
        self.maya.open_issue(secret, "Theirs", f"Like {self.issue.url}.")
        pull = self.open_pull()
        self.maya.edit(pull, "Fixes #1.")
        self.maya.merge(pull)
        [event] = self.get("~/issues/1/timeline")
        self.assertEqual(event["source"]["issue"]["pull_request"]["merged_at"],
                         shapes.stamp(pull.closed))
        self.assertCountEqual([each["source"]["issue"]["title"] for each in self.maya.call(
            "GET", self.repository, "/issues/1/timeline")], ["Fix it", "Theirs"])

    def test_one_who_is_no_collaborator_spoils_a_request_for_reviews(self):
        pull = self.open_pull()
        for body in ({"reviewers": ["agent", "stranger"]},
                     {"reviewers": ["agent"], "team_reviewers": ["nobody"]}):
            self.assertEqual(self.send("POST", "~/pulls/2/requested_reviewers", body).status, 422)
        self.assertEqual(pull.requested_reviewers, [])

    def test_a_forks_commit_is_reachable_in_the_base_repository(self):
        stranger = self.github.person("stranger")
        sha = stranger.push(stranger.fork(self.repository), "main", FIXED)
        stranger.open_pull(self.repository, "stranger:main", "From a fork")
        self.assertEqual(self.get("~/pulls/2")["head"]["repo"]["full_name"], "stranger/widgets")
        self.assertEqual(self.repository.git.resolve("refs/pull/2/head"), sha)

    def test_a_review_shows_once_submitted_and_only_on_lines_of_the_diff(self):
        review = self.maya.review(self.open_pull(), None, "Hm", [("pages.py", 6, "Why?")])
        self.assertEqual(self.get("~/pulls/2/reviews") + self.get("~/pulls/comments"), [])
        self.maya.submit(review)
        self.assertTrue(self.get("~/pulls/comments")[0]["diff_hunk"].endswith(f"({sample.FIX})"))
        outside = {"event": "COMMENT", "comments": [{"path": "pages.py", "line": 1, "body": "x"}]}
        self.assertEqual(self.send("POST", "~/pulls/2/reviews", outside).status, 422)

    def test_a_failed_job_has_a_log_on_another_host_and_can_be_run_again(self):
        sha = self.open_pull().head_sha
        self.assertEqual(self.get(f"~/commits/{sha}/status")["state"], "pending")
        job = self.github.set_check(self.repository, sha, "tests", "failure", log="boom")
        location = self.send("GET", f"~/actions/jobs/{job.id}/logs").headers["Location"]
        self.assertEqual(self.send("GET", location).status, 403)
        self.assertIn("Z boom", self.send("GET", location, token="").text)
        rerun = f"~/actions/runs/{job.run.id}/rerun-failed-jobs"
        self.assertEqual([self.send("POST", rerun).status for _ in range(2)], [201, 403])
        self.assertIsNone(self.get(f"~/commits/{sha}/check-runs")["check_runs"][0]["conclusion"])

    def test_graphql_makes_a_draft(self):
        pull = self.open_pull()
        self.send("POST", "/graphql", {
            "query": "mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id})"
                     " { clientMutationId } }",
            "variables": {"id": self.get("~/pulls/2")["node_id"]}})
        self.assertTrue(pull.draft)

    def test_each_run_has_a_suite_that_stays_and_a_queued_one_has_no_check_runs(self):
        sha = self.open_pull().head_sha
        for conclusion in ("cancelled", "success"):
            self.github.set_check(self.repository, sha, "tests", conclusion)
        self.github.queue_run(self.repository, sha, "Docs")
        checks = self.get(f"~/commits/{sha}/check-runs?filter=latest")["check_runs"]
        runs = self.get(f"~/actions/runs?head_sha={sha}")["workflow_runs"]
        self.assertEqual([(each["status"], each["conclusion"]) for each in runs],
                         [("queued", None), ("completed", "success"), ("completed", "cancelled")])
        self.assertEqual([each["check_suite"]["id"] for each in checks],
                         [each["check_suite_id"] for each in runs[1:]])

    def test_a_first_reply_dates_its_issue_later_and_is_no_edit(self):
        comment = self.github.person("stranger").comment(self.issue, "Me too.")
        self.assertGreater(self.issue.updated, comment.updated)
        query = {"query": "query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt } } }",
                 "variables": {"id": self.get("~/issues/1")["node_id"]}}
        self.assertIsNone(self.send("POST", "/graphql", query).json["data"]["node"]["lastEditedAt"])

    def test_copilot_has_two_logins(self):
        self.github.person(shapes.COPILOT).review(self.open_pull(), "COMMENT", "Hm",
                                                  [("pages.py", 6, "Why?")])
        self.assertEqual([self.get(f"~/pulls/2/{each}")[0]["user"]["login"]
                          for each in ("reviews", "comments")], [shapes.COPILOT, "Copilot"])

    def test_an_apps_token_lags_and_expires(self):
        app = self.github.install_app("agent")
        app.token_lag = 3600
        self.assertEqual(self.send("GET", "/app", token=self.app_jwt(app, 900)).status, 401)
        jwt = self.app_jwt(app)
        address = self.send("GET", "~/installation", token=jwt).json["access_tokens_url"]
        self.token = self.send("POST", address, token=jwt).json["token"]
        self.assertEqual(self.send("GET", "~").status, 404)
        self.github.hub.tokens[self.token].known_from = 0
        self.assertEqual(self.get("/installation/repositories")["total_count"], 1)
        self.github.hub.skew = 3600
        self.assertEqual(self.send("GET", "~").status, 401)

    def test_webhooks_are_signed(self):
        receiver = self.enterContext(Server())
        receiver.serve = lambda _: Response(202)
        webhook = self.github.add_webhook(f"{receiver.url}/github", "secret")
        self.maya.comment(self.issue, "hello")
        webhook.flush()
        [request] = receiver.log
        self.assertEqual(request.headers["X-GitHub-Event"], "issue_comment")
        self.assertEqual(request.headers["X-Hub-Signature-256"],
                         "sha256=" + hmac.new(b"secret", request.body, "sha256").hexdigest())
        self.assertEqual((request.json["comment"]["body"], webhook.deliveries[0].status),
                         ("hello", 202))

    def test_faults(self):
        def post():
            return self.send("POST", "~/issues/1/comments", {"body": "x"}).status

        faults = self.github.faults
        faults.fail("POST", 502, times=2)
        self.assertEqual([post(), post(), post()], [502, 502, 201])
        faults.drop_reply("POST")
        self.assertRaises(ConnectionError, post)
        with faults.outage():
            self.assertRaises(ConnectionError, post)
        hold = faults.hold("POST")
        with ThreadPoolExecutor() as pool:
            status = pool.submit(post)
            wait_for("the request", lambda: hold.reached)
            written_meanwhile = len(self.issue.comments)
            hold.release()
        self.assertEqual(status.result(), 201)
        self.assertEqual((written_meanwhile, len(self.issue.comments)), (2, 3))


@unittest.skipUnless(openapi.SUBSET.exists(), f"{openapi.SUBSET} is absent")
class AgainstOpenApi(FakeGitHubCase):
    def read_and_act(self, pull, job):
        child = self.send("POST", "~/issues", {"title": "A part", "labels": ["bug"]}).json
        self.send("POST", "~/issues/1/sub_issues", {"sub_issue_id": child["id"]})
        self.send("POST", "~/issues/3/labels", {"labels": ["question"]})
        self.send("DELETE", "~/issues/3/labels/bug")
        self.send("POST", "~/issues/3/assignees", {"assignees": ["maya"]})
        self.send("PATCH", "~/issues/3", {"state": "closed", "state_reason": "not_planned"})
        review = self.send("POST", "~/pulls/2/reviews", {
            "event": "COMMENT", "body": "Hm", "commit_id": pull.head_sha,
            "comments": [{"path": "pages.py", "line": 6, "side": "RIGHT", "body": "Why?"}]}).json
        self.maya.call("POST", self.repository, "/releases", tag_name="v1", body="The first.")
        self.github.hub.user("agent").signing_keys.append("ssh-ed25519 AAAA")
        for path in ["~/issues/3/parent", "~/issues/1/sub_issues", "~/labels", "~/releases",
                     "~/pulls/2/commits", "~/pulls/2/files", "~/compare/main...fix",
                     f"~/pulls/2/reviews/{review['id']}/comments", f"~/actions/jobs/{job.id}",
                     f"~/actions/runs/{job.run.id}", "/search/issues?q=repo:acme/widgets",
                     "/users/agent/ssh_signing_keys"]:
            self.assertTrue(self.get(path), path)

    def test_replies_outside_the_excerpts_fit_their_schemas(self):
        pull = self.open_pull()
        comment = self.maya.comment(self.issue, "hello")
        review = self.maya.review(pull, "COMMENT", "Hm", [("pages.py", 6, "Why?")])
        job = self.github.set_check(self.repository, pull.head_sha, "tests", "failure")
        self.maya.call("POST", self.repository, "/releases", tag_name="v1")
        self.maya.assign(self.issue, "maya")
        self.maya.label(self.issue, "bug")
        self.maya.retitle(self.issue, "A worse bug")
        self.maya.close(self.issue)
        assigned, labeled, renamed, closed = self.get("~/issues/1/events")
        self.maya.edit(pull, "Fixes #1.")
        timeline = {each["event"]: each for each in self.get("~/issues/1/timeline")}
        replies = [
            ("timeline-cross-referenced-event", timeline["cross-referenced"]),
            ("timeline-comment-event", timeline["commented"]),
            ("timeline-assigned-issue-event", assigned), ("labeled-issue-event", labeled),
            ("renamed-issue-event", renamed), ("state-change-issue-event", closed),
            ("commit", self.get("~/commits")[0]), ("commit", self.get("~/commits/fix")),
            ("release", self.get("~/releases/latest")), ("release", self.get("~/releases/tags/v1")),
            ("check-run", self.get(f"~/check-runs/{job.id}")),
            ("issue-comment", self.get(f"~/issues/comments/{comment.id}")),
            ("pull-request-review", self.get(f"~/pulls/2/reviews/{review.id}")),
            ("pull-request-review-comment", self.get(f"~/pulls/comments/{review.comments[0].id}")),
            ("issue", self.send("DELETE", "~/issues/1/assignees", {"assignees": ["maya"]}).json)]
        spec = openapi.OpenApi(self.github)
        self.assertEqual([f"{schema}: {problem}" for schema, reply in replies
                          for problem in spec.shape_problems(schema, reply)], [])
        self.assertNotEqual(spec.shape_problems("release", replies[0][1]), [])

    def test_every_described_operation_that_it_serves_fits(self):
        pull = self.open_pull()
        comment = self.maya.comment(self.issue, "hello")
        self.maya.label(pull, "bug")
        self.maya.assign(pull, "agent")
        [inline] = self.maya.review(pull, "COMMENT", "Hm", [("pages.py", 6, "Why?")]).comments
        job = self.github.set_check(self.repository, pull.head_sha, "tests", "failure")
        job.annotations.append(("pages.py", 6, "Too long."))
        self.github.queue_run(self.repository, pull.head_sha, "Docs")
        self.github.add_team("acme", "core", ["agent"])
        self.maya.set_status(self.repository, pull.head_sha, "deploy", "error")
        self.maya.push(self.repository, "other", {"new.txt": "new\n"})
        app = self.github.install_app("agent")

        self.send("POST", f"/app/installations/{[*app.installations][0]}/access_tokens",
                  token=self.app_jwt(app))
        self.send("POST", "~/pulls/2/requested_reviewers", {"team_reviewers": ["core"]})
        for path in [f"~/actions/runs?head_sha={pull.head_sha}", "~/branches/main",
                     f"~/check-runs/{job.id}/annotations"]:
            self.send("GET", path)
        self.read_and_act(pull, job)
        self.send("POST", f"~/actions/runs/{job.run.id}/rerun-failed-jobs")
        for path in ["/user", "/rate_limit", "~", "~/collaborators/maya/permission", "~/issues",
                     "~/issues/1", "~/issues/comments", "~/issues/1/comments", "~/pulls",
                     "~/pulls/2", "~/pulls/comments", "~/pulls/2/comments", "~/pulls/2/reviews",
                     "~/commits/fix/check-runs", "~/commits/fix/status", "~/commits/fix/statuses",
                     f"~/actions/runs/{job.run.id}/jobs", f"~/actions/jobs/{job.id}/logs"]:
            self.send("GET", path)
        for subject in ["issues/1", f"issues/comments/{comment.id}", f"pulls/comments/{inline.id}"]:
            self.send("POST", f"~/{subject}/reactions", {"content": "eyes"})
        self.send("POST", "~/issues/1/comments", {"body": "x"})
        self.send("PATCH", f"~/issues/comments/{comment.id}", {"body": "x"})
        self.send("POST", f"~/pulls/2/comments/{inline.id}/replies", {"body": "x"})
        self.send("PATCH", "~/pulls/2", {"title": "Better"})
        self.maya.edit(pull, "Fixes #1.")
        self.maya.label(self.issue, "bug")
        self.send("GET", "~/issues/1/timeline")
        self.repository.has_merge_queue = True
        joined = self.send("PUT", "~/pulls/2/merge-async", {"merge_action": "merge_queue"}).json
        for _ in ("pending", "enqueued"):
            self.send("GET", f"~/pulls/2/merge-async/{joined['details']['uuid']}")
        self.repository.has_merge_queue = False
        self.maya.push(self.repository, "main", {"news": "new\n"})
        self.send("PUT", "~/pulls/2/update-branch", {"expected_head_sha": pull.head_sha})
        self.send("PUT", "~/pulls/2/merge", {"sha": pull.head_sha})
        self.send("PUT", "~/pulls/2/merge-async", {"sha": pull.head_sha})
        for _ in ("made", "refused as a duplicate"):
            self.send("POST", "~/pulls", {"title": "x", "head": "other", "base": "main"})

        spec, log = openapi.OpenApi(self.github), self.github.log
        self.assertEqual([str(each) for each in log if each.status >= 400], [str(log[-1])])
        self.assertEqual([str(each) for each in log if not spec.covers(each)], [])
        self.assertEqual(spec.untried(), [])
        self.assertEqual([problem for each in log for problem in spec.reply_problems(each)], [])
        self.assertEqual([problem for each in log for problem in spec.request_problems(each)], [])

    def test_the_check_notices_a_wrong_request_and_a_wrong_reply(self):
        self.send("GET", "~/pulls?since=2027-01-01T00:00:00Z&state=merged")
        self.send("POST", "~/issues/1/reactions", {"content": "wave", "colour": "red"})
        self.github.faults.fail("/issues/1$", 200, body={"number": "one"})
        self.send("GET", "~/issues/1")
        spec, log = openapi.OpenApi(self.github), self.github.log
        self.assertEqual([len(spec.request_problems(each)) for each in log], [2, 2, 0])
        self.assertIn("get /search/issues", spec.untried())
        self.assertIn("'one' is not of type 'integer'", "\n".join(spec.reply_problems(log[2])))

    def test_the_check_of_graphql_notices_a_wrong_field(self):
        self.assertEqual(graphql_schema.unknown_fields(
            "query($id: ID!) { node(id: $id) { id ... on Issue { author { login } editedAt } } }"),
            ["Issue.editedAt"])
