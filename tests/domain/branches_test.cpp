#include "superagent/domain/branches.hpp"

#include <gtest/gtest.h>

#include "support/property.hpp"

namespace superagent {
namespace {

TEST(RewriteWishes, AreCommandsInTheWritersOwnWords) {
  for (const char* text :
       {"@agent rebase", "@agent please rebase.", "@Agent, Rebase this onto main!",
        "Could you squash these?", "@agent fix the typo and amend", "**@agent** `git rebase` it",
        "I pushed a fix, can you rebase?", "I need you to force push", "This needs a rebase",
        "Please rebase. Do not squash.", "rebase, but don't squash", "- squash\r\n- fix the lint",
        "Don't merge main, please rebase", "@agent 请变基", "帮我rebase一下",
        "@agent reword the last commit", "Please amend, thanks",
        "<!-- Say why. -->\n@agent squash"}) {
    EXPECT_EQ(rewrite_wish(text), RewriteWish::asked) << text;
  }
  for (const char* text :
       {"@agent fix the conflict", "I rebased, and now CI is red", "I'll fix it and rebase later",
        "It broke after the rebase", "> please rebase\n\nWhat does she mean?", "Should I squash?",
        "```\nhint: then\ngit rebase --continue\n```", "fix `rebase_tree()`", "We squash on merge",
        "@agent please reword the error message", "@agent amend the README",
        "@agent squash this bug", "@agent fix CI\n<!--\nPlease rebase before you submit.\n-->",
        "- [x] If there are many commits, squash them"}) {
    EXPECT_EQ(rewrite_wish(text), RewriteWish::none) << text;
  }
  for (const char* text : {"@agent don’t rebase", "Fix it without a force-push", "不要变基",
                           "Please do not merge or rebase", "merge main instead of a rebase"}) {
    EXPECT_EQ(rewrite_wish(text), RewriteWish::declined) << text;
  }
}

PROPERTY(RewriteWishes, AreNeverFoundInAQuotation, (std::string text)) {
  std::erase(text, '\n');
  RC_ASSERT(rewrite_wish("> " + text + ". Please rebase") == RewriteWish::none);
}

TEST(Branches, AreFoundByTheEndOfTheirNameIfOnlyOneHasIt) {
  const Branches branches{{"main", ""}, {"release/1.5", ""}, {"a/x", ""}, {"b/x", ""}};
  for (const char* name : {"release/1.5", "origin/release/1.5", "1.5", "Release/1.5"}) {
    EXPECT_EQ(find_branch(name, branches), "release/1.5") << name;
  }
  for (const char* name : {"x", "5", "release", ""}) EXPECT_EQ(find_branch(name, branches), "");
}

PROPERTY(Branches, AFreeOneClashesWithNoOther, ()) {
  const auto names = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "a", "a/b", "a-b", "a/b/c", "a-b/c", "a-b-c", "a/b/c/d", "a-b-c/d", "a/b/c-7", "a-b-c-7/d"));
  Branches branches;
  for (const auto& name : names) branches[name];
  const auto chosen = free_branch("a/b/c", TicketId{7}, branches) + "/";
  for (const auto& name : names) {
    RC_ASSERT(!chosen.starts_with(name + "/") && !(name + "/").starts_with(chosen));
  }
}

}  // namespace
}  // namespace superagent
