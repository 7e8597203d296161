#include <gmock/gmock.h>

#include "exchange.hpp"
#include "provider.hpp"
#include "samples.hpp"
#include "support/loop.hpp"

namespace superagent::llm {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Provider::Answer rejection(std::string_view message) {
  return {.status = 400, .pieces = {dump_json({{"error", {{"message", message}}}})}};
}

class Transport : public ::testing::Test {
 protected:
  void connect(Options options) {
    options.base_url = provider.url;
    model = make_model(loop, http, std::move(options));
  }

  // Adds a user message and, if one comes, the reply.
  Result<ModelReply> ask() {
    history.push_back(user("hi"));
    const ModelRequest request{
        .system = system,
        .messages = history,
        .cut_at = cut_at,
        .on_waste = [this](const Usage&, double usd) { wasted.push_back(usd); },
        .only_cache = only_cache};
    auto reply =
        testing::await<ModelReply>(loop, [&](auto done) { model->complete(request, done); });
    if (reply) history.push_back(reply->message);
    return reply;
  }

  const Provider::Request& last() const { return provider.requests.back(); }

  os::Loop loop;
  os::HttpClient http{loop};
  Provider provider{loop};
  std::unique_ptr<Model> model;
  std::string system = "Be brief.";
  std::vector<Message> history;
  std::int64_t cut_at = 0;
  bool only_cache = false;
  std::vector<double> wasted;
};

TEST_F(Transport, StreamsAReplyAndPricesIt) {
  provider.serve(
      {.pieces = {"da", chunk(R"({"content":"Hel"})").substr(2),
                  chunk(R"({"content":"lo"})", "stop"),
                  event(R"({"choices":[],"usage":{"prompt_tokens":3000,)"
                        R"("prompt_cache_hit_tokens":2000,"completion_tokens":500}})")}});
  connect({.name = "m",
           .api_key = "key-of-test\r\n",
           .prices = {2, 0.5, 8},
           .extra_body = R"({"thinking": {"type": "disabled"}, "stream_options": {}})"});
  const auto reply = ask().value();
  EXPECT_EQ(reply.message.text, "Hello");
  EXPECT_DOUBLE_EQ(reply.usd, 0.002 + 0.001 + 0.004);
  EXPECT_THAT(last().head, AllOf(HasSubstr("post /chat/completions "),
                                 HasSubstr("authorization: bearer key-of-test\r\n")));
  EXPECT_THAT(last().body,
              HasSubstr(R"("stream_options":{},"thinking":{"type":"disabled"},"messages")"));
}

TEST_F(Transport, EstimatesAndPricesUsageThatTheServerLeavesOut) {
  // Each is about 1000 tokens.
  const std::string filler(3500, 'x');
  const Json call{{"index", 0}, {"function", {{"name", "read"}, {"arguments", filler}}}};
  const Json delta{
      {"content", filler}, {"reasoning_content", filler}, {"tool_calls", Json::array({call})}};
  system = filler;
  for (const char* ending : {"tool_calls", "length"}) {
    history = {{.text = "See.", .images = {{"image/png", std::string(1'000'000, 'A')}}}};
    provider.serve({.pieces = {chunk(dump_json(delta), ending), event("[DONE]")}});
    Options options{.prices = {2, 0.5, 8}};
    options.images = true;
    connect(options);
    const auto reply = ask().value();
    EXPECT_NEAR(reply.usage.input, 2500, 100);
    EXPECT_NEAR(reply.usage.output, 3000, 100);
    EXPECT_NEAR(reply.usd, 0.005 + 0.024, 0.001);
  }
}

TEST_F(Transport, UsesEachApisPathAndHeaders) {
  provider.serve({.pieces = {anthropic_thinks("s")}});
  connect({.api = Api::anthropic, .api_key = "key-of-test", .anthropic_version = "2026-10-21"});
  EXPECT_TRUE(ask());
  EXPECT_THAT(last().head,
              AllOf(HasSubstr("post /v1/messages "), HasSubstr("x-api-key: key-of-test"),
                    HasSubstr("anthropic-version: 2026-10-21")));
  provider.serve({.pieces = {event(R"({"type":"response.completed"})")}});
  connect({.api = Api::openai_responses});
  EXPECT_TRUE(ask());
  EXPECT_THAT(last().head, AllOf(HasSubstr("post /responses "), Not(HasSubstr("authorization"))));
}

TEST_F(Transport, TimesOutOnKeepAlivesAndHangsUp) {
  provider.serve({.then_for_ever = ": keep-alive\n\n"});
  connect({.stall = 100ms});
  const Error error = ask().error();
  EXPECT_EQ(error.kind, ErrorKind::uncertain);
  EXPECT_THAT(error.message(), HasSubstr("model_stall_ms"));
  testing::run_until(loop, [&] { return provider.hang_ups == 1; });
}

// An empty piece is a tick of silence.
std::vector<std::string> with_pause(std::string first, const std::string& filler,
                                    std::string last) {
  std::vector<std::string> pieces(1500ms / Provider::tick, filler);
  pieces.front() = std::move(first);
  pieces.back() = std::move(last);
  return pieces;
}

TEST_F(Transport, WaitsForAModelThatThinksInSilence) {
  provider.serve({.pieces = with_pause("\n", ": keep-alive\n\n", chat_says("done"))});
  connect({.stall = 1s});
  EXPECT_TRUE(ask());
  provider.serve({.pieces = with_pause(event(R"({"type":"response.created"})"), "",
                                       event(R"({"type":"response.completed"})"))});
  connect({.api = Api::openai_responses, .stall = 1s});
  EXPECT_TRUE(ask());
  EXPECT_GT(time_to_think(Options{}), 10min);
}

TEST_F(Transport, HangsUpOnADeadConnectionAndWaitsLongerNextTime) {
  provider.serve({.pieces = with_pause("", "", chat_says("done"))});
  connect({.stall = 1s});
  EXPECT_THAT(ask().error().cause, HasSubstr("nothing came for 1000 ms"));
  EXPECT_TRUE(ask());
}

TEST_F(Transport, WaitsFromTheStartForAServerThatIsKnownToBeSlow) {
  provider.serve({.pieces = with_pause("", "", chat_says("done"))});
  connect({.stall = 1s, .slow = true});
  EXPECT_TRUE(ask());
}

TEST_F(Transport, PricesWhatWasPaidForAndGivenUp) {
  system = std::string(3500, 'x');
  connect({.prices = {2, 0.5, 8}});
  provider.serve({.status = 503});
  ASSERT_FALSE(ask());
  for (const char* ending : {"", "content_filter"}) {
    provider.serve({.pieces = {chunk(dump_json({{"content", system}}), ending)}});
    ASSERT_FALSE(ask());
  }
  const auto about = ::testing::DoubleNear(0.002 + 0.008, 0.001);
  EXPECT_THAT(wasted, ::testing::ElementsAre(about, about));
}

TEST_F(Transport, GivesMoreRoomAfterACutReplyIfTheProviderHasIt) {
  provider.serve([](const Provider::Request& request) -> Provider::Answer {
    if (Json::parse(request.body).at("max_tokens") > 4000) return rejection("max_tokens > 4000");
    return {.pieces = {anthropic_thinks("s")}};
  });
  connect({.api = Api::anthropic, .max_output_tokens = 1000});
  for (const auto& [cut, limit] : {std::pair{1000, 2000}, {2000, 4000}, {4000, 1000}, {0, 1000}}) {
    cut_at = cut;
    ASSERT_TRUE(ask());
    EXPECT_EQ(Json::parse(last().body).at("max_tokens"), limit);
  }
}

TEST_F(Transport, KeepsACacheWithTheShortestReplyAndNoSecondTry) {
  provider.serve([](const Provider::Request&) { return rejection("max_tokens is too small"); });
  connect({.api = Api::anthropic, .max_output_tokens = 1000});
  only_cache = true;
  EXPECT_FALSE(ask());
  ASSERT_EQ(provider.requests.size(), 1U);
  EXPECT_EQ(Json::parse(last().body).at("max_tokens"), 16);
}

TEST_F(Transport, LeavesOutImagesThatTheProviderRejectsAndSaysSo) {
  provider.serve([](const Provider::Request& request) -> Provider::Answer {
    if (request.body.contains("AAAA")) return rejection("image dimensions exceed 8000 pixels");
    return {.pieces = {anthropic_thinks("s")}};
  });
  connect({.api = Api::anthropic, .images = true});
  history = {{.text = "See.", .images = {{"image/png", "AAAA"}}}};
  ASSERT_TRUE(ask());
  EXPECT_THAT(last().body, HasSubstr("Images are left out"));
}

TEST_F(Transport, GivesGeminiItsSignaturesBackAndAPlaceholderForOtherCalls) {
  const auto signatures = [](const Provider::Request& request) {
    std::vector<std::string> found;
    const Json body = Json::parse(request.body);
    for (const Json& message : body.at("messages")) {
      for (const Json& call : member(message, "tool_calls")) {
        found.push_back(
            string_at(member(member(call, "extra_content"), "google"), "thought_signature"));
      }
    }
    return found;
  };
  provider.serve([&](const Provider::Request& request) -> Provider::Answer {
    if (signatures(request).at(0).empty()) return rejection("Call is missing a thought_signature");
    return {.pieces = {chunk(R"({"tool_calls":[{"id":"a","function":{"name":"read"},)"
                             R"("extra_content":{"google":{"thought_signature":"S"}}},)"
                             R"({"id":"b","function":{"name":"read"}}]})",
                             "stop")}};
  });
  for (const auto& [name, requests] : {std::pair{"gemini-3-pro", 2}, {"alias", 3}}) {
    provider.requests.clear();
    history = {user("a"), assistant("", {{"old", "read", "{}"}}), tool("old", "x")};
    connect({.name = name});
    ASSERT_TRUE(ask());
    history.insert(history.end(), {tool("a", "x"), tool("b", "x")});
    ASSERT_TRUE(ask());
    EXPECT_THAT(signatures(last()),
                ::testing::ElementsAre("skip_thought_signature_validator", "S", ""));
    EXPECT_EQ(provider.requests.size(), requests);
  }
}

TEST_F(Transport, WaitsPastTheStallTimeWhileTokensCome) {
  const Duration stall = 2s;
  std::vector pieces(stall / Provider::tick + 20, chunk(R"({"reasoning_content":"."})"));
  pieces.push_back(chat_says("done"));
  provider.serve({.pieces = pieces});
  connect({.stall = stall});
  EXPECT_EQ(ask().value().message.text, "done");
}

TEST_F(Transport, DoesNotWaitForAServerThatStaysOnAfterTheEnd) {
  provider.serve({.pieces = {chat_says("done")}, .then_for_ever = "\n"});
  connect({.stall = 1h});
  EXPECT_EQ(ask().value().message.text, "done");
}

TEST_F(Transport, TellsAnUnsentRequestFromOneThatBrokeOff) {
  connect({});
  EXPECT_EQ(ask().error().kind, ErrorKind::transient);
  for (const auto* headers : {"", "content-length: 9999\r\n"}) {
    provider.serve({.headers = headers, .pieces = {chunk(R"({"content":"Hel"})")}});
    EXPECT_EQ(ask().error().kind, ErrorKind::uncertain);
  }
}

TEST_F(Transport, ReportsAFailureWithItsWaitAndWithoutTheKey) {
  connect({.name = "m", .api_key = "sk-echoed-by-provider", .key_variable = "M_KEY"});
  provider.serve({.status = 429, .headers = "Retry-After: 86400\r\n"});
  EXPECT_EQ(ask().error().retry_after, 24h);
  provider.serve(
      {.status = 401, .pieces = {R"({"error":{"message":"Bad key sk-echoed-by-provider"}})"}});
  EXPECT_EQ(ask().error().message(),
            "Model m: The provider answered HTTP 401: \"Bad key [secret]\". "
            "Check the key in M_KEY. A new key needs a restart.");
  provider.serve({.status = 502, .then_for_ever = std::string(50'000, 'x')});
  EXPECT_EQ(ask().error().kind, ErrorKind::transient);
  provider.serve(rejection("No."));
  EXPECT_EQ(ask().error().kind, ErrorKind::needs_operator);
  EXPECT_EQ(provider.requests.size(), 4);
}

TEST_F(Transport, RefusesAnExtraBodyThatWouldReplaceTheHistory) {
  connect({.extra_body = R"({"messages": []})"});
  EXPECT_THAT(ask().error().cause, HasSubstr("extra_body may not set \"messages\""));
}

TEST_F(Transport, CancelsWhenDestroyed) {
  provider.serve({.then_for_ever = "\n"});
  connect({});
  model->complete({}, [](const auto&) { ADD_FAILURE() << "A destroyed model called back."; });
  testing::run_until(loop, [&] { return !provider.requests.empty(); });
  model.reset();
  testing::run_until(loop, [&] { return provider.hang_ups == 1; });
}

TEST_F(Transport, SurvivesAChangeOfSystemPromptUnderBoundSignatures) {
  // A signature is the system prompt and the number of thinking blocks before it.
  provider.serve([](const Provider::Request& request) -> Provider::Answer {
    const Json body = Json::parse(request.body);
    std::string signature = body["system"][0]["text"];
    for (const Json& turn : body["messages"]) {
      const std::string given = string_at(turn["content"][0], "signature");
      if (given.empty()) continue;
      if (given != signature) return rejection("The block is bound to a different conversation.");
      signature += "+";
    }
    return {.pieces = {anthropic_thinks(signature)}};
  });
  connect({.api = Api::anthropic});
  ASSERT_TRUE(ask() && ask());
  system = "New.";
  ASSERT_TRUE(ask());
  EXPECT_EQ(provider.requests.size(), 4);

  connect({.api = Api::anthropic});  // As after a restart.
  ASSERT_TRUE(ask() && ask());
  EXPECT_EQ(provider.requests.size(), 6);
  EXPECT_THAT(last().body, AllOf(HasSubstr("New.+"), Not(HasSubstr("Be brief."))));
}

TEST_F(Transport, GivesDeepSeekReasoningContentOnEveryAssistantMessage) {
  provider.serve([](const Provider::Request& request) -> Provider::Answer {
    const Json body = Json::parse(request.body);
    for (const Json& message : body["messages"]) {
      if (message["role"] != "assistant" || message.contains("reasoning_content")) continue;
      return rejection("The `reasoning_content` in the thinking mode must be passed back.");
    }
    return {.pieces = {chat_says("ok")}};
  });
  history = {user("a"), assistant("From another provider.")};
  connect({.name = "DeepSeek-flash"});
  ASSERT_TRUE(ask());
  EXPECT_EQ(provider.requests.size(), 1);

  connect({.name = "alias"});  // Learns it from one rejection.
  ASSERT_TRUE(ask() && ask());
  EXPECT_EQ(provider.requests.size(), 4);
}

TEST_F(Transport, StopsSendingReasoningToAServerThatRejectsIt) {
  provider.serve([](const Provider::Request& request) -> Provider::Answer {
    if (request.body.contains("reasoning_content")) {
      return rejection("property 'reasoning_content' is unsupported");
    }
    return {.pieces = {chunk(R"({"reasoning_content":"hm"})"), chat_says("ok")}};
  });
  connect({.name = "deepseek-r1-distill"});
  ASSERT_TRUE(ask() && ask() && ask() && ask());
  EXPECT_EQ(provider.requests.size(), 5);
}

// Keeps its calls until the test ends them.
struct HeldModel : Model {
  void complete(const ModelRequest& request, Done<ModelReply> done) override {
    text = request.messages.front().text;
    calls.push_back(std::move(done));
  }
  void end(Result<ModelReply> result) {
    const auto done = std::move(calls.at(0));
    calls.erase(calls.begin());
    done(std::move(result));
  }

  std::string text;
  std::vector<Done<ModelReply>> calls;
};

class Fallback : public ::testing::Test {
 protected:
  void ask() {
    model->complete({.messages = std::vector{user("hi")}},
                    [this](Result<ModelReply> outcome) { result = std::move(outcome); });
  }

  HeldModel* primary = new HeldModel;
  HeldModel* second = new HeldModel;
  Time now;
  std::optional<Error> hidden;
  std::unique_ptr<Model> model = with_fallback(
      std::unique_ptr<Model>{primary}, std::unique_ptr<Model>{second}, [this] { return now; },
      [this](std::optional<Error> fault) { hidden = std::move(fault); });
  Result<ModelReply> result;
};

TEST_F(Fallback, TellsOfAFaultThatItHidesUntilThePrimaryAnswers) {
  ask();
  primary->end(fail(ErrorKind::transient, "Down."));
  second->end(ModelReply{});
  EXPECT_FALSE(hidden);
  now += 1h;
  ask();
  primary->end(fail(ErrorKind::needs_operator, "No credit."));
  second->end(ModelReply{});
  EXPECT_THAT(hidden.value_or(Error{}).cause, HasSubstr("No credit."));
  now += 1h;
  ask();
  primary->end(ModelReply{});
  EXPECT_FALSE(hidden);
}

TEST_F(Fallback, RestsThePrimaryThenProbesItWithOneRequest) {
  ask();
  primary->end(fail(ErrorKind::uncertain, "Stalled."));
  EXPECT_EQ(second->text, "hi");
  second->end(ModelReply{.usd = 2});
  EXPECT_EQ(result.value().usd, 2);

  for (const Duration rest : {30s, 60s}) {
    now += rest - 1s;
    ask();
    EXPECT_TRUE(primary->calls.empty());
    now += 1s;
    ask();
    ask();
    ASSERT_EQ(primary->calls.size(), 1);
    primary->end(fail(ErrorKind::needs_operator, "No credit."));
  }
  now += 10min;
  ask();
  primary->end(ModelReply{});
  ask();
  ask();
  EXPECT_EQ(primary->calls.size(), 2);
}

TEST_F(Fallback, IsNotAskedAboutARequestThatIsTooLarge) {
  ask();
  primary->end(fail(ErrorKind::too_large, "No."));
  EXPECT_EQ(result.error().kind, ErrorKind::too_large);
  EXPECT_TRUE(second->calls.empty());
}

TEST_F(Fallback, IsAskedAfterARefusalThatDoesNotRestThePrimary) {
  ask();
  primary->end(refuse("Flagged."));
  second->end(ModelReply{.usd = 2});
  EXPECT_EQ(result.value().usd, 2);
  ask();
  primary->end(refuse("Flagged."));
  second->end(fail(ErrorKind::uncertain, "Down."));
  EXPECT_EQ(result.error().kind, ErrorKind::permanent);
}

TEST_F(Fallback, ThatFailsTooLosesNoWorkAndDelaysNoRecovery) {
  ask();
  primary->end(fail(ErrorKind::transient, "Down."));
  second->end(refuse("Rejected."));
  EXPECT_EQ(result.error().kind, ErrorKind::transient);
  EXPECT_EQ(result.error().message(), "Down. The fallback failed too. Rejected.");
  ask();
  EXPECT_EQ(primary->calls.size(), 1);
}

}  // namespace
}  // namespace superagent::llm
