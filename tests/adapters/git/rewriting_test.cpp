// Pushes of ours that are no fast-forward.
#include "scene.hpp"

namespace superagent::git {
namespace {

class OwnBranch : public Scene {
 protected:
  void SetUp() override {
    Scene::SetUp();
    work("put one; put two");
    ASSERT_EQ(outcome(publish()), "ok");
    rewriting = Rewriting::own_branch;
  }
  std::string subjects() { return sh("git -C origin log --format=%s trunk..agent/fix | xargs"); }
};

TEST_F(OwnBranch, MayBeAmendedRebasedAndCutBack) {
  work("git commit -q --amend -m Second");
  ASSERT_EQ(outcome(publish()), "ok");
  person("put news; git push -q origin trunk");
  work("git fetch -q; git rebase -q origin/trunk");
  ASSERT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(subjects(), "Second Write one");
  work("git reset -q --hard @~");
  ASSERT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(subjects(), "Write one");
  EXPECT_EQ(in_mirror("git for-each-ref refs/rewritten"), "");
}

TEST_F(OwnBranch, KeepsACommitThatOnlyClaimsToBeTheAgents) {
  person(R"(export GIT_AUTHOR_NAME=agent GIT_COMMITTER_NAME=agent EMAIL=agent@example.org
            git fetch -q; git switch -q agent/fix; put theirs; git push -q)");
  work("git pull -q origin agent/fix; put three");
  ASSERT_EQ(outcome(publish()), "ok");
  work("git commit -q --amend -m Third");
  EXPECT_EQ(outcome(publish()), "ok");
  work("git reset -q --soft origin/trunk; git commit -qm All");
  EXPECT_THAT(outcome(publish()), refusal("did not make"));
}

TEST_F(OwnBranch, KeepsACommitThatComesAfterTheAdmission) {
  work("git reset -q --hard @~");
  const auto commit = admit().value();
  person("git fetch -q; git switch -q agent/fix; put theirs; git push -q");
  EXPECT_THAT(outcome(push(commit)), refusal("meanwhile"));
  EXPECT_EQ(subjects(), "Write theirs Write two Write one");
}

TEST_F(OwnBranch, IsKnownToBeRewrittenByUsThoughThePushWasNeverConfirmed) {
  work("git commit -q --amend -m Second");
  const auto commit = admit().value();
  // The push arrives, and then the remote answers no more.
  testing::write_file(root / "origin/hooks/post-receive",
                      "#!/bin/sh\nmv HEAD HEAD.off; kill -9 $PPID");
  sh("chmod +x origin/hooks/*");
  ASSERT_NE(outcome(push(commit)), "ok");
  sh("mv origin/HEAD.off origin/HEAD; rm origin/hooks/*");
  person("git fetch -q; git switch -q agent/fix; put theirs; git push -q");
  restart();
  EXPECT_EQ(outcome(push(commit)), "ok");
  EXPECT_EQ(subjects(), "Write theirs Second Write one");
  EXPECT_EQ(in_mirror("git for-each-ref refs/rewritten"), "");
}

// The person's pull request changes a workflow twice, and the base has changed it since.
class PersonsBranch : public Scene {
 protected:
  void SetUp() override {
    Scene::SetUp();
    replaceable = person(R"(git switch -qc agent/fix; put feature
      for n in 1 2; do sed -i "${n}s/$/ theirs/" .github/workflows/ci.yml; git commit -qam CI$n; done
      git push -q origin agent/fix; git switch -q trunk
      echo stricter >> .github/workflows/ci.yml; git commit -qam Stricter; git push -q origin trunk
      git switch -q agent/fix; git rev-parse @)");
    ASSERT_EQ(outcome(checkout()), "ok");
    work("git pull -q origin agent/fix; git fetch -q");
    rewriting = Rewriting::persons_branch;
  }
  void as_agent(const std::string& script) {
    work("export GIT_AUTHOR_NAME=agent GIT_COMMITTER_NAME=agent EMAIL=agent@example.org;" + script);
  }
};

TEST_F(PersonsBranch, IsRebasedWithItsAuthorsWordsAndWorkflowChanges) {
  sign_off = true;
  as_agent("git rebase -q origin/trunk");
  ASSERT_EQ(outcome(publish()), "ok");
  const std::string log = " log --format='%an %ae %ad %B' trunk..agent/fix";
  EXPECT_EQ(sh("git -C origin" + log), person("git" + log));
  sh("git -C origin merge-base --is-ancestor trunk agent/fix");
}

TEST_F(PersonsBranch, GivesNoWayToEditAWorkflow) {
  as_agent(R"(git rebase -q origin/trunk; git tag rebased; echo evil >> .github/workflows/ci.yml
              git commit -qa --amend --no-edit)");
  EXPECT_THAT(outcome(admit()), refusal("Protected paths"));
  as_agent("git checkout -q rebased .github; git commit -qm Undo");
  EXPECT_THAT(outcome(admit()), refusal("Protected paths"));
}

TEST_F(PersonsBranch, IsSquashedOnlyUnderItsAuthorsName) {
  as_agent("git reset -q --soft @~3; git commit -qm All");
  EXPECT_THAT(outcome(publish()), refusal("lost their author"));
  as_agent("git commit -q --amend -C " + replaceable);
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(PersonsBranch, KeepsACommitThatTheWorkNeverHad) {
  const auto late = person("put late; git push -q origin agent/fix; git rev-parse --short=12 @");
  as_agent("git fetch -q; git rebase -q origin/trunk");
  EXPECT_THAT(outcome(publish()), refusal("would lose that: " + late));
  as_agent("git cherry-pick " + late);
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(PersonsBranch, ThatItsAuthorHasAmendedIsRebasedOnlyAsAmended) {
  const auto amended =
      person("git commit -q --amend -m CI2 -m Why; git push -qf origin agent/fix; git rev-parse @");
  as_agent("git fetch -q; git rebase -q origin/trunk");
  EXPECT_THAT(outcome(publish()), refusal("meanwhile"));
  as_agent("git reset -q --hard origin/agent/fix; git rebase -q origin/trunk");
  replaceable = amended;
  EXPECT_EQ(outcome(publish()), "ok");
}

}  // namespace
}  // namespace superagent::git
