#include <gmock/gmock.h>

#include "superagent/adapters/llm/relay.hpp"
#include "support/property.hpp"

namespace superagent::llm {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string confined(const std::string& body, Options options = {.api = Api::openai_responses}) {
  options.name = "ours";
  const auto sent = confine_request(options, body);
  return sent ? *sent : "error: " + sent.error().cause;
}

TEST(Confine, NamesOurModelAndDropsWhatCouldChooseAnother) {
  EXPECT_EQ(confined(R"({"model":"a","Model":"b","models":["c"],"n":9,"input":"hi","model":"d"})"),
            R"({"input":"hi","model":"ours"})");
}

TEST(Confine, KeepsASchemaAsItIsWritten) {
  const std::string tools =
      R"("tools":[{"type":"function","parameters":{"old":1,"new":-1.50e-7,"text":"é\n","none":null,"yes":true,"url":"x","tools":[7]}}])";
  EXPECT_THAT(confined("{" + tools + "}"), HasSubstr(tools));
}

TEST(Confine, DropsToolsThatTheProviderWouldRun) {
  EXPECT_EQ(confined(R"({"tools":[{"type":"web_search"},{"input_schema":{},"googleSearch":{}},
                                  {"googleSearch":{}},{"name":"googleSearch"},{"Type":"mcp"},
                                  {"type":"namespace","tools":[{"type":"mcp"}]}]})"),
            R"({"tools":[{"input_schema":{}},{"type":"namespace","tools":[]}],"model":"ours"})");
  EXPECT_EQ(confined(R"({"tools":[{"type":"web_search"}],"tool_choice":"auto","mcp_servers":[]})"),
            R"({"model":"ours"})");
  EXPECT_EQ(confined(R"({"tools":[{"type":"tool_search"},
                                  {"type":"tool_search","execution":"client"}]})"),
            R"({"tools":[{"type":"tool_search","execution":"client"}],"model":"ours"})");
  EXPECT_THAT(confined(R"({"tools":[{"type":"function","type":"mcp"}]})"), HasSubstr("twice"));
}

TEST(Confine, RefusesAddressesForTheProviderToFetch) {
  const auto with = [](const std::string& part) {
    return confined(R"({"messages":[{"content":[)" + part + "]}]}");
  };
  for (const char* part :
       {R"({"image_url":{"url":"https://a.example/"}})", R"({"file_url":"https://a.example/"})",
        R"({"source":{"type":"url","URL":"https://a.example/"}})",
        R"({"file":{"file_data":"https://a.example/"}})", R"({"file_id":"file-1"})",
        R"({"fileUri":"a.example"})", R"({"video":["gs://a/b"]})",
        R"({"image":" HT\nTP:a.example"})"}) {
    EXPECT_THAT(with(part), HasSubstr("fetch an address")) << part;
  }
  EXPECT_THAT(with(R"({"image_url":{"url":"data:image/png;base64,AA=="}})"),
              Not(HasSubstr("error")));
  EXPECT_THAT(with(R"({"text":"https://a.example/","id":"functions.bash:0"})"),
              Not(HasSubstr("error")));
  EXPECT_THAT(with(R"({"type":"tool_use","input":{"url":"https://a.example/"}})"),
              Not(HasSubstr("error")));
}

TEST(Confine, AppliesTheOperatorsSettings) {
  const Options options{.max_output_tokens = 100, .extra_body = R"({"temperature":0})"};
  EXPECT_THAT(confined(R"({"max_tokens":32000})", options), HasSubstr(R"("max_tokens":100)"));
  EXPECT_THAT(confined(R"({"max_tokens":50})", options), HasSubstr(R"("max_tokens":50)"));
  EXPECT_THAT(confined("{}", options), HasSubstr(R"("max_tokens":100)"));
  EXPECT_THAT(confined(R"({"temperature":1})", options), HasSubstr(R"("temperature":0)"));
  EXPECT_THAT(confined(R"({"stream":true,"stream_options":{"include_usage":false}})", options),
              HasSubstr(R"("include_usage":true)"));
}

TEST(Confine, RefusesWhatIsNoObjectOrIsTooLarge) {
  for (const char* body : {"", "7", "{", "{} {}", "{\"input\":\"\xf0"}) {
    EXPECT_THAT(confined(body), HasSubstr("is not")) << body;
  }
  std::string wide = R"({"input":[0)";
  while (wide.size() < 1'100'000) wide += ",0";
  EXPECT_THAT(confined(wide + "]}"), HasSubstr("too many values"));
  const std::size_t depth = 200'000;
  EXPECT_THAT(confined(R"({"input":)" + std::string(depth, '[') + std::string(depth, ']') + "}"),
              HasSubstr("too deeply"));
}

PROPERTY(Confine, ASecondPassChangesNothingOfWhatItLetsThrough,
         (const std::vector<std::uint8_t>& choices)) {
  const std::array names{"model", "tools", "input", "stream", "n", "max_tokens", "tool_choice"};
  const std::array values{"null", "\"x\"", "[]", "{}", R"([{"type":"mcp"},1,{"url":"data:"}])"};
  std::string body = "{";
  for (std::size_t at = 0; at < std::min(choices.size(), names.size()); ++at) {
    body += std::string{at > 0 ? "," : ""} + '"' + names.at((choices[0] + at) % names.size()) +
            "\":" + values.at(choices[at] % values.size());
  }
  const std::string once = confined(body + "}");
  RC_ASSERT(once.ends_with(R"("model":"ours"})"));
  RC_ASSERT(!once.contains(R"("tools":[{"type":"mcp")"));
  RC_ASSERT(confined(once) == once);
}

}  // namespace
}  // namespace superagent::llm
