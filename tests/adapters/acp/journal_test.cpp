#include "journal.hpp"

#include <gmock/gmock.h>

#include "superagent/base/json.hpp"
#include "support/property.hpp"

namespace superagent::acp {
namespace {

Json words(const std::string& text) {
  return {{"sessionUpdate", "agent_message_chunk"},
          {"content", {{"type", "text"}, {"text", text}}}};
}

std::string record_of(std::initializer_list<const char*> updates) {
  Journal journal;
  for (const char* update : updates) journal.note(Json::parse(update));
  return journal.take_record();
}

// The updates are as opencode 1.19.5 and codex-acp 0.16.0 send them, less unused members.
TEST(Journal, RecordsACommandOnceAtItsStartAndOnceAtItsEnd) {
  const char* running = R"({"sessionUpdate":"tool_call_update","toolCallId":"c","title":"echo hi",
      "status":"in_progress","rawInput":{"command":"echo hi"}})";
  EXPECT_EQ(record_of({R"({"sessionUpdate":"tool_call","toolCallId":"c","title":"bash",
                           "status":"pending"})",
                       running, running,
                       R"({"sessionUpdate":"tool_call_update","toolCallId":"c","status":"completed",
                           "content":[{"type":"content","content":{"text":"hi\n"}}]})"}),
            "[started] echo hi {\"command\":\"echo hi\"}\n[completed] echo hi\nhi");
  EXPECT_EQ(record_of({R"({"sessionUpdate":"tool_call","toolCallId":"c","title":"false",
                           "status":"in_progress"})",
                       R"({"sessionUpdate":"tool_call_update","toolCallId":"c","status":"failed",
                           "rawOutput":{"formatted_output":"no\n"}})"}),
            "[started] false\n[failed] false\nno");
}

TEST(Journal, LeavesOurOwnToolsToTheEngine) {
  EXPECT_EQ(record_of({R"({"sessionUpdate":"tool_call","toolCallId":"a","status":"completed",
                           "title":"superagent_publish"})",
                       R"({"sessionUpdate":"tool_call","toolCallId":"b","status":"in_progress",
                           "title":"Tool: superagent/report"})"}),
            "");
}

TEST(Journal, KeepsTheLastWordsApart) {
  Journal journal;
  journal.note(words("Let me "));
  journal.note(words("look."));
  journal.note({{"sessionUpdate", "tool_call"}, {"toolCallId", "c"}});
  journal.note(words("It is fine.\n"));
  EXPECT_EQ(journal.take_record(), "Let me look.");
  EXPECT_EQ(journal.take_words(), "It is fine.");
}

PROPERTY(Journal, HoldsLittleWhateverComes, (const std::vector<std::uint8_t>& choices)) {
  const std::string large(20'000, 'x');
  const std::array<Json, 7> values{nullptr,
                                   7,
                                   large,
                                   Json::array({large, {{"path", large}}}),
                                   "in_progress",
                                   "completed",
                                   Json{{"text", large}}};
  Journal journal;
  for (const std::size_t choice : choices) {
    const Json& value = values.at(choice % values.size());
    journal.note({{"sessionUpdate", choice % 3 == 0 ? "agent_message_chunk" : "tool_call"},
                  {"toolCallId", std::to_string(choice % 5)},
                  {"status", values.at(choice / values.size() % values.size())},
                  {"title", value},
                  {"content", value},
                  {"rawInput", value},
                  {"rawOutput", value}});
  }
  RC_ASSERT(journal.take_record().size() <= 32'000U);
  RC_ASSERT(journal.take_words().size() <= 32'000U);
}

}  // namespace
}  // namespace superagent::acp
