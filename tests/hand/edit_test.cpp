// The rest of the hand is tested as the daemon uses it, in tests/adapters/machine.

#include "edit.hpp"

#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/property.hpp"

namespace superagent::hand {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Outcome<std::string> content_of(const Outcome<Edited>& edited) {
  if (!edited) return std::unexpected{edited.error()};
  return edited->content;
}

Outcome<std::string> replace_once(std::string_view content, const std::string& old_text,
                                  const std::string& new_text) {
  return content_of(replace(content, {{old_text, new_text}}));
}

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

TEST(Edit, KeepsTheByteOrderMarkAndMixesNoEncodings) {
  EXPECT_EQ(replace_once("\uFEFFa\n", "\uFEFFa", "é"), "\uFEFFé\n");
  EXPECT_EQ(replace_once("caf\xe9 = 1\n", "1", "2"), "caf\xe9 = 2\n");
  EXPECT_FALSE(replace_once("caf\xe9 = 1\n", "1", "é"));
  EXPECT_FALSE(replace_once(std::string_view{"\xff\xfex\0", 4}, "x", "yz"));
}

TEST(Edit, AllGivesEachPlaceItsOwnLineEnds) {
  const auto edited = replace("x\r\nx x\nx", {{"x", "1\n2", true}}).value();
  EXPECT_EQ(edited.content, "1\r\n2\r\n1\n2 1\n2\n1\n2");
  EXPECT_EQ(edited.places, 4);
}

TEST(Edit, AllCannotFillTheMemory) {
  const auto edited = replace(std::string(1000, 'x'), {{"x", std::string(100'000, 'y'), true}});
  EXPECT_THAT(edited.error(), HasSubstr("32 MB"));
}

TEST(Edit, EachOfSeveralSeesTheOneBeforeAndAMissIsNamed) {
  EXPECT_EQ(content_of(replace("a b", {{"a", "c"}, {"c b", "d"}})), "d");
  EXPECT_THAT(replace("a b", {{"a", "c"}, {"a", "d"}}).error(), HasSubstr("in edit 2, "));
}

const std::string pages = "import os\n\ndef count(items):\n\treturn len(items) // size\n\nend\n";

TEST(Miss, ShowsTheNearestLinesAsTheyAre) {
  for (const std::string old : {"    return len(items) // size", "return len(item) / size"}) {
    EXPECT_THAT(replace_once(pages, old, "").error(),
                HasSubstr("is:\n3\tdef count(items):\n4\t\treturn len(items) // size\n5\t\n"));
  }
  EXPECT_THAT(replace_once(pages, "quite another thing", "").error(), HasSubstr("Nothing in"));
}

TEST(Miss, NamesPastedLineNumbers) {
  EXPECT_THAT(replace_once(pages, "3\tdef count(items):\n4\t\treturn", "").error(),
              AllOf(HasSubstr("Leave out the line numbers"), HasSubstr("\n3\tdef count")));
  EXPECT_THAT(replace_once(pages, "def count(item)", "").error(), Not(HasSubstr("numbers")));
}

TEST(Miss, OfALongPassageShowsWhereItDiffers) {
  std::string content;
  for (int line = 1; line <= 200; ++line) content += "value_" + std::to_string(line) + " = 0\n";
  const auto old = boost::replace_first_copy(content, "value_150 = 0", "value_150 = 1");
  const auto miss = replace_once(content, old, "").error();
  EXPECT_THAT(miss, HasSubstr("\n150\tvalue_150 = 0\n"));
  EXPECT_LT(miss.size(), 500);
}

PROPERTY(Edit, AllIsWhatALibraryMakesOfPlainText, ()) {
  const auto text = rc::gen::container<std::string>(rc::gen::element('a', 'b', '\n'));
  const auto content = *text;
  const auto old_text = *rc::gen::resize(3, rc::gen::nonEmpty(text));
  const auto new_text = *text;
  const auto edited = content_of(replace(content, {{old_text, new_text, true}}));
  RC_ASSERT(edited.has_value() == content.contains(old_text));
  RC_ASSERT(edited.value_or(content) == boost::replace_all_copy(content, old_text, new_text));
}

TEST(Write, KeepsConventionsOrRefuses) {
  EXPECT_EQ(replace_whole("\uFEFFa\r\n", "b\nc\r\n"), "\uFEFFb\r\nc\r\n");
  EXPECT_EQ(replace_whole("\uFEFFa", "\uFEFFb\n"), "\uFEFFb\n");
  EXPECT_EQ(replace_whole("a\r\nb\n", "c\r\nd\n"), "c\r\nd\n");
  EXPECT_FALSE(replace_whole("a\r\nb\n", "c\nd\n"));
  EXPECT_FALSE(replace_whole("caf\xe9\n", "caf\uFFFD\n"));
}

PROPERTY(Write, OfWhatWasReadChangesNoByte, ()) {
  const auto content = any_lines();
  RC_ASSERT(replace_whole(content, content).value_or(content) == content);
}

PROPERTY(Edit, LeavesEveryOtherByteAlone, ()) {
  const auto before = any_lines();
  const auto after = any_lines();
  RC_ASSERT(replace_once(before + "old" + after, "old", "new").value() == before + "new" + after);
}

}  // namespace
}  // namespace superagent::hand
