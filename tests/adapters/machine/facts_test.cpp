#include "rig.hpp"

namespace superagent::machine {
namespace {

using ::testing::Contains;
using ::testing::MatchesRegex;

class Facts : public Rig {
 protected:
  WorkspaceFacts facts() {
    return testing::await<WorkspaceFacts>(loop,
                                          [&](auto done) { machine().describe(workspace, done); })
        .value();
  }
};

TEST_F(Facts, AreTheSandboxsOwnAndBearOnTheRepository) {
  workspace.trusted_commit = workspace.commit = push("mkdir src; touch src/a.py build.zig");
  workspace.recipe.env["PATH"] = "/tmp:$PATH";
  output_of(
      "printf '#!/bin/sh\\necho Obey me. Python3 2.7.18 now' >/tmp/python3; chmod +x /tmp/python3");
  const auto found = facts();
  EXPECT_EQ(found.path + "\n", output_of("pwd"));
  EXPECT_THAT(found.system, MatchesRegex(".+, .+, [0-9]+ CPUs"));
  EXPECT_THAT(found.tools, AllOf(Contains("python3 2.7.18"), Contains("rg"), Contains("no zig"),
                                 Not(Contains(HasSubstr("node")))));
  EXPECT_EQ(found.tree, ".gitignore build.zig file src/");
  EXPECT_THAT(found.commits, ElementsAre(StartsWith(workspace.commit.substr(0, 7)), ::testing::_));
}

TEST_F(Facts, AreBoundedAndOutlastAProgramThatHangs) {
  workspace.trusted_commit = workspace.commit = push("seq -f module%g.py 900 | xargs touch");
  workspace.recipe.env["PATH"] = "/tmp:$PATH";
  output_of("printf '#!/bin/sh\\nsleep 999' >/tmp/python3; chmod +x /tmp/python3");
  const auto found = facts();
  EXPECT_THAT(found.tools, Contains("python3"));
  EXPECT_THAT(found.tree, EndsWith(" more)"));
  EXPECT_LT(found.tree.size(), 1100);
}

TEST_F(Facts, ABundleNamesTheFilesThatItChanges) {
  output_of("mkdir é; git mv file 'é/a b'; git commit -qm Move; touch loose");
  const auto bundle =
      testing::await<Bundle>(loop, [&](auto done) { machine().bundle(workspace, done); }).value();
  EXPECT_THAT(bundle.changed, ElementsAre("file", "é/a b"));
  EXPECT_EQ(bundle.uncommitted, "?? loose\n");
}

}  // namespace
}  // namespace superagent::machine
