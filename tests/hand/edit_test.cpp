// The rest of the hand is tested as the daemon uses it, in tests/adapters/machine.

#include "edit.hpp"

#include "support/property.hpp"

namespace superagent::hand {
namespace {

std::string any_lines() {
  return *rc::gen::container<std::string>(rc::gen::element('a', '\r', '\n', '\xff'));
}

TEST(Edit, NewTextTakesTheLineEndsOfItsPlace) {
  EXPECT_EQ(replace_once("a\r\nb\r\n", "\nb", "\nc\nd"), "a\r\nc\r\nd\r\n");
  EXPECT_EQ(replace_once("a\r\nb", "b", "c\nd"), "a\r\nc\r\nd");
  EXPECT_EQ(replace_once("a\nb\n", "a\r\nb", "c\r\nd"), "c\nd\n");
  EXPECT_EQ(replace_once("a\r\nb\nc\r\n", "b", "x\ny"), "a\r\nx\ny\nc\r\n");
}

TEST(Edit, OverlappingMatchesAreTwo) { EXPECT_FALSE(replace_once("aaa", "aa", "b")); }

PROPERTY(Edit, LeavesEveryOtherByteAlone, ()) {
  const auto before = any_lines();
  const auto after = any_lines();
  RC_ASSERT(replace_once(before + "old" + after, "old", "new").value() == before + "new" + after);
}

}  // namespace
}  // namespace superagent::hand
