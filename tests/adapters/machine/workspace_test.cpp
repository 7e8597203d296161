#include "rig.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using testing::await;
using testing::run_until;

class Workspaces : public Rig {
 protected:
  Bundle bundle() {
    const auto packed = await<Bundle>(loop, [&](auto done) { machine().bundle(workspace, done); });
    EXPECT_EQ(verdict(packed), "ok");
    return packed.value_or(Bundle{});
  }
  std::string fetch() {
    const auto text =
        await<std::string>(loop, [&](auto done) { machine().fetch(workspace, done); });
    return text.value_or(verdict(text));
  }
  Result<> adopt(const std::string& from, const std::string& to) {
    return await<void>(loop, [&](auto done) { machine().adopt(workspace, from, to, done); });
  }
  bool is_empty(const char* folder) { return fs::is_empty(options.directory / folder); }
};

TEST_F(Workspaces, CountsWhatIsUnpublished) {
  const auto inspect = [&] {
    const auto found =
        await<Unpublished>(loop, [&](auto done) { machine().inspect(workspace, done); }).value();
    return std::pair{found.commits, found.files};
  };
  EXPECT_EQ(inspect(), std::pair(0, 0));
  output_of(
      "git commit -q --allow-empty -m one; git commit -q --allow-empty -m two; mkdir new; "
      "touch new/a new/b ignored; echo ignored >>.git/info/exclude");
  EXPECT_EQ(inspect(), std::pair(2, 2));
  workspace.commit = trim(output_of("git rev-parse HEAD^"));
  EXPECT_EQ(inspect(), std::pair(1, 2));
}

TEST_F(Workspaces, KeepTreeHomeAndTmpAcrossARestart) {
  output_of("echo a >new; echo b >~/note; echo c >/tmp/scratch; touch .git/index.lock");
  close();
  restart();
  EXPECT_EQ(output_of("git add new; cat new ~/note /tmp/scratch"), "a\nb\nc\n");
}

TEST_F(Workspaces, BorrowTheMirrorsObjectsReadOnly) {
  EXPECT_EQ(output_of("find .git/objects -type f ! -name alternates; git rev-parse origin/main"),
            workspace.commit + "\n");
  EXPECT_THAT(run("touch $(cat .git/objects/info/alternates)/x").output, HasSubstr("Read-only"));
}

TEST_F(Workspaces, FetchSeesWhatTheMirrorGainedMeanwhile) {
  EXPECT_EQ(fetch(), "origin/* is already up to date.");
  push("echo two >file");
  host("git -C " + workspace.mirror + " branch release/2; git -C " + workspace.mirror + " gc -q");
  EXPECT_THAT(fetch(), AllOf(HasSubstr("origin/main"), HasSubstr("origin/release/2")));
  EXPECT_EQ(output_of("git show origin/main:file; cat file"), "two\none\n");
}

TEST_F(Workspaces, BundleHoldsTheNewCommits) {
  EXPECT_EQ(bundle().path, "");
  EXPECT_EQ(bundle().commit, workspace.commit);

  const auto head = output_of(
      "head -c 1000000 /dev/urandom >noise; git add noise; git commit -qm noise; touch loose; "
      "git update-ref refs/remotes/origin/main HEAD; git rev-parse HEAD");
  const auto packed = bundle();
  EXPECT_EQ(packed.commit + "\n", head);
  EXPECT_EQ(packed.uncommitted, "?? loose\n");
  EXPECT_THAT(host("git bundle verify " + packed.path), HasSubstr("requires this ref"));
  EXPECT_EQ(host("git fetch -q " + packed.path + " HEAD; git cat-file -s FETCH_HEAD:noise"),
            "1000000");
}

TEST_F(Workspaces, OwnGitCommandsRunNoHookOfTheWorkspace) {
  output_of(R"(git commit -q --allow-empty -m mine
    printf '#!/bin/sh\ntouch /tmp/hooked\n' >.git/hooks/reference-transaction
    chmod +x .git/hooks/*; git config core.fsmonitor .git/hooks/reference-transaction)");
  const auto theirs = push("echo two >file");
  fetch();
  EXPECT_EQ(verdict(adopt(bundle().commit, theirs)), "ok");
  EXPECT_EQ(output_of("ls -A /tmp; git rev-parse HEAD"), theirs + "\n");
}

TEST_F(Workspaces, AdoptLeavesAHeadThatHasMovedOn) {
  const auto head = output_of("git commit -q --allow-empty -m mine; git rev-parse HEAD");
  EXPECT_EQ(verdict(adopt(workspace.commit, push("echo two >file"))), "ok");
  EXPECT_EQ(output_of("git rev-parse HEAD"), head);
}

TEST_F(Workspaces, UnknownCommitIsAPermanentError) {
  workspace.commit = std::string(40, '1');
  EXPECT_THAT(verdict(open()), StartsWith("permanent: Cannot check out"));
}

TEST_F(Workspaces, RepositoryWithoutCommitsWorks) {
  workspace.mirror = state / "empty.git";
  workspace.trusted_commit = workspace.commit = "";
  host("git init -q --bare " + workspace.mirror);
  EXPECT_EQ(output_of("git commit -q --allow-empty -m first; git branch --show-current"),
            "agent/fix\n");
  EXPECT_NE(bundle().path, "");
}

TEST_F(Workspaces, RemovalFollowsNoLinkAndGetsIntoLockedFolders) {
  testing::write_file(directory / "outside/file", "kept");
  output_of("git commit -q --allow-empty -m mine; mkdir -p a/b; touch a/b/c; ln -s " +
            (directory / "outside").string() + " a/link; chmod 000 a/b a");
  bundle();
  EXPECT_EQ(verdict(discard()), "ok");
  EXPECT_EQ(verdict(discard()), "ok");
  EXPECT_TRUE(is_empty("workspaces") && is_empty("trash") && is_empty("bundles"));
  EXPECT_EQ(testing::read_file(directory / "outside/file"), "kept");
}

TEST_F(Workspaces, CallsInQuickSuccessionEachEndOnce) {
  int ended = 0;
  const auto count = [&](const auto&) { ++ended; };
  for (int round = 0; round < 8; ++round) {
    machine().open(workspace, count);
    machine().run(workspace, job("true"), count);
    machine().file(workspace, ReadFile{"file"}, count);
    machine().verify(workspace, job("true"), count);
    testing::run_for(loop, round * 8ms);
    round % 2 == 0 ? machine().archive(workspace, count) : machine().close(workspace.ticket, count);
  }
  EXPECT_EQ(output_of("cat file"), "one\n");
  run_until(loop, [&] { return ended >= 40; });
  EXPECT_EQ(ended, 40);
}

TEST_F(Workspaces, VerifySeesNothingOfTheTicketsWorkspaceAndLeavesNothing) {
  output_of("echo changed >file; touch ~/note");
  EXPECT_EQ(verify("cat file; ls ~; touch left").output, "one\n");
  EXPECT_EQ(verdict(discard()), "ok");
  run_until(loop, [&] { return is_empty("workspaces") && is_empty("trash"); });
}

TEST_F(Workspaces, LeftoversAreSweptAtStart) {
  output_of("git commit -q --allow-empty -m mine");
  bundle();
  const auto spec = job("echo started; sleep 999");
  machine().verify(workspace, spec, [](const auto&) { ADD_FAILURE() << "The machine was gone."; });
  run_until(loop, [&] { return machine().output(spec.id, 0, 100).total_bytes > 0; });
  restart();
  machine();
  run_until(loop, [&] { return is_empty("trash"); });
  EXPECT_TRUE(is_empty("bundles"));
  EXPECT_EQ(host("ls " + (options.directory / "workspaces").string()), "tk1");
}

class Prepare : public Workspaces {};

TEST_F(Prepare, RunsOnceAndItsBackgroundDoesNotSurvive) {
  workspace.recipe.prepare = "echo run >>built; sleep 999 &";
  EXPECT_EQ(output_of("cat built; cat /proc/*/comm | grep sleep || true"), "run\n");
  close();
  EXPECT_EQ(output_of("cat built"), "run\n");
}

TEST_F(Prepare, FailureGivesTheEndOfItsOutput) {
  workspace.recipe.prepare = "seq 100000; echo no compiler; exit 2";
  const auto failure = verdict(open());
  EXPECT_THAT(failure, AllOf(StartsWith("permanent: `prepare`"), HasSubstr("code 2"),
                             EndsWith("100000\nno compiler")));
  EXPECT_LT(failure.size(), 5000);
  const auto outcome = verify("true");
  EXPECT_EQ(outcome.exit_code, std::nullopt);
  EXPECT_THAT(outcome.ending, StartsWith("not run: `prepare`"));
  EXPECT_THAT(outcome.output, EndsWith("no compiler\n"));
}

TEST_F(Prepare, ErrorAboveALongStackTraceIsShownWithThePathOfTheWholeLog) {
  workspace.recipe.prepare = R"sh(seq -f 'Unpacking libgpg-error%g' 2000
    echo 'java.io.IOException: the licence was not accepted'
    seq -f '    at org.example.Build.step(Build.java:%g)' 2000; exit 1)sh";
  const auto failure = verdict(open());
  EXPECT_THAT(failure, AllOf(HasSubstr("the licence was not accepted"), EndsWith("java:2000)"),
                             Not(HasSubstr("Unpacking"))));
  EXPECT_LT(failure.size(), 5000);
  const auto log = host("ls " + (options.directory / "prepare-logs/*").string());
  EXPECT_THAT(failure, HasSubstr(log));
  EXPECT_EQ(host("wc -l <" + log), "4001");

  workspace.recipe.prepare = "echo fine";
  EXPECT_EQ(verdict(open()), "ok");
  EXPECT_EQ(host("ls " + (options.directory / "prepare-logs/*").string()), log);
}

TEST_F(Prepare, SlowOneShowsItsProgressToAllWhoWaitForIt) {
  std::map<TicketId, std::string> shown;
  options.progress_interval = 20ms;
  options.on_progress = [&](TicketId ticket, const std::string& text) { shown[ticket] = text; };
  workspace.recipe.prepare = "echo first; echo 'fetching `left-pad`'; sleep 999";
  for (const int ticket : {1, 2}) {
    use_ticket(ticket);
    machine().open(workspace, [](const auto&) {});
    run_until(loop, [&] { return shown[workspace.ticket].ends_with("line: `fetching left-pad`"); });
  }
  close();
  run_until(loop, [&] { return shown[workspace.ticket].empty(); });
  restart();
}

TEST_F(Prepare, HangIsAPermanentError) {
  options.prepare_timeout = 300ms;
  workspace.recipe.prepare = "sleep 999";
  EXPECT_THAT(verdict(open()), AllOf(StartsWith("permanent"), HasSubstr("timed out after 0.3 s")));
}

TEST_F(Prepare, HalfMadeWorkspaceIsRebuilt) {
  workspace.recipe.prepare = "touch half; sleep 999";
  machine().open(workspace, [](const auto&) {});
  run_until(loop, [&] { return fs::exists(options.directory / "workspaces/tk1/tree/half"); });
  restart();
  workspace.recipe.prepare = "touch built";
  EXPECT_EQ(output_of("ls"), "built\nfile\n");
}

TEST_F(Prepare, CommitThatBreaksItFailsVerifyButCanBeWorkedOn) {
  workspace.recipe.prepare = "rm -f built; grep one file && touch built";
  workspace.commit = push("echo broken >file");
  const auto outcome = verify("true");
  EXPECT_EQ(outcome.exit_code, std::nullopt);
  EXPECT_THAT(outcome.ending, HasSubstr("`prepare`"));
  EXPECT_THAT(output_of("cat file; ls built"),
              AllOf(StartsWith("[superagent: This workspace has what `prepare` made on commit"),
                    EndsWith("]\nbroken\nbuilt\n")));
  EXPECT_EQ(output_of("echo told once"), "told once\n");
}

TEST_F(Prepare, OneThatCannotRunTwiceDoesNotFailVerify) {
  workspace.recipe.prepare = "if [ -e built ]; then rm built; false; else cp file built; fi";
  workspace.commit = push("echo two >file");
  for (int round = 0; round < 2; ++round) {
    const auto outcome = verify("ls built && cat file");
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_THAT(outcome.output, AllOf(HasSubstr("a second time"), EndsWith("built\ntwo\n")));
    EXPECT_THAT(outcome.ending, HasSubstr(workspace.trusted_commit));
  }
}

class WithServices : public Workspaces {};

TEST_F(WithServices, StartAfterPrepareInOrderAndAtEveryOpening) {
  workspace.recipe.prepare = "echo prepare >built";
  workspace.recipe.services = {
      {"a", "sleep 0.2; echo a >>built; touch /run/a; exec sleep 999", "[ -e /run/a ]"},
      {"b", "echo b >>built; touch /run/b; exec sleep 999", "[ -e /run/b ]"}};
  EXPECT_EQ(output_of("cat built"), "prepare\na\nb\n");
  close();
  EXPECT_EQ(output_of("cat built"), "prepare\na\nb\na\nb\n");
}

TEST_F(WithServices, FailureAndHangGiveTheEndOfTheOutput) {
  workspace.recipe.services = {{"db", "echo port taken; exit 1", "false"}};
  EXPECT_EQ(
      verdict(open()),
      "permanent: The service \"db\" failed: exited with code 1. Its output ends:\nport taken");
  options.service_timeout = 3s;
  restart();
  workspace.recipe.services = {{"db", "echo recovering; sleep 999", "false"}};
  EXPECT_THAT(verdict(open()), AllOf(HasSubstr("was not ready after 3s"), EndsWith("recovering")));
}

TEST_F(WithServices, OneThatDiedIsStartedAgain) {
  workspace.recipe.services = {
      {"db", "echo $$ >/run/pid; exec sleep 999", "kill -0 $(cat /run/pid)"}};
  output_of("p=$(cat /run/pid); kill $p; while kill -0 $p; do sleep 0.05; done; sleep 0.2");
  EXPECT_THAT(output_of("kill -0 $(cat /run/pid)"), HasSubstr("started again"));
}

TEST_F(WithServices, StalePidFileThatNamesALiveProcessDoesNotStopOne) {
  workspace.recipe.services = {
      {"a", "echo $$ >/run/a; exec sleep 999", ""},
      {"b", "kill -0 $(cat stale) && echo refused >log && exit 1; touch /run/b; exec sleep 999",
       "[ -e /run/b ]"}};
  output_of("true");
  close();
  // Each reopening hands out the same first process ids.
  output_of("until cp /run/a stale && [ -s stale ]; do sleep 0.05; done");
  close();
  EXPECT_EQ(output_of("cat log; ls /run/b"), "refused\n/run/b\n");
}

TEST_F(WithServices, PostgresKeepsItsDataAcrossAKilledSandbox) {
  const auto programs = host("ls -d /usr/lib/postgresql/*/bin 2>/dev/null | tail -n 1");
  if (programs.empty()) GTEST_SKIP() << "Postgres is not installed.";
  workspace.recipe.env = {{"PATH", programs + ":$PATH"},
                          {"PGDATA", "${HOME}/pg"},
                          {"PGHOST", "localhost"},
                          {"PGDATABASE", "postgres"}};
  workspace.recipe.services = {
      {"postgres", "[ -d $PGDATA ] || initdb --no-sync; exec postgres -F -k /tmp", "pg_isready"}};
  output_of("psql -c 'create table t as select 42'");
  close();
  EXPECT_EQ(output_of("psql -Atc 'select * from t'"), "42\n");
}

}  // namespace
}  // namespace superagent::machine
