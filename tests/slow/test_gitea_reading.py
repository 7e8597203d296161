"""References, `view` and `list` against a real Gitea. The model is scripted."""

from base64 import b64encode

from kit import sample
from kit.gitea import Gitea
from kit.model import call, report, steps
from kit.rig import TOKEN_VARIABLE
from kit.story import Story


class ReadingGitea(Story):
    def call(self, method, path, by="maya", **body):
        return self.gitea.call(by, method, f"/repos/maya/widgets{path}", **body)

    def commit(self, files, **more):
        return self.call("POST", "/contents", **more, files=[
            {"operation": "create", "path": path, "content": b64encode(text.encode()).decode()}
            for path, text in files.items()])["commit"]["sha"]

    def test_a_reference_by_number_comes_along_and_the_rest_can_be_read(self):
        self.gitea = self.enterContext(
            Gitea(self.rig.directory / "gitea", ["maya", "agent", "guest"]))
        self.gitea.call("maya", "POST", "/user/repos", name="widgets", private=True)
        self.call("PUT", "/collaborators/agent", permission="admin")
        self.call("PUT", "/collaborators/guest", permission="read")
        self.commit(sample.FILES)
        label = self.call("POST", "/labels", name="bug", color="#ff0000")
        self.call("POST", "/issues", title="The plan", body="Use UTC.", labels=[label["id"]])
        for number in range(55):  # More than a page.
            self.call("POST", "/issues/1/comments", by="guest", body=f"Me too <{number}>")
        log = self.gitea.upload("maya", "/repos/maya/widgets/issues/1/assets", "crash.log",
                                b"Segfault")
        head = self.commit({"notes": "one\ntwo\n"}, new_branch="feature", message="Add notes")
        self.call("POST", "/pulls", head="feature", base="main", title="Notes")
        self.call("POST", "/pulls/2/reviews", event="COMMENT", body="One thing.",
                  comments=[{"path": "notes", "new_position": 2, "body": "Why two?"}])
        self.call("POST", f"/statuses/{head}", context="lint", state="failure", description="E501")
        self.call("POST", "/releases", tag_name="v1", body="The first.")

        views = {
            "#1": r"^maya: issue #1, .*labels: bug(?s:.*)\[untrusted\] guest: .*\n> Me too <54>$",
            log["browser_download_url"]: "maya: attached file\n> Segfault",
            "#2": r"One thing.(?s:.*)on line 2 of notes\n> Why two|Why two(?s:.*)One thing",
            "#2/files": r"> \+two", "#2/commits": "Add notes", "#2/checks": "FAILED: lint",
            f"commit/{head[:8]}": r"Add notes(?s:.*)> \+two", "commits/feature": "Add notes",
            "compare/main...feature": "Add notes", "checks/feature": "E501", "labels": "> bug",
            "releases/tag/v1": "The first.", "#9": "^error: there is no `#9` that you may see.$"}
        lists = {"is:issue label:bug": "> The plan\n> Use UTC.\n1 found.",
                 "is:open no:label created:>2020-01-01": "#2, open.*\n> Notes\n1 found.",
                 "UTC": "> The plan", "is:merged": "^0 found.", "review:none": "cannot search by"}
        self.model.worker = steps(
            *(call("view", target=each) for each in views),
            *(call("list", query=each) for each in lists), call("view", target="#1", offset=54),
            report("ready", "Seen."))
        self.daemon.environment[TOKEN_VARIABLE] = self.gitea.tokens["agent"]
        self.rig.configure(policy={"mode": "off"}, github={
            "repositories": ["maya/widgets"], "api_url": self.gitea.api_url, "poll_seconds": 1})
        self.rig.start()
        self.call("POST", "/issues/2/comments", body="@agent do what #1 says")
        self.rig.wait("the answer", lambda: "Seen." in str(self.call("GET", "/issues/2/comments")))

        seen = self.model.conversations("worker")[-1]
        [linked] = seen.mandate["request"]["linked"]
        self.assertEqual(linked["opening"]["text"], "Use UTC.")
        self.assertIn("Why two?", [each["text"] for each in seen.mandate["thread"]["reviews"]])
        self.assertIn("E501", seen.mandate["thread"]["checks"]["text"])
        self.assertRegex(seen.mandate["thread"]["attachments"][0]["text"], r"(?s)diff:.*\n\+two")
        for (name, pattern), result in zip((views | lists).items(), seen.results()):
            with self.subTest(name):
                self.assertRegex(result, pattern)
        self.assertRegex(seen.results("view")[-1], "^.*\n> Me too <53>\n.*\n> Me too <54>\nEntries")
