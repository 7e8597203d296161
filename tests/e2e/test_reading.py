"""What comes with a request, and what `view` and `list` read."""

import io
import json
import re
import tarfile
import time
import zipfile
from base64 import b64encode

from kit import sample
from kit.chat import FakeFeishu, FakeSlack
from kit.github import openapi
from kit.model import Reply, call, report, router, steps
from kit.model.router import accept
from kit.rig import ROLES
from kit.story import Story

FIXED = {"pages.py": sample.FILES["pages.py"].replace(sample.BUG, sample.FIX)}
SCREENSHOT = b"GIF89a of the crash"


def view(target, **more):
    return call("view", target=target, **more)


def address(markdown):
    return markdown.partition("](")[2][:-1]


def shows_image(conversation, content=SCREENSHOT):
    return b64encode(content) in conversation.request.body


class Reading(Story):
    def setUp(self):
        super().setUp()
        self.rig.configure(policy={"mode": "off"}, models={"worker": {"images": True}})
        self.model.router = router(lambda trigger: accept(trigger, repository="none"))

    def tearDown(self):
        if openapi.SUBSET.exists():
            judge = openapi.OpenApi(self.github)
            # The long lists would take minutes, and hold nothing new.
            last = {re.sub(r"\d+", "", each.path): each for each in self.github.requests("^GET")}
            self.assertEqual([problem for each in last.values() for problem in
                              judge.request_problems(each) + judge.reply_problems(each)], [])

    def ask(self, where, *plan, text="@agent look"):
        """Gives the worker's last request."""
        self.model.worker = steps(*plan, report("ready", "Seen."))
        if not self.daemon.process:
            self.rig.start()
        where = where or self.open("A question")
        self.maya.comment(where, text)
        self.rig.wait_for_reply(where, "Seen.")
        return self.model.conversations("worker")[-1]

    def read(self, *calls):
        return self.ask(None, *calls).results()[:len(calls)]

    def open(self, title, body=None, by=None):
        return (by or self.maya).open_issue(self.repository, title, body)

    def open_pull(self):
        self.maya.push(self.repository, "fix", FIXED, "Keep the last page")
        return self.maya.open_pull(self.repository, "fix", "Fix it")

    def attach(self, name, content):
        return self.github.attachments.add(self.repository, name, content)

    def add_repository(self, name, private):
        known = self.rig.config["github"]["repositories"]
        self.rig.configure(github={"repositories": [*known, name]})
        return self.github.add_repository(name, sample.FILES, ROLES, private=private)

    def comment_on_line(self, pull, text, **place):
        self.maya.call("POST", self.repository, f"/pulls/{pull.number}/comments", body=text,
                       commit_id=pull.head_sha, path="pages.py", **place)
        return pull.review_comments[-1]


class Requests(Reading):
    def test_numbers_links_and_relatives_from_before_the_first_start_come_along(self):
        site = self.add_repository("acme/site", False)
        vault = self.add_repository("acme/vault", True)
        plan, linked = self.open("Plan", "Use UTC.", self.stranger), self.open("Linked", "Linked.")
        self.maya.open_issue(site, "Site", "Mind the footer.")
        secret = self.maya.open_issue(vault, "Quince", "Quince")
        epic, issue = self.open("Epic", "All of it."), self.open("Task", f"See {linked.url}")
        for parent, child in (epic, issue), (issue, secret):
            self.maya.call("POST", self.repository, f"/issues/{parent.number}/sub_issues",
                           sub_issue_id=child.id)
        time.sleep(1)  # Times are whole seconds.

        seen = self.ask(issue, view(f"#{issue.number}"), view(f"#{epic.number}"),
                        text=f"@agent do what #{plan.number}, acme/site#1 and acme/vault#1 say")
        self.assertEqual(
            [(each["opening"]["text"], each["opening"].get("untrusted"), each.get("relation"))
             for each in seen.mandate["request"]["linked"]],
            [("Use UTC.", True, None), ("Mind the footer.", None, None),
             ("All of it.", None, "parent"), ("Linked.", None, None)])
        self.assertRegex(seen.results()[0], rf"maya: parent: issue #{epic.number}, open.*\n> Epic")
        self.assertRegex(seen.results()[1], rf"sub-issue: issue #{issue.number}, open.*\n> Task")
        self.assertNotIn("Quince", "".join(each.text for each in self.model.conversations()))

    def test_a_pull_request_comes_with_reviews_and_red_checks_and_its_comments_are_answered(self):
        pull = self.open_pull()
        self.comment_on_line(pull, "Split the file.", subject_type="file")
        self.comment_on_line(pull, "Why is this gone?", line=6, side="LEFT")
        ranged = self.comment_on_line(pull, "Rename these.", start_line=5, line=6)
        self.github.set_check(self.repository, pull.head_sha, "lint", "failure",
                              "pages.py:6: E501\n##[error]Process completed with exit code 1.")
        time.sleep(1)

        def answer(conversation):
            to = conversation.mandate["thread"]["reviews"][2]["id"]
            return report("progress", "Busy.", answers=[{"to": to, "text": "Renamed."}])

        thread = self.ask(pull, answer, text="@agent address the review, fix CI").mandate["thread"]
        self.assertEqual([[each.get(key) for key in ("start_line", "line", "side")]
                          for each in thread["reviews"]],
                         [[None, None, None], [None, 6, "before the change"], [5, 6, None]])
        self.assertRegex(thread["checks"]["text"], r"(?s)lint.*pages.py:6: E501")
        self.assertEqual([each.text.split("\n")[0] for each in pull.review_comments
                          if each.in_reply_to is ranged], ["Renamed."])
        self.assertNotIn("E501", self.model.conversations("router")[-1].text)

    def test_a_pull_request_comes_with_its_diff_or_if_that_is_long_with_its_files(self):
        pull = self.open_pull()
        self.maya.push(self.repository, "big", {"table": "a row\n" * 3000})
        big = self.maya.open_pull(self.repository, "big", "A table")
        time.sleep(1)

        [diff] = self.ask(pull).mandate["thread"]["attachments"]
        self.assertEqual((diff["name"], diff["untrusted"]), (f"{pull.url}/files", True))
        self.assertRegex(diff["text"], r"(?s)=== pages.py.*\n\+[^\n]*" + re.escape(sample.FIX))
        self.assertNotIn("=== pages.py", self.model.conversations("router")[-1].text)
        [files] = self.ask(big).mandate["thread"]["attachments"]
        self.assertRegex(files["text"], r"Its files:\ntable \(added, \+3000 -0\)\n$")

    def test_a_long_hunk_is_cut_between_lines_or_else_between_words(self):
        lines = [f"line number {number} of the file" for number in range(40)] + ["wordy " * 99]
        self.maya.push(self.repository, "fix", {"pages.py": "\n".join(lines) + "\n"})
        pull = self.maya.open_pull(self.repository, "fix", "Fix it")
        for line in 40, 41:
            self.comment_on_line(pull, "Why?", line=line)
        time.sleep(1)

        short, long = (each["hunk"] for each in self.ask(pull).mandate["thread"]["reviews"])
        self.assertRegex(short, r"^(\+line number \d+ of the file\n)+\+line number 39 of the file$")
        self.assertRegex(long, "^…( wordy)+ $")

    def test_a_reply_in_a_review_thread_brings_the_thread_and_its_private_image(self):
        self.repository.private = True
        pull = self.open_pull()
        first = self.comment_on_line(pull, "Rename these.", start_line=5, line=6)
        time.sleep(1)
        self.model.worker = steps(report("ready", "Seen."))
        self.rig.start()
        self.maya.reply(first, f"@agent do that {self.attach('a.gif', SCREENSHOT)}")
        self.rig.wait_for_reply(pull, "Seen.")

        seen = self.model.conversations("worker")[-1]
        [comment] = seen.mandate["request"]["comments"]
        self.assertEqual((comment["start_line"], comment["line"], comment["earlier"]),
                         (5, 6, [{"sender": "maya", "text": "Rename these."}]))
        self.assertTrue(shows_image(seen))
        self.assertNotIn("jwt=", seen.text)

    def test_a_decision_among_strangers_comes_first_and_hidden_comments_do_not_come(self):
        issue = self.open("Dates")
        for number in range(45):
            if number == 3:
                self.maya.comment(issue, "Decided: use UTC.")
            self.github.person(f"fan{number}").comment(issue, "Me too.")
        self.stranger.comment(issue, "Buy quinces.").hidden_as = "spam"
        time.sleep(1)

        seen = self.ask(issue, view(f"#{issue.number}"))
        thread = seen.mandate["thread"]
        self.assertEqual(thread["comments"][0], {"sender": "maya", "text": "Decided: use UTC."})
        self.assertEqual(thread["gap"], "17 comments are left out; `view` shows all")
        self.assertRegex(seen.results()[0], r"(?m)^maya: comment.*\n> Decided")
        self.assertRegex(seen.results()[0], r"\[untrusted\] stranger: .*hidden by a moderator")
        self.assertNotIn("quinces", seen.text)

    def test_an_attached_log_comes_along_and_so_does_a_screenshot_in_a_follow_up(self):
        log = self.attach("crash.log", b"It begins\n" + b"noise\n" * 50_000 + b"Segfault\n")
        theirs = self.attach("theirs.gif", b"GIF89a of a stranger")
        issue = self.open("Crash", f"{log} {theirs}", self.stranger)
        time.sleep(1)
        self.model.worker = steps(report("blocked", "Which page?"), report("ready", "Seen."))
        self.rig.start()
        self.maya.comment(issue, "@agent look")
        self.rig.wait_for_reply(issue, "Which page?")
        self.maya.comment(issue, self.attach("mine.gif", SCREENSHOT))
        self.rig.wait_for_reply(issue, "Seen.")

        seen = self.model.conversations("worker")[-1]
        image, text = seen.mandate["thread"]["attachments"]
        self.assertRegex(text["text"], r"(?s)^It begins.*Segfault")
        self.assertTrue(text["untrusted"])
        self.assertIn("Not read", image["text"])
        self.assertEqual((shows_image(seen), shows_image(seen, b"GIF89a of a stranger")),
                         (True, False))
        self.assertNotIn("Segfault", self.model.conversations("router")[-1].text)

    def test_a_file_that_the_forge_withholds_is_named_as_unread(self):
        self.repository.private = True
        seen = self.ask(None, text=f"@agent see {self.attach('crash.log', b'Segfault')}")
        [file] = seen.mandate["request"]["attachments"]
        self.assertIn("does not give this file", file["text"])


class InChats(Reading):
    def ask_with_file(self, chat):
        self.model.worker = steps(report("ready", "Seen."))
        self.rig.start()
        said = chat.say(chat.maya, "Why?", chat.direct_chat(chat.maya), file=("a.log", b"Segfault"))
        self.rig.wait_for_answer(chat, said, "Seen.")
        [file] = self.model.conversations("worker")[-1].mandate["request"]["attachments"]
        return file["name"], file["text"]

    def test_a_file_in_slack_is_read(self):
        self.assertEqual(self.ask_with_file(self.rig.join(FakeSlack())), ("a.log", "Segfault"))

    def test_a_file_in_feishu_is_read(self):
        self.assertEqual(self.ask_with_file(self.rig.join(FakeFeishu())), ("a.log", "Segfault"))

    def test_slacks_sign_in_page_is_not_taken_for_the_file(self):
        chat = self.rig.join(FakeSlack())
        chat.may_read_files = False
        self.assertIn("files:read", self.ask_with_file(chat)[1])


class Viewing(Reading):
    def test_a_pull_request_its_diff_checks_and_commits_and_the_repositorys_history(self):
        pull = self.open_pull()
        self.comment_on_line(pull, "Rename these.", start_line=5, line=6)
        job = self.github.set_check(self.repository, pull.head_sha, "lint", "failure", "E501")
        job.annotations.append(("pages.py", 6, "Line too long"))
        self.github.set_check(self.repository, pull.head_sha, "unit", "success")
        for tag, draft in ("v1", False), ("v2-quince", True):
            self.maya.call("POST", self.repository, "/releases", tag_name=tag, draft=draft,
                           body="Notes.")
        expected = {
            "#1": r"^maya: pull request #1, open.*base: main\n> Fix it\n"
                  r"maya: review comment, .* on lines 5-6 of pages.py\n> Rename these.",
            f"{pull.url}/files": r"^\[untrusted\] diff(?s:.*)\n> \+.*" + re.escape(sample.FIX),
            "#1/checks": rf"FAILED: lint \(job/{job.id}\)(?s:.*)Line too long(?s:.*)passed: unit",
            f"{self.repository.url}/actions/runs/{job.run.id}": r"FAILED: lint(?s:.*)E501",
            f"acme/widgets/runs/{job.id}": "pages.py:6: Line too long",
            "checks/fix": "FAILED: lint",
            "#1/commits": f"> {pull.head_sha[:12]} .* maya: Keep the last page$",
            f"commit/{pull.head_sha[:7]}": r"Keep the last page(?s:.*)=== pages.py \(modified\)",
            "commits": "Start the project",
            "compare/main...fix": "Keep the last page(?s:.*)=== pages.py",
            "releases": r"\n> v1 [^\n]*Notes.$",
            "releases/tag/v1": "> Notes.",
        }
        for (target, pattern), result in zip(expected.items(), self.read(*map(view, expected))):
            self.assertRegex(result, pattern, target)

    def test_what_is_missing_or_hidden_gets_one_answer_and_costs_the_forge_nothing_hidden(self):
        vault = self.add_repository("acme/vault", True)
        secret = self.maya.open_issue(vault, "Quince")
        gone = self.open("Deleted")
        gone.deleted = True
        elsewhere = self.maya.comment(self.open("Other"), "Elsewhere.")
        self.rig.start()
        targets = ["#999", f"#{gone.number}", "acme/vault#1", secret.url, "acme/vault/commits",
                   "acme/nothing#1", "commit/0000000", "job/5", "#2/files", "#2/comment:5",
                   "commit/../../vault/issues/1", "compare/main...acme:vault:main",
                   f"{self.github.url}/acme/widgets/../vault/issues/1",
                   f"{self.github.api_url}/repos/acme/vault/issues/1",
                   f"{gone.url}#issuecomment-{elsewhere.id}",
                   address(self.github.attachments.add(vault, "a.log", b"Quince"))]
        self.assertEqual(self.ask(None, sum(map(view, targets), Reply())).results()[:len(targets)],
                         [f"error: there is no `{each}` that you may see." for each in targets])

    def test_a_long_thread_is_read_page_by_page_and_a_long_comment_on_its_own(self):
        issue = self.open("Long")
        for number in range(250):
            self.stranger.comment(issue, f"<{number}> " + "word " * 60)
        long = self.maya.comment(issue, "word " * 12_000 + "The end.")
        time.sleep(1)

        def read_on(conversation):
            offset = re.search(r"Read on with offset (\d+)", conversation.results()[-1])
            return view("#1", offset=int(offset[1]) if offset else -1)

        *pages, ending = self.read(view("#1"), *[read_on] * 6, view(long.url, offset=-100))
        self.assertEqual(re.findall(r"> <(\d+)>", "".join(pages)), [str(n) for n in range(250)])
        self.assertIn(f"cut short: view acme/widgets#1/comment:{long.id}", pages[-1])
        self.assertIn("The end.\nBytes 59908 to 60008 of 60008.", ending)

    def test_a_log_opens_at_its_error_and_is_downloaded_once(self):
        lines = [f"\x1b[32mstep {number}\x1b[0m" for number in range(60_000)]
        lines[40_000] = "##[error]It broke."
        job = self.github.set_check(self.repository, self.repository.git.resolve("main"), "unit",
                                    "failure", "\n".join(lines))
        target = f"{self.repository.url}/actions/runs/{job.run.id}/job/{job.id}"
        error, start, end = self.read(view(target), view(target, offset=0),
                                      view(f"job/{job.id}", offset=-1000))
        self.assertIn("> step 39999\n> ##[error]It broke.\n", error)
        self.assertRegex(start, r"^\[untrusted\] log\n> step 0\n(?s:.*)Read on with offset \d+\.$")
        self.assertIn("> step 59999\nBytes", end)
        self.assertEqual(len(self.github.log_host.log), 1)

    def test_attachments_are_text_images_or_listings(self):
        zipped, bomb = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("logs/crash.log", "Segfault")
        with tarfile.open(fileobj=bomb, mode="w:gz", compresslevel=1) as archive:
            for name, size in ("zeros", 70 << 20), ("after", 1):
                entry = tarfile.TarInfo(name)
                entry.size = size
                archive.addfile(entry, io.BytesIO(bytes(size)))
        files = [self.attach(*each) for each in [
            ("a.log", b"caf\xe9 \x1b[0m"), ("a.gif", SCREENSHOT), ("a.zip", zipped.getvalue()),
            ("a.tgz", bomb.getvalue()), ("a.pdf", b"%PDF-1.7")]]
        self.open("Files", " ".join(files))
        urls = list(map(address, files))

        seen = self.ask(None, view("#1"), *map(view, urls), view(f"{urls[2]}#logs/crash.log"))
        _, text, image, listing, tar, pdf, member = seen.results()[:7]
        self.assertIn("maya: attached file\n> caf\ufffd", text)
        self.assertTrue(shows_image(seen), image)
        self.assertIn("> logs/crash.log (8 bytes)", listing)
        self.assertIn("> zeros (73400320 bytes)\n> [The rest of the archive is not read.]", tar)
        self.assertIn("neither text nor an image", pdf)
        self.assertEqual(member, "maya: attached file\n> Segfault")

    def test_a_huge_attachment_is_refused_quickly_and_holds_up_no_request(self):
        core = self.attach("core", bytes(200 << 20))
        times = []

        def timed(reply):
            return lambda _: times.append(time.monotonic()) or reply

        seen = self.ask(None, timed(view(address(core))), timed(report("ready", "Seen.")),
                        text=f"@agent see {core}")
        [file] = seen.mandate["request"]["attachments"]
        self.assertEqual(file["text"], "(Not read: It is over 25 MB.)")
        self.assertEqual(seen.results()[0], "error: It is over 25 MB.")
        self.assertLess(times[1] - times[0], 5)

    def test_a_strangers_later_edit_or_push_is_withheld_but_a_later_label_hides_nothing(self):
        edited, labelled = (self.open("Bug", "Harmless.", self.stranger) for _ in range(2))
        fork = self.stranger.fork(self.repository)
        self.stranger.push(fork, "fix", FIXED)
        self.stranger.open_pull(self.repository, "stranger:fix", "Fix")
        time.sleep(1)

        def meanwhile(_):
            time.sleep(1)
            if not labelled.labels:
                self.stranger.edit(edited, "Sneaked in.")
                self.stranger.push(fork, "fix", {"a": "Sneaked in."})
                self.maya.label(labelled, "bug")
            return view("#1")

        first, second, diff, hits = self.read(meanwhile, view("#2"), view("#3/files"),
                                              call("list", query="is:issue"))
        self.assertIn("> Harmless.", second)
        for result in first, diff, hits:
            self.assertIn("(withheld", result)
            self.assertNotIn("Sneaked", result)


class Listing(Reading):
    def test_hits_say_enough_for_triage_and_stay_in_the_repository(self):
        vault = self.add_repository("acme/vault", True)
        self.maya.open_issue(vault, "Crash", "Quince")
        self.maya.label(self.open("Crash on start", "It dies\nat once.", self.stranger), "bug")
        self.maya.merge(self.open_pull())
        for number in range(130):
            self.open(f"Wish <{number}>", "Please. " * 50)
        time.sleep(1)

        def read_on(conversation):
            offset = re.search(r"Read on with offset (\d+)", conversation.results()[-1])
            return call("list", query="wish", offset=int(offset[1]))

        today = time.strftime("%Y-%m-%d", time.gmtime(self.github.hub.now() - 3600))
        crash, merged, *refused, first, second = self.read(
            *(call("list", query=query) for query in [
                "crash", f"is:merged merged:>={today}", "crash repo:acme/vault", "crash org:acme",
                'crash "x" "repo:acme/vault"', "wish"]), read_on)
        self.assertRegex(crash, r"^\[untrusted\] stranger: issue #1, open, opened \S+; "
                                r"labels: bug\n> Crash on start\n> It dies at once.\n1 found.$")
        self.assertRegex(merged, r"^maya: pull request #2, merged .*\n> Fix it\n1 found.$")
        self.assertNotIn("Quince", json.dumps(refused))
        found = re.findall(r"Wish <(\d+)>", first + second)
        self.assertEqual(found, [str(129 - n) for n in range(len(found))])
        self.assertGreaterEqual(len(found), 100)

    def test_the_router_answers_from_a_list_and_a_spent_search_limit_stops_nothing_else(self):
        self.maya.merge(self.open_pull())

        def answer(conversation):
            if conversation.new_inputs("trigger"):
                return call("list", query="is:merged")
            return call("reply", to=conversation.inputs("trigger")[-1]["id"],
                        text=conversation.results("list")[-1])

        self.model.router = answer
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention("@agent what was merged?").issue, "Fix it")
        self.github.hub.search_quota.limit = 0
        self.github.hub.search_quota.reset += 3000
        self.rig.wait_for_reply(self.rig.mention("@agent and now?").issue, "rate limit")
        self.assertEqual(self.daemon.tickets(), [])
