"""Tokens, Apps, bots and teams as they are on GitHub."""

import unittest

from kit import sample
from kit.github import graphql_schema, openapi, shapes
from kit.model import report, steps
from kit.rig import AGENT, TOKEN_VARIABLE
from kit.story import Story


class Credentials(Story):
    def as_app(self):
        self.repository.private = True
        app = self.github.install_app("agent")
        del self.daemon.environment[TOKEN_VARIABLE]
        self.rig.configure(github={"app_id": app.id, "app_key_file": str(app.private_key)})

    def test_an_app_uses_one_token_throughout_and_waits_until_it_is_known(self):
        self.as_app()
        self.rig.start()
        self.assertEqual(self.daemon.status()["problems"], [])
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual(len(self.github.requests("/access_tokens$")), 1)
        self.assertTrue([each for each in self.github.log if each.status == 404])

    def test_git_that_meets_an_ended_token_and_then_a_new_one_alarms_nobody(self):
        self.as_app()
        fetch = self.github.faults.hold("GET .*/info/refs")
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the fetch", lambda: fetch.reached)
        with self.github.hub.lock:
            for token in self.github.hub.tokens.values():
                token.expires = 0
        self.github.faults.fail("GET .*/info/refs", 404)
        fetch.release()
        self.assert_fixed_once(request)

    def test_doctor_passes_with_a_new_token_and_says_what_an_app_cannot_be_asked(self):
        self.as_app()
        lines = [each for each in self.daemon.cli("doctor").stdout.splitlines() if "github" in each]
        self.assertEqual([each for each in lines if not each.startswith("ok")], [])
        self.assertIn("cannot be assigned", "".join(lines))

    def test_a_fine_grained_token_fails_doctor_still_brings_failures_and_merges_nothing(self):
        self.repository.private = True
        self.daemon.environment[TOKEN_VARIABLE] = self.github.token_for(AGENT, fine_grained=True)
        self.rig.set_recipe(merge=True)
        doctor = self.daemon.cli("doctor")
        self.assertNotEqual(doctor.returncode, 0)
        self.assertIn("cannot be given check runs", " ".join(doctor.stdout.split()))

        pull = self.start_with_pull(*sample.add_file("second", "E501 line too long"))
        self.github.set_check(self.repository, pull.head_sha, "lint", "failure",
                              log="E501 line too long")
        self.rig.wait("the fix", lambda: pull.changes("second"))
        self.github.set_check(self.repository, pull.head_sha, "lint", "success")
        self.maya.review(pull, "APPROVE")
        self.rig.wait_for_reply(pull, "may not read all of its checks")
        self.assertEqual(pull.state, "open")

    def test_writes_use_the_token_of_reads_though_gh_would_find_no_login(self):
        wrapper = self.rig.directory / "gh"
        wrapper.write_text(f'#!/bin/sh\n[ "$1" = auth ] && exec echo {self.rig.token}\n'
                           'exec gh "$@"\n')
        wrapper.chmod(0o700)
        del self.daemon.environment[TOKEN_VARIABLE]
        self.rig.configure(github={"cli": str(wrapper)})
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the reaction", lambda: request.reactions)

    def test_status_warns_in_the_last_week_of_a_token(self):
        hub = self.github.hub
        hub.tokens[self.rig.token].expires = hub.now() + 30 * 86_400
        self.rig.start()
        self.rig.settle()
        self.assertEqual(self.daemon.status()["problems"], [])
        hub.skew += 25 * 86_400
        self.rig.wait("the warning", lambda: "token expires at" in self.daemon.cli("status").stdout)


class OtherAccounts(Story):
    def test_copilots_review_is_one_input_whichever_of_its_logins_is_listed(self):
        self.rig.configure(github={"review_bots": ["Copilot"], "review_bot_rounds": 1})
        pull = self.start_with_pull()
        self.github.person(shapes.COPILOT).review(
            pull, "COMMENT", "Overview.", [("first", 1, f"Note {n}") for n in range(3)])
        [heard] = self.rig.wait("the review", lambda: self.triggers_seen("worker"))
        self.assertEqual((heard["text"], len(heard["comments"])), ("Overview.", 3))

    def test_a_review_request_to_a_team_counts_only_if_the_agent_is_in_it(self):
        self.github.add_team("acme", "core", ["maya", AGENT])
        self.github.add_team("acme", "design", ["maya"])
        self.model.worker = steps(report("ready", "Looked at it."))
        self.rig.configure(policy={"mode": "off"})
        self.rig.start()
        self.rig.settle()
        self.assertEqual(self.github.requests("/teams"), [])
        pulls = {}
        for team in ("design", "core"):
            self.maya.push(self.repository, team, {team: "new\n"})
            pull = pulls[team] = self.maya.open_pull(self.repository, team, "A change")
            self.maya.call("POST", self.repository, f"/pulls/{pull.number}/requested_reviewers",
                           team_reviewers=[team])
        self.rig.wait("the reaction", lambda: pulls["core"].reactions)
        self.rig.settle()
        self.assertEqual(pulls["design"].reactions, [])


class StrangersOldIssues(Story):
    def ask_then(self, happen):
        """Maya asks about a stranger's old issue, and `happen` comes before the next poll."""
        hub = self.github.hub
        hub.skew -= 86_400
        issue = self.stranger.open_issue(self.repository, "Pages are lost", "Some are.")
        self.stranger.edit(issue, "Many are.")
        hub.skew += 86_400
        self.model.worker = steps(report("ready", "Looked at it."))
        self.rig.start()
        with hub.lock:
            self.maya.comment(issue, "@agent look at this")
            happen(issue)
        return issue

    def test_a_late_second_and_a_label_are_no_edits(self):
        issue = self.ask_then(lambda issue: self.maya.label(issue, "bug"))
        self.rig.wait_for_reply(issue, "Looked at it.")

    def test_a_new_text_a_second_later_is_asked_about(self):
        issue = self.ask_then(lambda issue: self.stranger.edit(issue, "Do something else."))
        self.rig.wait_for_reply(issue, "mention me again")

    def test_a_new_title_a_second_later_is_asked_about(self):
        issue = self.ask_then(lambda issue: self.stranger.retitle(issue, "Do something else"))
        self.rig.wait_for_reply(issue, "mention me again")

    @unittest.skipUnless(openapi.SUBSET.exists(), f"{openapi.SUBSET} is absent")
    def test_the_query_fits_githubs_schema(self):
        self.ask_then(lambda _: None)
        [request] = self.rig.wait("the query", lambda: self.github.requests("/graphql"))
        self.assertEqual(graphql_schema.unknown_fields(request.json["query"]), [])
