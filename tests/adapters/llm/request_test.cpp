#include <gmock/gmock.h>

#include <boost/algorithm/string/erase.hpp>
#include <set>

#include "samples.hpp"
#include "superagent/base/text.hpp"
#include "support/property.hpp"

namespace superagent::llm {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const Options chat{.name = "m", .images = true};
const Options responses{.api = Api::openai_responses, .name = "m", .images = true};
const Options anthropic{.api = Api::anthropic, .name = "m", .images = true};

std::vector<Message> one_step() {
  std::vector history{user("look"),
                      assistant("", {{"c1", "read", R"({"a":1})"}, {"c2", "read", "{"}}),
                      tool("c1", "shot"), tool("c2", "error: not JSON"), user("and?")};
  history[2].images = {{"image/png", "AAAA"}};
  return history;
}

TEST(Request, ForChatCompletions) {
  EXPECT_EQ(Json::parse(body_for(chat, one_step())), R"({
    "model": "m", "stream": true, "stream_options": {"include_usage": true},
    "tools": [{"type": "function", "function":
               {"name": "read", "description": "Reads.", "parameters": {"type": "object"}}}],
    "messages": [
      {"role": "system", "content": "Be brief."},
      {"role": "user", "content": "look"},
      {"role": "assistant", "content": "", "tool_calls": [
        {"id": "c1", "type": "function", "function": {"name": "read", "arguments": "{\"a\":1}"}},
        {"id": "c2", "type": "function",
         "function": {"name": "read", "arguments": "{\"malformed_arguments\":\"{\"}"}}]},
      {"role": "tool", "tool_call_id": "c1", "content": "shot"},
      {"role": "tool", "tool_call_id": "c2", "content": "error: not JSON"},
      {"role": "user", "content": [
        {"type": "text", "text": "[images from tool call c1]"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]},
      {"role": "user", "content": "and?"}]})"_json);
}

TEST(Request, ForResponses) {
  EXPECT_EQ(Json::parse(body_for(responses, one_step())), R"({
    "model": "m", "stream": true, "store": false, "include": ["reasoning.encrypted_content"],
    "tools": [{"type": "function", "name": "read", "description": "Reads.",
               "parameters": {"type": "object"}, "strict": false}],
    "instructions": "Be brief.",
    "input": [
      {"role": "user", "content": "look"},
      {"type": "function_call", "call_id": "c1", "name": "read", "arguments": "{\"a\":1}"},
      {"type": "function_call", "call_id": "c2", "name": "read",
       "arguments": "{\"malformed_arguments\":\"{\"}"},
      {"type": "function_call_output", "call_id": "c1", "output": [
        {"type": "input_text", "text": "shot"},
        {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "auto"}]},
      {"type": "function_call_output", "call_id": "c2", "output": "error: not JSON"},
      {"role": "user", "content": "and?"}]})"_json);
}

TEST(Request, ForAnthropic) {
  EXPECT_EQ(Json::parse(body_for(anthropic, one_step())), R"({
    "model": "m", "stream": true, "max_tokens": 16384,
    "tools": [{"name": "read", "description": "Reads.", "input_schema": {"type": "object"}}],
    "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
    "messages": [
      {"role": "user", "content": [
        {"type": "text", "text": "look", "cache_control": {"type": "ephemeral"}}]},
      {"role": "assistant", "content": [
        {"type": "tool_use", "id": "c1", "name": "read", "input": {"a": 1}},
        {"type": "tool_use", "id": "c2", "name": "read", "input": {"malformed_arguments": "{"}}]},
      {"role": "user", "content": [
        {"type": "tool_result", "tool_use_id": "c1", "content": [
          {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
          {"type": "text", "text": "shot"}]},
        {"type": "tool_result", "tool_use_id": "c2", "is_error": true,
         "content": [{"type": "text", "text": "error: not JSON"}]},
        {"type": "text", "text": "and?", "cache_control": {"type": "ephemeral"}}]}]})"_json);
}

TEST(Request, SaysThatAnImageWasLeftOut) {
  for (Options options : {chat, responses, anthropic}) {
    options.images = false;
    EXPECT_THAT(body_for(options, one_step()),
                ::testing::AllOf(HasSubstr("1 image(s) left out"), Not(HasSubstr("AAAA"))));
  }
}

TEST(Request, NamesTheOutputLimitAsTheServerDoes) {
  const auto body = [](Api api, std::string name) {
    return body_for({.api = api, .name = std::move(name), .max_output_tokens = 99}, {});
  };
  EXPECT_THAT(body(Api::openai_chat, "gpt-5"), HasSubstr(R"("max_completion_tokens":99)"));
  EXPECT_THAT(body(Api::openai_chat, "deepseek-flash"), HasSubstr(R"("max_tokens":99)"));
  EXPECT_THAT(body(Api::openai_responses, "gpt-5"), HasSubstr(R"("max_output_tokens":99)"));
  EXPECT_THAT(body(Api::anthropic, "claude"), HasSubstr(R"("max_tokens":99)"));
}

TEST(Request, SuitsMistralsIdsAndOrderOfRoles) {
  const Json history = history_for({.name = "devstral-small"}, one_step());
  const std::string id = history[2]["tool_calls"][0]["id"];
  EXPECT_THAT(id, ::testing::MatchesRegex("[a-zA-Z0-9]{9}"));
  EXPECT_EQ(history[3]["tool_call_id"], id);
  EXPECT_EQ(history[5]["role"], "assistant");
}

TEST(Reasoning, GoesBackOnlyToTheApiAndModelThatItCameFrom) {
  const std::vector history{user("a"), decode(anthropic, anthropic_thinks("SIGNED"))->message,
                            user("b")};
  EXPECT_THAT(body_for(anthropic, history), HasSubstr("SIGNED"));
  for (const auto& other : {chat, responses, Options{.api = Api::anthropic, .name = "m2"}}) {
    EXPECT_THAT(body_for(other, history),
                ::testing::AllOf(HasSubstr("ok"), Not(HasSubstr("SIGNED"))));
  }
}

TEST(Reasoning, KeepsItsPlaceAmongTextsAndCallsUnlessTheyWereEdited) {
  const Json blocks = R"([
    {"type": "thinking", "thinking": "one\ttwo\n", "signature": "s1"},
    {"type": "text", "text": "First"},
    {"type": "tool_use", "id": "c1", "name": "read", "input": {}},
    {"type": "redacted_thinking", "data": "s2"},
    {"type": "text", "text": "Second"}])"_json;
  const Json reply{{"type", "message"}, {"content", blocks}, {"stop_reason", "tool_use"}};
  std::vector history{user("a"), decode(anthropic, dump_json(reply))->message, tool("c1", "b")};
  EXPECT_EQ(history_for(anthropic, history)[1]["content"], blocks);

  history[1].text = "Cut";
  EXPECT_EQ(history_for(anthropic, history)[1]["content"],
            Json({{{"type", "text"}, {"text", "Cut"}}, blocks[2]}));
}

TEST(Reasoning, ThatIsOnlyAnIdIsLeftOutWithTheIdsThatDependOnIt) {
  const auto reply = decode(responses, R"({"object": "response", "status": "completed", "output": [
    {"type": "reasoning", "id": "rs_1", "summary": []},
    {"type": "message", "id": "msg_1", "phase": "commentary", "content": [{"text": "hi"}]}]})");
  EXPECT_EQ(
      history_for(responses, {reply.value().message}),
      R"([{"type": "message", "role": "assistant", "phase": "commentary", "content": "hi"}])"_json);
}

std::vector<Message> arbitrary_history() {
  const auto text = rc::gen::oneOf(rc::gen::arbitrary<std::string>(),
                                   rc::gen::element<std::string>("", " \n", "é\"\\"));
  const auto arguments = rc::gen::oneOf(
      text, rc::gen::element<std::string>(R"({"a":[1]})", "[1]", R"({"a":"\udc00"})", "{}x",
                                          std::string{"{}\0}", 4}, "{\"a\":\"\xff\"}",
                                          "{\"a\":" + std::string(9000, '[')));
  const auto id = rc::gen::element<std::string>("c", "functions.read:0", "|", std::string(90, 'x'));
  std::vector<Message> history;
  for (int steps = *rc::gen::inRange(0, 6); steps > 0; --steps) {
    if (*rc::gen::arbitrary<bool>()) {
      history.push_back(user(*text));
      continue;
    }
    Message step = assistant(*text);
    for (int calls = *rc::gen::inRange(0, 3); calls > 0; --calls) {
      step.calls.push_back({*id + std::to_string(calls), *text, *arguments});
    }
    history.push_back(step);
    for (const ToolCall& call : step.calls) history.push_back(tool(call.id, *text));
  }
  history.push_back(user(*text));
  for (Message& message : history) {
    if (message.speaker == Speaker::assistant || *rc::gen::inRange(0, 4) > 0) continue;
    message.images = {{"image/png", "AAAA"}};
  }
  return history;
}

bool is_identifier(const std::string& text) {
  return !text.empty() && text.size() <= 64 && std::ranges::all_of(text, [](unsigned char byte) {
    return std::isalnum(byte) || byte == '_' || byte == '-';
  });
}

PROPERTY(Request, OfAnyHistoryKeepsAnthropicsRules, ()) {
  std::set<std::string> ids;
  std::set<std::string> unanswered;
  std::string role = "assistant";
  for (const Json& turn : history_for(anthropic, arbitrary_history())) {
    RC_ASSERT(std::exchange(role, turn.at("role")) != string_at(turn, "role"));
    RC_ASSERT(!turn.at("content").empty());
    for (const Json& block : turn.at("content")) {
      const std::string type = block.at("type");
      if (type == "tool_result") RC_ASSERT(unanswered.erase(block.at("tool_use_id")) == 1U);
      if (type == "text") RC_ASSERT(!trim(string_at(block, "text")).empty() && unanswered.empty());
      if (type != "tool_use") continue;
      const std::string id = block.at("id");
      RC_ASSERT(is_identifier(id) && is_identifier(block.at("name")) &&
                block.at("input").is_object());
      RC_ASSERT(ids.insert(id).second && unanswered.insert(id).second);
    }
  }
  RC_ASSERT(role == "user" && unanswered.empty());
}

PROPERTY(Request, OfAnyHistoryKeepsTheRulesOfChatCompletions, ()) {
  std::set<std::string> unanswered;
  for (const Json& message : history_for(chat, arbitrary_history())) {
    RC_ASSERT((message.at("role") == "tool" ? unanswered.erase(message.at("tool_call_id")) == 1
                                            : unanswered.empty()));
    RC_ASSERT(message.contains("tool_calls") || message.at("content").dump() != R"("")");
    for (const Json& call : member(message, "tool_calls")) {
      const Json& function = call.at("function");
      RC_ASSERT(string_at(call, "id").size() <= 40U && unanswered.insert(call.at("id")).second);
      RC_ASSERT(is_identifier(function.at("name")));
      RC_ASSERT(parse_json(string_at(function, "arguments")).is_object());
    }
  }
}

PROPERTY(Request, ExtendsThePreviousOneByteForByte, ()) {
  std::vector<Message> history = arbitrary_history();
  const std::vector<Message> earlier = history;
  std::ranges::move(arbitrary_history(), std::back_inserter(history));
  for (const Options& options : {chat, responses, anthropic}) {
    // Anthropic's breakpoints move, and are no part of what it caches.
    const auto body = [&](const std::vector<Message>& messages) {
      return boost::erase_all_copy(body_for(options, messages),
                                   R"(,"cache_control":{"type":"ephemeral"})");
    };
    std::string prefix = body(earlier);
    prefix.erase(prefix.find_last_not_of("]}") + 1);
    RC_ASSERT(body(history).starts_with(prefix));
    RC_ASSERT(Json::accept(body(history)));
  }
}

}  // namespace
}  // namespace superagent::llm
