"""The daemon against a strict, scripted stand-in for each hosted provider."""

import tomllib

from kit import sample, tool_server
from kit.model import Reply, call, providers, report, say, steps
from kit.story import Story


class ProviderStory(Story):
    beyond_preset = {}

    def setUp(self):
        super().setUp()
        self.daemon.environment[self.model.key_variable] = self.model.key
        self.use_model()

    def use_model(self, **keys):
        model = {"provider": self.model.preset, "name": self.model.model_name,
                 "base_url": self.model.base_url, **self.beyond_preset, **keys}
        self.rig.configure(models=None)
        self.rig.configure(models={"router": model, "worker": model})

    def findings(self):
        return {each["subject"]: each for each in self.daemon.json("doctor")
                if each["subject"].endswith(" model")}

    def fix_the_sample(self):
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual({each.status for each in self.model.log}, {200})


class FromInit:
    def test_init_with_a_provider_a_model_and_a_key_leads_to_a_pull_request(self):
        done = self.daemon.cli(
            "init", "--force", "--provider", self.model.preset, "--model", self.model.model_name,
            "--base-url", self.model.base_url, "--repository", "acme/widgets",
            "--github-api-url", self.github.api_url)
        self.assertEqual(done.returncode, 0, done)
        for role in ("router", "worker"):
            self.assertRegex(done.stdout, f"{role} model: .* The second turn hit the cache")
        written = tomllib.loads(self.daemon.config_file.read_text())["models"]
        self.assertEqual(written["worker"].keys(), {"provider", "name", "base_url"})

        self.rig.configure(models=None)
        self.rig.configure(models=written)  # Beside the rig's short intervals.
        hits = self.model.cache_hits
        self.fix_the_sample()
        self.assertGreaterEqual(self.model.cache_hits - hits, len(sample.FIX_STEPS) - 1)


class Troubles:
    def test_work_waits_while_the_account_has_no_credit(self):
        def run_out(conversation):
            self.model.has_credit = False
            return call("read_file", path="pages.py")
        self.model.worker = steps(*sample.FIX_STEPS[:5], run_out, *sample.FIX_STEPS[5:])
        self.rig.start()
        request = self.rig.mention()
        self.rig.wait("the remedy in status",
                      lambda: "Add credit" in self.daemon.cli("status").stdout)
        self.model.has_credit = True
        self.rig.wait_for_reply(request.issue, self.rig.wait_for_pull().url)
        self.assertIn(sample.FIX, self.rig.wait_for_pull().read("pages.py"))

    def test_a_flagged_request_is_answered_and_holds_up_no_other(self):
        self.model.flagged_words = "forbidden words"
        self.rig.start()
        flagged = self.rig.mention("@agent say the forbidden words")
        self.rig.wait("an answer", lambda: self.rig.replies(flagged.issue))
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual(self.daemon.status()["problems"], [])

    def test_long_thought_is_waited_for(self):
        self.rig.configure(timing={"model_stall_ms": 1000})
        self.model.thinking_seconds = 2
        self.model.worker = steps(report("ready", "Thought it over."))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Thought it over.")

    def test_a_session_goes_on_after_its_history_is_summed_up(self):
        def work(conversation):
            if "A summary." in conversation.text:
                return report("ready", "Went on.")
            if "Write the summary" in conversation.text:
                return say("A summary.")
            return call("start", command=f"seq {len(conversation.messages)} 1000")
        self.model.worker = work
        self.use_model(context_tokens=24_000)
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Went on.")


class DeepSeek(FromInit, Troubles, ProviderStory):
    model_type = providers.DeepSeek

    def test_no_call_of_an_aborted_reply_runs(self):
        replies = iter([Reply(calls=report("ready", "Half.").calls, finish_reason="aborted")])
        self.model.worker = lambda _: next(replies, report("ready", "Whole."))
        self.rig.start()
        self.rig.wait_for_reply(self.rig.mention().issue, "Whole.")


class OpenAi(FromInit, Troubles, ProviderStory):
    model_type = providers.OpenAi

    def test_summaries_are_asked_for_and_each_conversation_has_its_cache_key(self):
        self.fix_the_sample()
        keys = {role: {each.request.json["prompt_cache_key"]
                       for each in self.model.conversations(role)} for role in ("router", "worker")}
        self.assertEqual((len(keys["worker"]), keys["worker"] & keys["router"]), (1, set()))
        self.assertIn(b"summary_text", self.model.conversations("worker")[-1].request.body)

    def test_an_organisation_that_may_have_no_summaries_goes_on_without(self):
        self.model.is_verified = False
        self.rig.start()
        self.assert_fixed_once(self.rig.mention())
        self.assertEqual([each.status for each in self.model.log].count(400), 2)  # One a role.


class OpenAiChat(Troubles, ProviderStory):
    model_type = providers.OpenAiChat
    beyond_preset = {"api": "openai-chat", "extra_body": {"reasoning_effort": "none"}}

    def test_a_model_that_does_not_reason_opens_a_pull_request(self):
        self.use_model(max_output_tokens=8000)
        self.fix_the_sample()

    def test_doctor_finds_that_a_reasoning_model_takes_no_tools_here(self):
        self.use_model(extra_body=None)
        [failure] = self.findings().values()
        self.assertFalse(failure["ok"])
        self.assertIn('api = "openai-responses"', failure["remedy"])


class Anthropic(FromInit, Troubles, ProviderStory):
    model_type = providers.Anthropic

    def test_thinking_and_arguments_are_asked_for_as_they_are_written(self):
        self.assertTrue(self.findings()["worker model"]["ok"])
        second_turn = self.model.conversations()[-1]
        thought = second_turn.request.json["messages"][1]["content"][0]
        self.assertIn("Following the script", thought["thinking"])
        self.assertTrue(all(tool["eager_input_streaming"] for tool in second_turn.tools))

    def test_a_key_of_several_workspaces_works_with_a_header(self):
        self.model.workspace = "wrkspc_01JwQvzr7rXLA5AGx3HKfFUJ"
        self.assertIn("anthropic-workspace-id is required", self.findings()["router model"]["text"])
        self.use_model(headers={"Anthropic-Workspace-Id": self.model.workspace})
        self.assertTrue(self.findings()["router model"]["ok"])

    def test_bedrock_gets_its_key_as_a_bearer_token_and_no_field_that_it_may_refuse(self):
        self.daemon.environment["AWS_BEARER_TOKEN_BEDROCK"] = self.model.key
        self.use_model(provider="bedrock")
        self.assertTrue(self.findings()["worker model"]["ok"])
        request = self.model.log[-1]
        self.assertEqual((request.headers["Authorization"], request.headers["x-api-key"]),
                         (f"Bearer {self.model.key}", None))
        self.assertNotIn(b"eager_input_streaming", request.body)


class Gemini(FromInit, Troubles, ProviderStory):
    model_type = providers.Gemini


class OpenRouter(FromInit, Troubles, ProviderStory):
    model_type = providers.OpenRouter

    def test_doctor_says_that_claude_is_not_cached_without_the_preset(self):
        self.use_model(provider=None, api_key_env=self.model.key_variable)
        finding = self.findings()["worker model"]
        self.assertTrue(finding["ok"])
        self.assertIn("did not hit the cache", finding["text"])


class Doctor(ProviderStory):
    model_type = providers.DeepSeek

    def test_each_model_is_offered_the_tools_that_its_role_gets(self):
        server = ["/usr/bin/python3", tool_server.__file__, "--log", "/dev/null"]
        self.rig.configure(mcp={"docs": {"command": server, "repositories": ["acme/widgets"]}})
        self.assertTrue(all(each["ok"] for each in self.findings().values()))

        def names(conversation):
            return {tool["name"] for tool in conversation.tools}

        tried = [names(each) for each in self.model.conversations("doctor")]

        self.model.worker = steps(report("ready", "Nothing to do."))
        self.rig.start()
        self.rig.wait("the list of tools", lambda: "mcp docs: It offers" in self.daemon.log())
        self.rig.wait_for_reply(self.rig.mention().issue, "Nothing to do.")
        # A session gets only those that it has a use for, and doctor tries them all.
        for role in ("router", "worker"):
            got = names(self.model.conversations(role)[0])
            self.assertIn(set(), [got - each for each in tried], role)
        self.assertTrue(any(name.startswith("docs__") for name in got))

    def test_a_model_that_cannot_use_tools_fails(self):
        faults = {
            "did not call the tool": lambda _: say("I would search."),
            "did not repeat the tool's result": lambda _: call("search", query="again"),
            "output limit": lambda _: Reply("I", finish_reason="length"),
        }
        for words, self.model.doctor in faults.items():
            [failure] = self.findings().values()
            self.assertFalse(failure["ok"])
            self.assertIn(words, failure["text"])

    def test_a_rejection_of_the_second_turn_is_found(self):
        self.model.faults.fail(lambda request: b"tool_call_id" in request.body, 400, times=10)
        self.assertIn("In the second turn", self.findings()["router model"]["text"])

    def test_a_missing_key_is_named(self):
        del self.daemon.environment["DEEPSEEK_API_KEY"]
        self.assertIn("export DEEPSEEK_API_KEY=", self.daemon.cli("doctor").stdout)

    def test_requests_say_who_sends_them_unless_the_operator_does(self):
        self.findings()
        self.assertRegex(self.model.log[-1].headers["User-Agent"], r"^superagent/\d")
        self.use_model(headers={"user-agent": "acme"})
        self.findings()
        self.assertEqual(self.model.log[-1].headers.get_all("User-Agent"), ["acme"])
