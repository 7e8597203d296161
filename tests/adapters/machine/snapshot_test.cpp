// Workspaces that start from what `prepare` made earlier: by overlay, by copy and on a pool
// machine.
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <random>
#include <set>

#include "rig.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using testing::await;
using testing::run_until;

class Snapshots : public Rig {
 protected:
  // Each run of `prepare` leaves another word in ~/run.
  void prepare_with(const std::string& command) {
    workspace.recipe.prepare = "cat /proc/sys/kernel/random/uuid >~/run\n" + command;
  }
  std::string next_tickets(const std::string& command = "cat ~/run") {
    use_ticket(++tickets_);
    return output_of(command);
  }
  void move_main(const std::string& change) {
    workspace.trusted_commit = workspace.commit = push(change);
  }
  // Whether `prepare` runs again for a published commit that makes `change`.
  bool is_input(const std::string& change) {
    workspace.commit = workspace.trusted_commit;
    const auto first = next_tickets();
    host("git checkout -q -B published " + workspace.trusted_commit);
    workspace.commit =
        push("git push -q " + workspace.mirror + " :refs/heads/published; " + change);
    const auto outcome = verify("cat ~/run");
    EXPECT_EQ(outcome.exit_code, 0) << outcome.output;
    return outcome.output != first;
  }
  Result<> refresh() {
    return await<void>(loop, [&](auto done) { machine().refresh(workspace, done); });
  }
  int count() { return std::stoi(host("ls -d " + root.string() + "/snapshots/*/*.* | wc -l")); }

  fs::path root = options.directory;

 private:
  int tickets_ = 0;
};

enum class Way { overlay, copy, pool };

class EveryWay : public Snapshots, public ::testing::WithParamInterface<Way> {
 protected:
  void SetUp() override {
    if (GetParam() == Way::pool) {
      root = directory / "remote";
      options.launchers["node"] = {.command = {options.hand, "--workspaces", root},
                                   .in_pool = true};
      workspace.machine = "node";
    }
    if (GetParam() != Way::copy) return;
    // As in a container: a disk that is an overlay itself takes no other.
    host("cd ..; mkdir lower upper work " + root.string());
    const auto base = directory.path().string();
    const auto layers =
        "lowerdir=" + base + "/lower,upperdir=" + base + "/upper,workdir=" + base + "/work";
    if (::unshare(CLONE_NEWNS) < 0 || ::mount("", "/", "", MS_REC | MS_PRIVATE, "") < 0 ||
        ::mount("overlay", root.c_str(), "overlay", 0, layers.c_str()) < 0) {
      GTEST_SKIP() << "Only root can make a disk that takes no overlay.";
    }
  }

  void TearDown() override {
    restart();
    if (GetParam() == Way::copy) ::umount2(root.c_str(), MNT_DETACH);
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryWay, ::testing::Values(Way::overlay, Way::copy, Way::pool));

TEST_P(EveryWay, NoTicketChangesWhatTheNextGets) {
  prepare_with("mkdir -p built/a; echo good | tee built/a/b ~/dep >/tmp/dep");
  const auto first = next_tickets();
  EXPECT_EQ(host("find " + root.string() + " -name dep ! -path '*/snapshots/*'").empty(),
            GetParam() != Way::copy);
  output_of("rm -r built; mkdir built; echo bad | tee file ~/dep /tmp/dep; git commit -qam bad");
  close();
  restart();
  EXPECT_EQ(output_of("ls built; cat file ~/dep"), "bad\nbad\n");

  const auto look = "cat ~/run file built/a/b ~/dep /tmp/dep; git status --short";
  workspace.branch = "agent/other";
  EXPECT_EQ(next_tickets(look), first + "one\ngood\ngood\ngood\n");
  EXPECT_EQ(output_of("git branch; grep -r agent/fix .git || true"), "* agent/other\n  main\n");
  workspace.commit = push("echo two >file");
  EXPECT_EQ(verify(look).output, first + "two\ngood\ngood\ngood\n");
}

TEST_P(EveryWay, EightTicketsThatArriveTogetherPrepareOnce) {
  prepare_with("sleep 0.3");
  std::vector<Pending> jobs;
  for (int ticket = 1; ticket <= 8; ++ticket) {
    use_ticket(ticket);
    jobs.push_back(start(job("cat ~/run")));
  }
  for (const auto& each : jobs) EXPECT_EQ(finish(each).output, finish(jobs[0]).output);
  EXPECT_EQ(count(), 1);
}

TEST_P(EveryWay, ANewTrustedCommitIsPreparedOnlyIfItsInputsDiffer) {
  move_main("echo 1 >lock");
  prepare_with("cp lock built");
  const auto first = next_tickets();
  const auto date = output_of("stat -c %y lock");
  move_main("echo two >file");
  EXPECT_EQ(next_tickets("cat ~/run file; stat -c %y lock; git rev-parse main origin/HEAD"),
            first + "two\n" + date + workspace.commit + "\n" + workspace.commit + "\n");

  move_main("echo 2 >lock");
  EXPECT_EQ(verdict(refresh()), "ok");
  const auto ahead = host("cat " + root.string() + "/snapshots/*/latest/home/run") + "\n";
  EXPECT_NE(ahead, first);
  EXPECT_EQ(next_tickets("cat ~/run built"), ahead + "2\n");
}

TEST_P(EveryWay, ArchivedWorkComesBackOnTopOfIt) {
  move_main("mkdir src; echo a >src/a; echo b >src/b");
  prepare_with("echo fresh >built");
  const auto first = next_tickets();
  output_of("mv src lib; git add -A; git commit -qm move; rm file; echo stale >built; touch draft");
  EXPECT_EQ(archive().value().as, KeptAs::archive);
  EXPECT_EQ(output_of("cat ~/run built; ls . lib; git status --short"),
            first + "fresh\n.:\nbuilt\ndraft\nlib\n\nlib:\na\nb\n D file\n?? draft\n");
}

TEST_P(EveryWay, OnesInUseStayAndTheOthersGo) {
  prepare_with("cp file built");
  next_tickets();
  const auto old = workspace;
  close();
  for (const char* change : {"echo two >file", "echo three >file"}) {
    move_main(change);
    EXPECT_EQ(verdict(refresh()), "ok");
  }
  run_until(loop, [&] { return count() == (GetParam() == Way::copy ? 1 : 2); });
  restart();
  workspace = old;
  EXPECT_EQ(output_of("cat built"), "one\n");
  EXPECT_EQ(verdict(discard()), "ok");
  run_until(loop, [&] { return count() == 1; });
}

TEST_F(Snapshots, AnOlderTicketKeepsToItsOwn) {
  prepare_with("cp lock built");
  move_main("echo 1 >lock");
  const auto first = next_tickets();
  auto old = workspace;
  old.commit = push("echo two >file");
  move_main("echo 2 >lock");
  const auto second = next_tickets();
  std::swap(workspace, old);
  EXPECT_EQ(verify("cat ~/run").output, first);
  workspace = old;
  EXPECT_EQ(next_tickets(), second);
}

TEST_F(Snapshots, AStrangersCommitNeverMakesOne) {
  prepare_with("cat file >>~/dep");
  workspace.commit = push("echo stranger >file");
  EXPECT_EQ(next_tickets("cat ~/dep"), "one\nstranger\n");
  workspace.commit = workspace.trusted_commit;
  EXPECT_EQ(next_tickets("cat ~/dep"), "one\n");

  workspace.repository = "acme/other";
  workspace.trusted_commit = "";
  next_tickets();
  EXPECT_EQ(count(), 1);
}

TEST_F(Snapshots, EachRepositoryRecipeAndWeekHasItsOwn) {
  prepare_with("");
  std::set<std::string> runs{next_tickets()};
  const auto is_new = [&] { return runs.insert(next_tickets()).second; };
  EXPECT_FALSE(is_new());
  workspace.recipe.test = "make check";
  EXPECT_FALSE(is_new());
  workspace.recipe.env["MODE"] = "debug";
  EXPECT_TRUE(is_new());
  workspace.recipe.prepare += "true";
  EXPECT_TRUE(is_new());
  workspace.repository = "acme/other";
  EXPECT_TRUE(is_new());
  host("touch -d '8 days ago' " + root.string() + "/snapshots/*/*.*/commit");
  EXPECT_TRUE(is_new());
}

TEST_F(Snapshots, FailureIsSharedByThoseWhoWaitedAndLeavesNone) {
  prepare_with("cat ~/run; sleep 1; false");
  std::vector<std::string> failures;
  for (int ticket = 1; ticket <= 3; ++ticket) {
    use_ticket(ticket);
    machine().open(workspace, [&](const Result<>& opened) { failures.push_back(verdict(opened)); });
  }
  run_until(loop, [&] { return failures.size() == 3; });
  EXPECT_THAT(failures, ::testing::Each(AllOf(HasSubstr("`prepare` failed"), failures[0])));
  EXPECT_NE(verdict(open()), failures[0]);
  EXPECT_EQ(count(), 0);
}

TEST_F(Snapshots, AnotherTicketTakesOverFromOneThatIsStopped) {
  prepare_with("touch begun; until [ -e go ]; do sleep 0.02; done");
  machine().open(workspace, [](const auto&) {});
  run_until(loop, [&] { return fs::exists(root / "workspaces/tk1/tree/begun"); });
  use_ticket(2);
  const auto waiting = start(job("true"));
  use_ticket(1);
  close();
  run_until(loop, [&] { return fs::exists(root / "workspaces/tk2/tree/begun"); });
  testing::write_file(root / "workspaces/tk2/tree/go", "");
  EXPECT_EQ(finish(waiting).exit_code, 0);
}

TEST_F(Snapshots, ACrashAtAnyMomentLeavesAWholeOneOrNone) {
  for (int round = 0; round < 12; ++round) {
    prepare_with("echo begun >built; sleep 0.02; echo " + std::to_string(round) + " >>built");
    use_ticket(100 + round);
    machine().open(workspace, [](const auto&) {});
    testing::run_for(loop, round * 25ms);
    restart();
    EXPECT_EQ(next_tickets("cat built"), "begun\n" + std::to_string(round) + "\n");
  }
}

TEST_F(Snapshots, OneThatWasDeletedFromOutsideIsReportedAndTheWorkSetAside) {
  prepare_with("");
  next_tickets("touch draft");
  close();
  host("rm -rf " + (root / "snapshots").string());
  const auto refused =
      await<JobOutcome>(loop, [&](auto done) { machine().run(workspace, job("ls"), done); });
  EXPECT_THAT(verdict(refused), HasSubstr("had been deleted"));
  EXPECT_EQ(output_of("ls"), "file\n");
  host("ls " + root.string() + "/unclaimed/*/tree/draft");
}

TEST_F(Snapshots, OneWhoseCommitLeftTheMirrorIsMadeAgain) {
  prepare_with("");
  const auto first = next_tickets();
  close();
  host("rm -rf .git " + workspace.mirror + "; git init -q -b main; git init -q --bare -b main " +
       workspace.mirror);
  move_main("echo two >file");
  EXPECT_NE(next_tickets(), first);
}

TEST_F(Snapshots, OnlyDownloadsArePassedOnAndOnlyWhileTheyHelp) {
  options.cache_mb = 2;
  prepare_with("mkdir -p ~/.cache; cat file >>~/.cache/log; cat file >>~/installed; . ./more");
  const auto look = "cat ~/.cache/log; echo; cat ~/installed";
  move_main("touch more");
  next_tickets();
  move_main("echo two >file");
  EXPECT_EQ(next_tickets(look), "one\ntwo\n\ntwo\n");
  move_main("echo '! grep -q one ~/.cache/log' >more");
  EXPECT_EQ(next_tickets(look), "two\n\ntwo\n");
  move_main("echo 'head -c 3000000 /dev/urandom >~/.cache/large' >more");
  EXPECT_EQ(next_tickets(look), "two\ntwo\n\ntwo\n");
  move_main("echo three >file");
  EXPECT_EQ(next_tickets(look), "three\n\nthree\n");
}

class Inputs : public Snapshots {
 protected:
  Inputs() {
    move_main("mkdir src docs; echo 1 | tee lock src/a.c >docs/guide; ln -s src/a.c link");
  }
};

TEST_F(Inputs, AreWhatWasReadOrLookedForInVain) {
  prepare_with("cat lock; [ ! -e docs/extra/list ] || true; [ ! -e .npmrc ] || true");
  EXPECT_FALSE(is_input("echo 2 | tee src/a.c docs/guide docs/new >new; git rm -q file"));
  EXPECT_TRUE(is_input("echo 2 >lock"));
  EXPECT_TRUE(is_input("touch .npmrc"));
  EXPECT_TRUE(is_input("mkdir docs/extra; touch docs/extra/list"));
  EXPECT_TRUE(is_input("echo '* eol=crlf' >.gitattributes"));
}

TEST_F(Inputs, IncludeTheNamesInAListedFolder) {
  prepare_with("echo src/*.h");
  EXPECT_FALSE(is_input("echo 2 >src/a.c; touch docs/new"));
  EXPECT_TRUE(is_input("touch src/b.h"));
}

TEST_F(Inputs, AreFoundThroughLinksAndDescriptors) {
  prepare_with(
      "ln -sfn /workspace ~/here; cd /tmp; cat ~/here/docs/../link; "
      "exec 5</workspace/docs; cat /dev/fd/5/guide");
  EXPECT_FALSE(is_input("echo 2 >lock"));
  EXPECT_TRUE(is_input("echo 2 >src/a.c"));
  EXPECT_TRUE(is_input("ln -sfn lock link"));
  EXPECT_TRUE(is_input("echo 2 >docs/guide"));
}

TEST_F(Inputs, IncludeAllInAFolderThatWasMoved) {
  prepare_with("mv src built; cat built/a.c; mv built src");
  EXPECT_TRUE(is_input("echo 2 >src/a.c"));
}

TEST_F(Inputs, AreTheWholeCommitIfGitWasAskedAboutIt) {
  prepare_with("git config core.hooksPath .husky");
  EXPECT_FALSE(is_input("echo 2 >lock"));
  prepare_with("git rev-parse HEAD >built");
  EXPECT_TRUE(is_input("echo 2 >lock"));
}

TEST_F(Inputs, AreTheWholeCommitIfItsFilesWereChanged) {
  prepare_with("echo patched >>lock");
  next_tickets();
  EXPECT_EQ(next_tickets("cat lock"), "1\npatched\n");
  workspace.commit = push("echo two >file");
  EXPECT_EQ(verify("cat lock").output, "1\npatched\n");
}

TEST_F(Inputs, OfABuildAreItsSourcesAndHeaders) {
  move_main(R"(echo '#define CODE 1' >src/code.h
    printf '#include "code.h"\nint main() { return CODE; }\n' >src/a.c
    printf 'built: src/a.c src/code.h\n\tcc -o $@ $<\n' >Makefile)");
  prepare_with("make -j2");
  EXPECT_FALSE(is_input("echo 2 >docs/guide"));
  EXPECT_TRUE(is_input("echo '#define CODE 7' >src/code.h"));
  EXPECT_EQ(verify("./built").exit_code, 7);
}

TEST_F(Inputs, AfterAnyChangeTheResultIsThatOfAFreshRun) {
  std::mt19937 random{1};
  const auto pick = [&](const std::vector<std::string>& items) {
    return items[random() % items.size()];
  };
  const std::vector<std::string> paths{"lock",  "link", "src",     "src/a.c",
                                       "src/b", "docs", "docs/a/b"};
  for (int round = 0; round < 4; ++round) {
    std::string look = "{ ";
    for (int count = 0; count < 2; ++count)
      look += pick({"cat ", "ls ", "test -x ", "readlink ", "find "}) + pick(paths) + "; echo $?; ";
    look += "} 2>&1 | sort";
    prepare_with(look + " >~/seen");
    for (int count = 0; count < 5; ++count) {
      const auto change = "p=" + pick(paths) + "; rm -rf $p; mkdir -p $(dirname $p); " +
                          pick({"", "echo 3 >$p;", "echo 4 >$p; chmod +x $p;", "ln -s lock $p;",
                                "mkdir $p; touch $p/a;"}) +
                          "echo 2 >file";
      host("git checkout -q -B published " + workspace.trusted_commit + "; git push -q " +
           workspace.mirror + " :refs/heads/published");
      workspace.commit = push(change);
      EXPECT_EQ(verify(look + " | diff - ~/seen").exit_code, 0) << look << "\n" << change;
    }
  }
}

TEST_F(Inputs, IncludeTheToolchain) {
  // Not below /tmp, where a sandbox has files of its own.
  const auto tools = options.hand.parent_path() / ("tools-" + random_hex(8));
  if (::access(tools.parent_path().c_str(), W_OK) < 0 || tools.string().starts_with("/tmp/"))
    GTEST_SKIP() << "The build folder cannot hold a toolchain.";
  host("mkdir " + tools.string() + "; echo 18 >" + (tools / "version").string());
  workspace.recipe.mounts = {tools};
  const auto empty = (tools / "npmrc").string();
  host("touch -d yesterday " + empty);
  prepare_with("cat " + empty + " " + (tools / "version").string() + " >built");
  const auto first = next_tickets();
  // Like the empty file with which each new sandbox covers the host's.
  host("touch " + empty);
  EXPECT_EQ(next_tickets(), first);
  host("echo 22.1 >" + (tools / "version").string());
  EXPECT_EQ(next_tickets("cat built"), "22.1\n");
  fs::remove_all(tools);
}

TEST_F(Inputs, ACommandThatTracesTooRunsWithoutOurs) {
  move_main(
      R"(printf '#include <sys/ptrace.h>\nint main() { return !!ptrace(0, 0, 0, 0); }' >a.c)");
  prepare_with("cc -o built a.c && ./built && true");
  EXPECT_TRUE(is_input("echo 2 >lock"));
}

TEST_F(Inputs, TracingLeavesSignalsAndThreadsAsTheyAre) {
  prepare_with(R"(set -e
    sleep 999 & kill -STOP $!; kill -CONT $!; kill $!; wait $! || echo $? >built
    seq 300000 | sort --parallel=4 -S 20M | head -n 1 >>built)");
  EXPECT_EQ(next_tickets("cat built"), "143\n1\n");
  prepare_with("kill -SEGV $$");
  use_ticket(9);
  EXPECT_THAT(verdict(open()), HasSubstr("killed by signal 11"));
}

}  // namespace
}  // namespace superagent::machine
