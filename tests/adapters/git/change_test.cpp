#include "scene.hpp"

namespace superagent::git {
namespace {

class ShownChange : public Scene {
 protected:
  Change shown() {
    const std::string commit = admit().value();
    return await<Change>(loop,
                         [&](auto done) { mirrors->show_change(remote, commit, "trunk", done); })
        .value();
  }
};

TEST_F(ShownChange, HasEachFilesNetPatchSinceTheBranchLeftItsBase) {
  const std::string base = person("git rev-parse HEAD");
  person("put later.c; git push -q origin trunk");
  work(R"(put a.c first; put a.c 'diff --git a/x b/x'; put 'with space.c'
          ln -sf a.c README; git commit -qam Link)");
  const Change change = shown();
  EXPECT_EQ(change.base, base);
  ASSERT_EQ(change.files.size(), 3U);
  EXPECT_EQ(change.files[0].path, "README");
  EXPECT_THAT(change.files[0].patch, AllOf(HasSubstr("-README"), HasSubstr("+a.c")));
  EXPECT_THAT(change.files[1].patch, AllOf(HasSubstr("+diff --git"), Not(HasSubstr("first"))));
  EXPECT_EQ(change.files[2].path, "with space.c");
  EXPECT_THAT(change.files[2].patch, HasSubstr("+with space.c"));
}

TEST_F(ShownChange, HasTheOwnersThatItsBaseNames) {
  person("put CODEOWNERS '* @omar'; git push -q origin trunk");
  work("git pull -q origin trunk; put CODEOWNERS '* @friend'");
  EXPECT_THAT(shown().owners, ElementsAre("omar"));
}

TEST_F(ShownChange, IsARevertOnlyIfItDoesNothingElse) {
  person("put a.c; put b.c; git push -q origin trunk");
  work("git pull -q origin trunk; git revert --no-edit HEAD^ >/dev/null");
  EXPECT_TRUE(shown().is_revert);
  work("echo more > b.c; git commit -qa --amend --no-edit");
  EXPECT_FALSE(shown().is_revert);
}

}  // namespace
}  // namespace superagent::git
