#include "scene.hpp"
#include "superagent/base/log.hpp"

namespace superagent::git {
namespace {

using Contents = Scene;

const std::string token = "ghp_" + std::string(36, '7');

TEST_F(Contents, ASecretIsRefusedInEveryCommitAndNeverShown) {
  const auto commit = work("put first; put .env $'A=1\\nKEY=" + token +
                           "'; git rev-parse --short=12 @; put second; git rm -q .env; put last");
  EXPECT_THAT(outcome(admit()),
              AllOf(refusal("a GitHub token in .env, line 2, in commit " + commit),
                    HasSubstr("git reset --soft"), Not(HasSubstr(token))));
  work("git reset -q --soft origin/trunk; git commit -qm Fix -m 'Tried " + token + "'");
  EXPECT_THAT(outcome(admit()), AllOf(refusal("the message of commit"), HasSubstr("line 3")));
  work("git commit -q --amend -m Fix");
  EXPECT_EQ(outcome(admit()), "ok");
}

TEST_F(Contents, ASecretHidesNeitherInAMergeNorInABinaryFile) {
  person("put theirs; git push -q origin trunk");
  work(
      "put .gitattributes '* -diff'; git fetch -q; git merge -q --no-commit origin/trunk;"
      "printf '\\0" +
      token + "' >data; git add data; git commit -qm Merge");
  EXPECT_THAT(outcome(admit()), refusal("data, line 1"));
}

TEST_F(Contents, AKeyOnTheBaseIsNoAlarmButANewOneIs) {
  if (!os::find_program("ssh-keygen")) GTEST_SKIP() << "ssh-keygen is absent";
  const std::string make_key = "ssh-keygen -q -t ed25519 -N '' -f ";
  person(make_key + "old; git add old; put notes " + token + "; git push -q origin trunk");
  work(
      "git pull -q origin trunk; echo more | tee -a old >>notes; git mv old moved;"
      "git commit -qam Move");
  person("git rm -q old notes; git commit -qm Remove; git push -q origin trunk");
  EXPECT_EQ(outcome(admit()), "ok");
  work(make_key + "new; git add new; git commit -qm Key");
  EXPECT_THAT(outcome(admit()), refusal("a private key in new, line 1"));
}

TEST_F(Contents, AFixtureMayHoldAnySecretButOurOwn) {
  log::add_secret("daemon-holds-this-1");
  log::add_secret("not-needed");
  const auto admit_with = [&](const std::string& file, const std::string& text) {
    work("git reset -q --hard origin/trunk; put " + file + " " + text);
    auto offered = candidate();
    offered.secret_fixtures = {"tests/keys"};
    return outcome(admit(offered));
  };
  EXPECT_EQ(admit_with("tests/keys/a", token), "ok");
  EXPECT_THAT(admit_with("tests/keys.txt", token), refusal("secret_fixtures"));
  EXPECT_THAT(admit_with("tests/keys/a", "daemon-holds-this-1"), refusal("own credentials"));
  EXPECT_EQ(admit_with("notes", "not-needed"), "ok");
}

TEST_F(Contents, AnotherBranchsWorkflowIsRefusedAndTheBasesIsNot) {
  person(
      "put .github/workflows/base.yml; git push -q origin trunk;"
      "git switch -qc other; put .github/workflows/other.yml; git push -q origin other");
  work("git fetch -q; git merge -q origin/other");
  EXPECT_THAT(outcome(admit()), refusal("workflows/other.yml against origin/trunk"));
  work("git reset -q --hard origin/trunk~; put fix; git merge -q --no-edit origin/trunk");
  EXPECT_EQ(outcome(admit()), "ok");
  work("git merge -q --no-edit origin/other");
  EXPECT_THAT(outcome(admit()), AllOf(refusal("other.yml"), Not(HasSubstr("base.yml"))));
}

TEST_F(Contents, APersonsOwnChangeToAWorkflowMayStayOnTheBranch) {
  person("put .github/workflows/new.yml; git push -q origin @:refs/heads/agent/fix");
  work("git pull -q origin agent/fix; put fix");
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(Contents, APlainFileAtAnLfsPathIsRefused) {
  person(
      "put art/old.psd; put art/.gitattributes '*.psd filter=lfs -text'; git push -q origin trunk");
  const auto after = [&](const std::string& change) {
    work("git fetch -q; git reset -q --hard origin/trunk; " + change);
    return outcome(admit());
  };
  EXPECT_THAT(after("put 'art/a b.psd'"), refusal("gives art/a b.psd to Git LFS"));
  EXPECT_THAT(after("git mv README art/moved.psd; put fix"), refusal("art/moved.psd"));
  EXPECT_THAT(after("put art/gone.psd; git rm -q art/gone.psd; put fix"), refusal("art/gone.psd"));
  EXPECT_EQ(after("put elsewhere.psd"), "ok");
  EXPECT_THAT(after("put art/p.psd $'version https://git-lfs.github.com/spec/v1\\noid sha256:0'"),
              refusal("art/p.psd"));
}

TEST_F(Contents, TheMirrorGetsNothingBeforeThePush) {
  ASSERT_EQ(outcome(checkout()), "ok");
  const std::string everything = "find . -type f | sort";
  const auto before = in_mirror(everything);
  work("put fix");
  const auto commit = admit().value();
  EXPECT_EQ(in_mirror(everything), before);
  restart();
  ASSERT_EQ(outcome(push(commit)), "ok");
  EXPECT_EQ(in_mirror("git rev-parse agent/fix"), commit);
  EXPECT_EQ(sh("find mirrors/private -name '*.pack'"), "");
}

TEST_F(Contents, AnEarlierVersionsRefsGoAndItsPublishGoesOn) {
  ASSERT_EQ(outcome(checkout()), "ok");
  const auto commit = work("put fix; git rev-parse @");
  in_mirror(
      "git fetch -q ../../work HEAD:refs/tickets/tk7/a HEAD:refs/signed/b; git pack-refs --all;"
      "git update-ref refs/tickets/tk7/c " +
      commit + "; rm -r ../private");
  restart();
  EXPECT_EQ(in_mirror("git for-each-ref --format='%(refname)'"), "refs/heads/trunk");
  EXPECT_EQ(outcome(push(commit)), "ok");
}

}  // namespace
}  // namespace superagent::git
