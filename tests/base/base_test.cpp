#include <gmock/gmock.h>

#include "superagent/base/id.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/base/time.hpp"
#include "support/property.hpp"

namespace superagent {
namespace {

PROPERTY(Text, CutsKeepTextValidAndWithinTheLimit, (const std::string& bytes, std::uint8_t limit)) {
  const std::string text = valid_utf8(bytes + "修复");
  for (const auto& cut : {std::string{head(text, limit)}, std::string{tail(text, limit)},
                          clip(text, limit), first_words(text, limit)}) {
    RC_ASSERT(cut.size() <= limit);
    RC_ASSERT(valid_utf8(cut) == cut);
  }
}

TEST(Text, ReplacesACharacterThatBreaksOff) { EXPECT_EQ(valid_utf8("a\xe4\xbf"), "a�"); }

TEST(Text, SaysHowMuchOfTheMiddleIsMissing) {
  EXPECT_EQ(head_and_tail("0123456789", 4), "01\n[… 6 bytes left out …]\n89");
}

TEST(Time, ReadsOffsetsAndHttpDates) {
  const auto time = parse_time("2027-01-02T09:06:52+01:00");
  ASSERT_TRUE(time);
  EXPECT_EQ(format_time(*time), "2027-01-02T08:06:52Z");
  EXPECT_EQ(parse_http_time("Sat, 02 Jan 2027 08:06:52 GMT"), time);
  EXPECT_FALSE(parse_time("2027-01-02T09:06:52"));
}

TEST(Id, ParsesOnlyItsOwnKind) {
  using Ticket = Id<'t', 'k'>;
  EXPECT_EQ(Ticket::parse("tk12"), Ticket{12});
  for (const char* text : {"tg12", "tk", "tk0", "tk-1", "tk1x"}) EXPECT_FALSE(Ticket::parse(text));
}

TEST(Json, RefusesDeepNesting) {
  EXPECT_TRUE(parse_json(std::string(100'000, '[') + std::string(100'000, ']')).is_discarded());
  EXPECT_EQ(string_at(member(parse_json(R"({"user":null})"), "user"), "login"), "");
}

TEST(Log, MasksSecrets) {
  log::add_secret("sk-123456");
  EXPECT_EQ(log::redact("key sk-123456 refused"), "key [secret] refused");
}

}  // namespace
}  // namespace superagent
