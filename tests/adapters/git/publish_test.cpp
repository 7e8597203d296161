#include "commands.hpp"
#include "folder.hpp"
#include "rules.hpp"
#include "scene.hpp"
#include "support/property.hpp"

namespace superagent::git {
namespace {

using Publishing = Scene;

TEST_F(Publishing, IsSafeToRepeat) {
  work("put fix");
  const auto offered = candidate();
  ASSERT_EQ(outcome(admit(offered)), "ok");
  EXPECT_FALSE(std::filesystem::exists(offered.bundle));
  restart();
  EXPECT_EQ(admit(offered).value(), offered.commit);
  ASSERT_EQ(outcome(push(offered.commit)), "ok");
  EXPECT_EQ(sh("git -C origin rev-parse agent/fix"), offered.commit);
  EXPECT_EQ(in_mirror("git fsck --no-dangling; git rev-parse agent/fix"), offered.commit);

  person("git pull -q origin agent/fix; put more; git push -q origin HEAD:agent/fix HEAD:trunk");
  EXPECT_EQ(admit(offered).value(), offered.commit);
  EXPECT_EQ(outcome(push(offered.commit)), "ok");
}

TEST_F(Publishing, NeverOverwritesAPersonsCommit) {
  work("put fix");
  const auto commit = admit().value();
  const auto theirs = person("put theirs; git push -q origin HEAD:agent/fix; git rev-parse HEAD");
  EXPECT_THAT(outcome(push(commit)), refusal("git merge origin/agent/fix"));
  EXPECT_THAT(outcome(admit()), refusal("`fetch`"));
  EXPECT_EQ(sh("git -C origin rev-parse agent/fix"), theirs);
  work("git fetch -q; git merge -q --no-edit origin/agent/fix");
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(Publishing, GoesOnAfterItsBranchWasDeleted) {
  person("put theirs; git push -q origin HEAD:agent/fix");
  ASSERT_EQ(outcome(checkout()), "ok");
  work("git pull -q origin agent/fix; put fix");
  person("git push -q origin :agent/fix");
  EXPECT_EQ(outcome(publish()), "ok");
}

TEST_F(Publishing, BelievesOnlyTheRemotesBranch) {
  const auto hook = [&](const std::string& name, const std::string& body) {
    testing::write_file(root / "origin/hooks" / name, "#!/bin/sh\n" + body);
    sh("chmod +x origin/hooks/*");
  };
  work("put fix");
  hook("post-receive", "git update-ref -d refs/heads/agent/fix");
  EXPECT_THAT(outcome(publish()), HasSubstr("does not hold"));
  hook("pre-receive", "echo Commits must be signed; exit 1");
  EXPECT_THAT(outcome(publish()), refusal("Commits must be signed"));
}

// The messages are GitHub's, as its documents and users quote them.
TEST_F(Publishing, SaysWhatToDoAboutAServersRefusal) {
  work("put fix");
  const auto refused_with = [&](const std::string& message) {
    testing::write_file(root / "origin/hooks/pre-receive",
                        "#!/bin/sh\ncat <<'.'\n" + message + "\n.\nexit 1");
    sh("chmod +x origin/hooks/*");
    return outcome(publish());
  };
  EXPECT_THAT(refused_with("Unable to determine if workflow can be created or updated due to "
                           "timeout; `workflows` scope may be required."),
              ::testing::StartsWith("transient"));
  EXPECT_THAT(refused_with("refusing to allow a GitHub App to create or update workflow "
                           "`.github/workflows/ci.yml` without `workflows` permission"),
              refusal("merge the base branch"));
  EXPECT_THAT(
      refused_with("error: GH013: Repository rule violations found for refs/heads/agent/fix.\n"
                   "- Cannot create ref due to creations being restricted."),
      refusal("`branch_prefix`"));
  EXPECT_THAT(refused_with("- GITHUB PUSH PROTECTION\n" +
                           join(std::vector<std::string>(200, "————————"), "\n") +
                           "\n locations:\n - commit: 8728dbe6\n   path: README.md:4"),
              AllOf(refusal("PUSH PROTECTION"), HasSubstr("path: README.md:4")));
}

TEST_F(Publishing, TakesAnotherNameIfANewBranchRulesItsOwnOut) {
  work("put fix");
  person("git push -q origin trunk:agent");
  const auto offered = candidate();
  const auto admitted =
      await<Admission>(loop, [&](auto done) { mirrors->admit(remote, offered, done); });
  EXPECT_EQ(admitted.value().branch, "agent-fix");
  EXPECT_EQ(outcome(push(admitted->commit, admitted->branch)), "ok");
}

TEST_F(Publishing, SignsOffOnceAndOnlyWhatTheAgentWrote) {
  sign_off = true;
  work(R"(put theirs; export GIT_AUTHOR_NAME=agent GIT_COMMITTER_NAME=agent EMAIL=agent@example.org
          put one; put two; git commit -q --amend -s --no-edit)");
  ASSERT_EQ(outcome(publish()), "ok");
  EXPECT_EQ(sh("git -C origin log --format=%B trunk..agent/fix | xargs"),
            "Write two Signed-off-by: agent <agent@example.org> "
            "Write one Signed-off-by: agent <agent@example.org> Write theirs");
  EXPECT_THAT(own_commits, ::testing::Contains(sh("git -C origin rev-parse agent/fix")));
}

TEST_F(Publishing, RefusesTheDefaultBranchAndOddNames) {
  work("put fix");
  const auto commit = admit().value();
  EXPECT_THAT(outcome(push(commit, "trunk")), refusal("default branch"));
  EXPECT_THAT(outcome(push(commit, "x:refs/heads/trunk")), refusal("valid branch"));
  EXPECT_THAT(outcome(push("", "agent/fix")), refusal("commit id"));
  EXPECT_THAT(outcome(push("+" + commit.substr(1))), refusal("commit id"));
  EXPECT_THAT(outcome(push(std::string(40, 'a'))), refusal("does not hold"));
}

TEST_F(Publishing, RefusesNothingNewAndUnrelatedHistory) {
  EXPECT_THAT(outcome(admit()), refusal("git commit"));
  work("git switch -q --orphan alone; put fix");
  EXPECT_THAT(outcome(admit()), refusal("no history"));
}

TEST_F(Publishing, RefusesEveryWayToChangeAProtectedPath) {
  for (const std::string change : {
           "put .github/workflows/new.yml",
           "put .GitHub/Workflows/new.yml",
           "put $'.github/workflows/a\\n:b'",
           "put .github/workflows/new.yml; git revert --no-edit HEAD",
           "git mv .github/workflows/ci.yml ci.yml",
           "git rm -q .github/workflows/ci.yml",
           "chmod +x .github/workflows/ci.yml",
           "ln -s elsewhere .GITHUB",
       }) {
    work("git reset -q --hard origin/trunk; " + change +
         "; git add -A; git commit -qm Change --allow-empty; put fix");
    const auto offered = candidate();
    EXPECT_THAT(outcome(admit(offered)), refusal("Protected paths")) << change;
    EXPECT_THAT(in_mirror("git cat-file --batch-check <<<" + offered.commit), HasSubstr("missing"));
  }
  work("git reset -q --hard origin/trunk; put .github/workflows.md");
  EXPECT_EQ(outcome(admit()), "ok");
}

TEST_F(Publishing, TellsAnHonestMergeFromAnEvilOne) {
  person("put .github/workflows/ci.yml stricter; put README theirs; git push -q origin trunk");
  work("put README ours; git fetch -q; git tag before");
  const auto merge = [&](const std::string& options, const std::string& then) {
    work(
        fmt::format("git reset -q --hard before; git merge -q --no-commit {} origin/trunk || true;"
                    "{} put README both",
                    options, then));
    return outcome(admit());
  };
  EXPECT_EQ(merge("", ""), "ok");
  EXPECT_THAT(merge("", "echo evil > .github/workflows/ci.yml; git add .;"), refusal("ci.yml"));
  EXPECT_THAT(merge("-s ours", ""), refusal("ci.yml"));
}

TEST_F(Publishing, CatchesAnEditThatAMergeCarriesIntoAProtectedPath) {
  person("put job.yml \"$(seq 30)\"; git push -q origin trunk");
  work("git pull -q origin trunk; put job.yml \"$(seq 31)\"");
  person("git mv job.yml .github/workflows; git commit -qm Move; git push -q origin trunk");
  work("git pull -q --no-rebase --no-edit origin trunk");
  EXPECT_THAT(outcome(admit()), refusal("workflows/job.yml"));
}

TEST_F(Publishing, RefusesOctopusMerges) {
  work(
      R"(for b in a b c; do git switch -qc $b origin/trunk; put $b; done; git merge -q --no-edit a b)");
  EXPECT_THAT(outcome(admit()), refusal("one branch at a time"));
}

TEST_F(Publishing, CountsOnlyTheAgentsOwnChanges) {
  const std::string many_commits = R"sh(for n in $(seq 500); do
      printf 'commit %s\ncommitter m <m@example.org> %s +0000\ndata 0\n' "$ref" "$now"
      [ $n != 1 ] || echo "from $ref^0"
    done | git fast-import --quiet)sh";
  const auto add_commits = "ref=$(git symbolic-ref HEAD); now=$(date +%s);" + many_commits;
  const std::string add_big_file = "truncate -s 11M big; git add big; git commit -qm Big;";
  person(add_big_file + add_commits + "; git push -q origin trunk");
  // Fetched by path, so that the bundle holds the base's commits too.
  work("put fix; git pull -q --no-rebase --no-edit ../origin trunk; git tag merged");
  EXPECT_EQ(outcome(admit()), "ok");
  work("echo x > big;" + add_big_file + "git rm -q big; put more");
  EXPECT_THAT(outcome(admit()), refusal("big is too large"));
  work("git reset -q --hard merged;" + add_commits);
  EXPECT_THAT(outcome(admit()), refusal("502 new commits"));
}

TEST_F(Publishing, TakesOnlyTheNamedCommitFromABundle) {
  const auto stray = work("put stray; git branch -f trunk; git rev-parse HEAD");
  work("git reset -q --hard origin/trunk; put fix");
  const auto offered = candidate();
  work("git bundle create -q ../out.bundle HEAD trunk");
  ASSERT_EQ(outcome(admit(offered)), "ok");
  EXPECT_THAT(in_mirror("git cat-file --batch-check <<<" + stray), HasSubstr("missing"));
  EXPECT_EQ(in_mirror("git rev-parse trunk"), person("git rev-parse trunk"));
}

TEST_F(Publishing, RefusesDamagedBundles) {
  work("put fix");
  for (const auto& [damage, words] :
       std::map<std::string, std::string>{{"echo text > out.bundle", "git bundle"},
                                          {"truncate -s -30 out.bundle", "damaged"},
                                          {"truncate -s 65M out.bundle", "64 MiB"},
                                          {"rm out.bundle; mkfifo out.bundle", "gone"}}) {
    const auto offered = candidate();
    sh(damage);
    EXPECT_THAT(outcome(admit(offered)), refusal(words));
  }
  auto tree = candidate();
  tree.commit = work("git rev-parse HEAD:");
  EXPECT_THAT(outcome(admit(tree)), refusal("damaged"));
  work(R"(tree=$(printf '040000 tree %s\t.git\n' $(git rev-parse HEAD:) | git mktree)
          git update-ref HEAD $(git commit-tree -p HEAD -m Hide $tree))");
  EXPECT_THAT(outcome(admit()), refusal("hasDotgit"));
}

TEST_F(Publishing, TakesAForksCommitsOnlyOnceConfirmed) {
  const auto asked = fork_pushes("first");
  const auto later = fork_pushes("second");
  ASSERT_EQ(outcome(checkout(asked)), "ok");
  work("git pull -q origin refs/pull/5/head; put fix");
  person("git switch -q trunk");
  ASSERT_EQ(outcome(checkout(fork_pushes("rewritten"))), "ok");
  const auto admit_confirming = [&](const std::string& commit) {
    auto offered = candidate();
    offered.confirmed_commit = commit;
    return outcome(admit(offered));
  };
  EXPECT_THAT(admit_confirming(""), refusal(asked.commit));
  EXPECT_THAT(admit_confirming(asked.commit), refusal(later.commit));
  EXPECT_EQ(admit_confirming(later.commit), "ok");
}

// ECDSA signatures differ each time, so a repeat must come from the mirror's memory.
TEST_F(Publishing, SignsItsOwnCommitsRepeatably) {
  if (!os::find_program("ssh-keygen")) GTEST_SKIP() << "ssh-keygen is absent";
  sh(R"sh(ssh-keygen -q -t ecdsa -N '' -f key; echo "agent@example.org $(cat key.pub)" > signers)sh");
  const auto fork = fork_pushes("theirs");
  ASSERT_EQ(outcome(checkout(fork)), "ok");
  work("git pull -q origin refs/pull/5/head; put one; put two");
  const auto admit_signed = [&] {
    auto offered = candidate();
    offered.confirmed_commit = fork.commit;
    return admit(offered);
  };
  remote.signing_key = root / "absent";
  EXPECT_THAT(outcome(admit_signed()), HasSubstr("needs_operator: Cannot sign"));
  remote.signing_key = root / "key";
  const auto first = admit_signed().value();
  EXPECT_EQ(admit_signed().value(), first);
  ASSERT_EQ(outcome(push(first)), "ok");

  // The workspace never took over the signed copies.
  work("put three");
  ASSERT_EQ(outcome(push(admit_signed().value())), "ok");
  const std::string log = " log --format='%T %an %ae %ad %cd %B' ";
  EXPECT_EQ(sh("git -C origin" + log + "agent/fix"), work("git" + log));
  EXPECT_EQ(sh("git -C origin -c gpg.ssh.allowedSignersFile=../signers log --format='%G? %cn' "
               "trunk..agent/fix"),
            "G agent\nG agent\nG agent\nN maya");
  EXPECT_EQ(sh("git -C origin rev-parse agent/fix~3"), fork.commit);
}

TEST_F(Publishing, KnowsGitsRulesForBranchNames) {
  for (const std::string name : {"agent/修复", "a.b", "a@b", "-f", "", "a b", "a..b", "a/", "/a",
                                 "a/.b", "a.lock", "a.", "a@{1}", "a*", "a:b", "a\tb", "a\\b"}) {
    const auto verdict = sh("git check-ref-format 'refs/heads/" + name + "' && echo yes; true");
    EXPECT_EQ(check_branch_name(name).has_value(), verdict == "yes") << name;
  }
}

TEST(Rules, ProtectedPathsMayBeWrittenLoosely) {
  for (const std::string written : {"CI/", "./ci/", "/ci/", "ci"}) {
    EXPECT_TRUE(is_protected("ci/run", {written})) << written;
    EXPECT_FALSE(is_protected("src/ci/run", {written, ""})) << written;
  }
}

TEST(Rules, LimitTheFilesAndTheTotal) {
  const auto blobs = [](std::size_t count, const std::string& size) {
    return outcome(check_size(join(std::vector(count, "blob " + size + " a b"), "\n")));
  };
  EXPECT_EQ(blobs(max_files, "1"), "ok");
  EXPECT_THAT(blobs(max_files + 1, "1"), refusal("5001 files"));
  EXPECT_EQ(blobs(5, "10485760"), "ok");
  EXPECT_THAT(blobs(6, "10485760"), refusal("62914560 bytes"));
}

PROPERTY(Rules, NoFileNameHidesAProtectedPath, (std::vector<std::string> names)) {
  std::string log = std::string(40, 'a') + '\0' + '\n';
  const auto add = [&](const std::string& path) { log += ":0 0 0 0 M" + ('\0' + path) + '\0'; };
  for (auto& name : names) {
    std::erase(name, '\0');
    add(":" + name);
  }
  RC_ASSERT(check_paths(log, {"ci/"}).has_value());
  add("ci/run");
  RC_ASSERT(!check_paths(log, {"ci/"}).has_value());
}

PROPERTY(Folder, NamesAreOneComponentAndDistinct,
         (const std::string& left, const std::string& right)) {
  RC_ASSERT(!folder_name(left).contains('/'));
  RC_ASSERT((folder_name(left) == folder_name(right)) == (left == right));
}

}  // namespace
}  // namespace superagent::git
