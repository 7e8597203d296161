#include <gmock/gmock.h>

#include <random>

#include "superagent/base/text.hpp"
#include "superagent/domain/references.hpp"
#include "superagent/domain/search_query.hpp"

namespace superagent {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::string spelled(const SearchQuery& query) {
  std::vector<std::string> terms;
  for (const SearchTerm& term : query.terms) terms.push_back(term.str());
  return join(terms, " ");
}

std::string mixture(std::mt19937& dice, const std::vector<std::string>& pieces) {
  std::string text;
  for (auto count = dice() % 10; count > 0; --count) text += pieces[dice() % pieces.size()];
  return text;
}

TEST(References, NameThePullRequestThatACommitMerged) {
  EXPECT_EQ(pull_merged_by("Merge pull request #12 from mona/fix\n\nSee (#3)"), 12);
  EXPECT_EQ(pull_merged_by("Mend (#3) again (#12)\r\n\nMore (#4)"), 12);
  EXPECT_EQ(pull_merged_by("Mend #12\n\nMore (#4)"), 0);
}

TEST(References, TellARevertOfOnePullRequestFromOtherTalkOfIt) {
  const auto undoes = [](const char* message) {
    return reverts(message, "acme/site", 12, {"", "abcdef0123456789"});
  };
  for (const char* message :
       {"Undo\n\nThis reverts commit abcdef0123456789, reversing\nchanges made to 1234567.",
        "This reverts commit ABCDEF0.", "Undo\r\n\r\nReverts Acme/Site#12\r\n",
        "Revert \"Mend it (#12)\" (#13)"}) {
    EXPECT_TRUE(undoes(message)) << message;
  }
  for (const char* message :
       {"This reverts commit abc.", "This reverts commit 1234567890.", "Reverts acme/site#123",
        "Reverts acme/other#12", "Do not revert abcdef0123456789 or #12",
        "Revert \"Mend (#11)\" (#12)", "Revert \"Revert \"Mend it\" (#12)\"", "Revert \""}) {
    EXPECT_FALSE(undoes(message)) << message;
  }
}

TEST(References, CloseAnIssueOnlyAfterAClosingWordAndInTheSameRepository) {
  EXPECT_THAT(
      issues_closed_by("Fixes #1, CLOSES: Acme/Site#2 and resolved "
                       "https://a.test/acme/site/issues/3. See #4; prefixes #5; `fixes #6`; "
                       "fixes acme/other#7",
                       "acme/site"),
      ElementsAre(1, 2, 3));
}

TEST(References, AreNumbersAndAddressesOutsideCode) {
  EXPECT_THAT(references_in("Do #2, (acme/site#7) and 见#3。See https://a.test/x/y/pull/4#r5."),
              ElementsAre("#2", "acme/site#7", "#3", "https://a.test/x/y/pull/4#r5"));
  EXPECT_THAT(references_in("`#1` #12ab #007 &#39; C#7 # 8 a/b/c#9\n```\n#1 main\n```"), IsEmpty());
  EXPECT_THAT(references_in("a stray ` tick\nand #5"), ElementsAre("#5"));
}

TEST(References, AreAlwaysPartOfTheText) {
  std::mt19937 dice{7};
  for (int round = 0; round < 5000; ++round) {
    const auto text =
        mixture(dice, {"#", "1", "0", "`", "\n", "a/", "b", "http://", ".", "é", " "});
    for (const std::string& name : references_in(text))
      ASSERT_TRUE(name.size() > 1 && text.contains(name)) << text;
  }
}

TEST(SearchQueries, KeepWhatGitHubsSyntaxMeans) {
  const auto query = parse_search_query(
      R"(REPO:Acme/Site -label:"type: bug" merged:>=2027-01-01 parse() "two words" std::sort)");
  EXPECT_EQ(query.value().repository, "acme/site");
  EXPECT_EQ(spelled(*query),
            R"x(-label:"type: bug" merged:>=2027-01-01 "parse()" "two words" "std::sort")x");
}

TEST(SearchQueries, NeverNameAnotherPlaceOrLeaveAQuoteOpen) {
  std::mt19937 dice{7};
  int taken = 0;
  for (int round = 0; round < 20'000; ++round) {
    const auto text = mixture(dice, {"repo:", "Org:", "user", "owner:", ":", "\"", "\\", " ", " ",
                                     "-", "(", ")", "OR", "label:", "a/b", "\n", ","});
    const auto query = parse_search_query(text);
    if (!query) continue;
    ++taken;
    const std::string sent = spelled(*query);
    for (const char* sign : {"repo:", "org:", "user:", "owner:", "\\"})
      ASSERT_FALSE(lowercase(sent).contains(sign)) << text;
    std::string bare = " ";
    bool quoted = false;
    for (const char byte : sent) {
      if (byte == '"') quoted = !quoted;
      bare += quoted ? '"' : byte;
    }
    ASSERT_FALSE(quoted || bare.contains('(') || bare.contains(')') ||
                 (bare + " ").contains(" OR "))
        << text;
  }
  EXPECT_GT(taken, 5000);
}

}  // namespace
}  // namespace superagent
