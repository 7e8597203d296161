#include "scene.hpp"

namespace superagent::git {
namespace {

class Rewrites : public Scene {
 protected:
  void SetUp() override {
    Scene::SetUp();
    work("git config user.email agent@example.org; git config pull.rebase false");
  }

  // Runs the commands that the refusal gives.
  void obey(const Result<>& refused) {
    ASSERT_THAT(outcome(refused), refusal("force-push"));
    const auto& remedy = refused.error().remedy;
    const auto start = remedy.find("git reset");
    work("git fetch -q; " + remedy.substr(start, remedy.find('`', start) - start));
  }

  std::string files_on(const std::string& branch) {
    return sh("git -C origin ls-tree --name-only " + branch + " | grep '^[a-z]' | xargs");
  }

  void publish_two() {
    work("put good; put bad");
    ASSERT_EQ(outcome(publish()), "ok");
    person("git fetch -q");
  }
  void drop_last(const std::string& branch) {
    person(fmt::format("git push -qf origin origin/{0}~:refs/heads/{0}", branch));
  }
};

TEST_F(Rewrites, WhatLeftTheTicketsBranchNeverReturns) {
  publish_two();
  const auto bad = work("git rev-parse --short=12 HEAD");
  drop_last("agent/fix");
  EXPECT_THAT(outcome(publish()), refusal(bad + " (from agent/fix)"));
  person("git switch -q agent/fix; put theirs; git push -q");
  work("put more; git pull -q --no-edit origin agent/fix");
  obey(publish());
  EXPECT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(files_on("agent/fix"), "good more theirs");
}

TEST_F(Rewrites, APlainRebaseDoesNotBringACopyBack) {
  publish_two();
  person("git switch -q agent/fix; git reset -q --hard @~; put theirs; git push -qf");
  work("put more; git fetch -q; git rebase -q origin/agent/fix");
  const auto refused = publish();
  EXPECT_THAT(outcome(refused), refusal("a copy of one from agent/fix"));
  obey(refused);
  EXPECT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(files_on("agent/fix"), "good more theirs");
}

TEST_F(Rewrites, AreRememberedWhoeverSawThem) {
  person("put bad; git push -q origin trunk");
  ASSERT_EQ(outcome(checkout()), "ok");
  work("git pull -q origin trunk; put fix");
  drop_last("trunk");
  ASSERT_EQ(outcome(checkout()), "ok");
  restart();
  obey(publish());
  EXPECT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(files_on("agent/fix"), "fix");
}

TEST_F(Rewrites, AKillAfterTheFetchHidesNone) {
  publish_two();
  drop_last("agent/fix");
  in_mirror("git fetch -q ../../origin '+refs/heads/*:refs/heads/*'");
  restart();
  EXPECT_THAT(outcome(publish()), refusal("force-push"));
}

TEST_F(Rewrites, TheAgentsOwnBranchIsReplacedIfItHasWhatLeftTheBase) {
  person("put bad; git push -q origin trunk");
  work("git pull -q origin trunk; put fix");
  ASSERT_EQ(outcome(publish()), "ok");
  person("git reset -q --hard @~; put better; git push -qf origin trunk");
  work("git pull -q --no-edit origin trunk; put more");
  obey(publish());
  EXPECT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(files_on("agent/fix"), "better fix more");

  work("put last");
  EXPECT_EQ(outcome(publish()), "ok");
  work("git commit -q --amend -m Other");
  EXPECT_THAT(outcome(publish()), refusal("your history lacks"));
}

TEST_F(Rewrites, ABranchWithAPersonsCommitIsNotReplaced) {
  person(
      "put bad; git push -q origin trunk; put theirs; git push -q origin @:refs/heads/agent/fix");
  ASSERT_EQ(outcome(checkout()), "ok");
  drop_last("trunk");
  work("put fix");
  EXPECT_THAT(outcome(publish()), refusal("your history lacks"));
  work("git pull -q --no-edit origin agent/fix");
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(Rewrites, WhatLeftAMergedBranchNeverReturns) {
  person("git switch -qc team/x; put good; put bad; git push -q origin team/x");
  ASSERT_EQ(outcome(checkout()), "ok");
  work("put fix; git pull -q --no-edit origin team/x");
  drop_last("team/x");
  EXPECT_THAT(outcome(publish()), refusal("(from team/x)"));
  person("git push -q origin :team/x");
  work("git rebase -q origin/trunk");
  obey(publish());
  EXPECT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(files_on("agent/fix"), "fix good");
}

TEST_F(Rewrites, OneAfterTheAdmissionStopsThePush) {
  person("put shared; git push -q origin @:refs/heads/release");
  work("git pull -q origin release");
  publish_two();
  work("put more");
  auto offered = candidate();
  offered.base_branch = "release";
  const auto commit = admit(offered).value();
  restart();
  for (const std::string branch : {"agent/fix", "release"}) {
    const auto tip = sh("git -C origin rev-parse " + branch);
    drop_last(branch);
    EXPECT_THAT(outcome(push(commit)), refusal("(from " + branch + ")"));
    sh("git -C origin update-ref refs/heads/" + branch + " " + tip);
  }
  // The person has put both back.
  EXPECT_EQ(outcome(push(commit)), "ok");
}

TEST_F(Rewrites, OneInTheLastMomentBreaksTheLease) {
  publish_two();
  work("put more");
  const auto commit = admit().value();
  // A transport that lets a person in between our last fetch and our push.
  testing::write_file(root / "ssh", R"sh(#!/bin/sh
    for last; do :; done
    case $last in git-receive-pack*)
      env -u GIT_DIR -u GIT_OBJECT_DIRECTORY git -C "${0%/*}/origin" branch -f agent/fix agent/fix~
    esac
    exec sh -c "$last")sh");
  sh("chmod +x ssh");
  remote.url = "ssh://localhost" + (root / "origin").string();
  ::setenv("GIT_SSH", (root / "ssh").c_str(), 1);
  EXPECT_THAT(outcome(push(commit)), HasSubstr("transient: Branch agent/fix moved"));
  EXPECT_THAT(outcome(push(commit)), refusal("force-push"));
  ::unsetenv("GIT_SSH");
  EXPECT_EQ(files_on("agent/fix"), "good");
}

TEST_F(Rewrites, OneRightAfterOurPushIsNoticed) {
  testing::write_file(root / "origin/hooks/post-receive",
                      "#!/bin/sh\ngit branch -f agent/fix agent/fix~; rm $0");
  sh("chmod +x origin/hooks/*");
  work("put good; put bad");
  const auto commit = admit().value();
  EXPECT_THAT(outcome(push(commit)), HasSubstr("does not hold"));
  EXPECT_THAT(outcome(push(commit)), refusal("force-push"));
}

TEST_F(Rewrites, OneBeforeThePullRequestWasFetchedIsNoticed) {
  const auto asked =
      person("put good; put bad; git push -q origin @:refs/heads/agent/fix; git rev-parse @");
  work("git pull -q origin agent/fix; put fix");
  drop_last("agent/fix");
  sh("git -C origin update-ref refs/pull/5/head agent/fix");
  ASSERT_EQ(outcome(checkout(PullHead{.number = 5, .commit = asked, .branch = "agent/fix"})), "ok");
  EXPECT_THAT(outcome(publish()), refusal("force-push"));
}

TEST_F(Rewrites, ASquashMergeRemovesNothing) {
  publish_two();
  person(
      "git merge -q --squash origin/agent/fix; git commit -qm Both;"
      "git push -q origin trunk :agent/fix");
  work("git pull -q --no-edit origin trunk; put more");
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(Rewrites, PeopleMayRebaseTheirOwnBranches) {
  publish_two();
  person("git switch -qc stacked origin/agent/fix; put theirs; git push -q origin stacked");
  ASSERT_EQ(outcome(checkout()), "ok");
  person("git rebase -q --onto trunk origin/agent/fix; git push -qf origin stacked");
  work("git fetch -q; put more; git cherry-pick origin/stacked");
  EXPECT_EQ(outcome(publish()), "ok");
}

}  // namespace
}  // namespace superagent::git
