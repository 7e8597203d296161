// A pool machine. The real hand is started directly here; tests/e2e and tests/slow go further.
#include <unistd.h>

#include <csignal>

#include "remote_host.hpp"
#include "rig.hpp"
#include "superagent/adapters/git/held.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using testing::await;
using testing::read_file;
using testing::run_until;

class Pool : public Rig {
 protected:
  // Like a cluster with one CPU, it runs one hand at a time. It notes each one's id.
  Pool() {
    options.launchers["node"] = {
        .command = {"flock", directory / "cpu", "sh", "-c", R"(echo $$ >>"$0"; exec "$@")",
                    directory / "launches", options.hand, "--workspaces", remote},
        .in_pool = true,
        .start_timeout = 1h};
    workspace.machine = "node";
  }

  std::vector<std::string> launches() { return split(read_file(directory / "launches"), '\n'); }
  std::string folders() {
    return host("cd ../remote/tickets && ls -d */*/ 2>/dev/null | cut -d/ -f2");
  }
  std::string remove(const std::string& name) {
    const auto home = std::exchange(workspace.machine, name);
    const auto archived = archive();
    workspace.machine = home;
    return verdict(archived);
  }

  const fs::path remote = directory / "remote";
};

TEST_F(Pool, BuildsWorksVerifiesAndRemovesWithOneLaunch) {
  workspace.recipe.prepare = "echo ready >built";
  workspace.recipe.services = {{"beacon", "touch /tmp/up; sleep 600", "test -e /tmp/up"}};
  EXPECT_EQ(output_of("cat file built; ls /tmp; git rev-parse --abbrev-ref origin/HEAD"),
            "one\nready\nup\norigin/main\n");
  EXPECT_EQ(verify("cat built").output, "ready\n");
  run_until(loop, [&] { return folders() == "work"; });
  EXPECT_TRUE(fs::is_empty(options.directory / "workspaces"));
  EXPECT_EQ(remove("node"), "ok");
  EXPECT_TRUE(fs::is_empty(remote / "tickets"));
  EXPECT_EQ(launches().size(), 1);
  EXPECT_EQ(remove("node"), "ok");
  EXPECT_EQ(remove("retired"), "ok");
}

TEST_F(Pool, CommitsTravelBothWaysAndOnlyOnce) {
  workspace.commit = push("head -c 3000000 /dev/urandom >large");
  const auto head = output_of("echo two >file; git commit -qam two; git rev-parse HEAD");
  const auto bundle = await<Bundle>(loop, [&](auto done) { machine().bundle(workspace, done); });
  ASSERT_EQ(verdict(bundle), "ok");
  EXPECT_EQ(bundle->commit + "\n", head);
  EXPECT_LT(fs::file_size(bundle->path), 10'000);
  host("git fetch -q " + bundle->path + " HEAD");

  // No ref leads to this one.
  const auto signed_copy = push("echo two >file");
  host("git -C " + workspace.mirror + " update-ref refs/heads/main " + workspace.commit);
  EXPECT_EQ(
      verdict(await<void>(
          loop, [&](auto done) { machine().adopt(workspace, bundle->commit, signed_copy, done); })),
      "ok");
  EXPECT_EQ(output_of("git rev-parse HEAD"), signed_copy + "\n");

  push("echo three >file");
  EXPECT_EQ(verdict(await<std::string>(loop, [&](auto done) { machine().fetch(workspace, done); })),
            "ok");
  EXPECT_EQ(output_of("git show origin/main:file"), "three\n");
  EXPECT_LT(std::stoi(host("du -sk ../remote/mirrors")), 4000);
}

TEST_F(Pool, AHeldCommitReachesOnlyItsOwnTicket) {
  const auto held = host(
      "head -c 3000000 /dev/urandom >large; git add large; "
      "git -c user.name=a -c user.email=a@example.com commit -qm held; git rev-parse HEAD");
  const auto pack = superagent::git::held_pack(workspace.mirror, workspace.ticket, held);
  fs::create_directories(pack.parent_path());
  host("printf 'HEAD\\n^HEAD~\\n' | git pack-objects -q --revs --stdout >" + pack.string());
  const auto start = workspace.commit;
  EXPECT_EQ(
      verdict(await<void>(loop, [&](auto done) { machine().adopt(workspace, start, held, done); })),
      "ok");
  EXPECT_EQ(output_of("git cat-file -s HEAD:large"), "3000000\n");

  workspace.commit = held;
  for (const char* prepare : {"", "true"}) {
    workspace.recipe.prepare = prepare;
    EXPECT_EQ(verify("wc -c <large").output, "3000000\n");
  }
  close();
  workspace.ticket = TicketId{2};
  workspace.commit = start;
  EXPECT_THAT(output_of("git cat-file --batch-all-objects --batch-check"),
              ::testing::AllOf(HasSubstr(start), ::testing::Not(HasSubstr(held))));
}

TEST_F(Pool, KeepsWorkAcrossRestartsAndRebuildsAMissingWorkspace) {
  output_of("touch draft");
  restart();
  EXPECT_EQ(output_of("ls"), "draft\nfile\n");
  EXPECT_EQ(archive().value().as, KeptAs::archive);
  EXPECT_EQ(folders(), "");
  EXPECT_EQ(archive().value().as, KeptAs::archive);
  EXPECT_EQ(output_of("ls; rm draft"), "draft\nfile\n");
  EXPECT_EQ(archive().value().as, KeptAs::nothing);
  output_of("touch draft");
  close();
  run_until(loop, [&] { return count_processes(remote) == 0; });
  fs::remove_all(remote);
  const auto refused =
      await<JobOutcome>(loop, [&](auto done) { machine().run(workspace, job("ls"), done); });
  EXPECT_THAT(verdict(refused), HasSubstr("had been deleted"));
  EXPECT_EQ(output_of("ls"), "file\n");
}

TEST_F(Pool, ArchivedWorkOutlivesItsMachine) {
  output_of("git commit -q --allow-empty -m mine; touch draft");
  EXPECT_EQ(archive().value().as, KeptAs::archive);
  workspace.machine = "";
  EXPECT_EQ(output_of("git log -1 --format=%s; ls"), "mine\ndraft\nfile\n");
}

TEST_F(Pool, AnotherOwnersWorkspaceIsSetAside) {
  output_of("touch draft");
  restart();
  workspace.owner = "a later tk1";
  EXPECT_EQ(output_of("ls; touch second"), "file\n");
  close();
  workspace.owner = "a third tk1";
  EXPECT_EQ(verdict(discard()), "ok");
  EXPECT_EQ(host("find ../remote/unclaimed -name draft -o -name second | wc -l"), "2");
}

TEST_F(Pool, AnotherDaemonsTicketOfTheSameNameIsApart) {
  output_of("touch draft");
  restart();
  options.directory = state / "other";
  EXPECT_EQ(output_of("ls"), "file\n");
}

TEST_F(Pool, TicketWaitsInTheQueueAndLeavesItWhenClosed) {
  ASSERT_EQ(verdict(open()), "ok");
  use_ticket(2);
  const auto second = start(job("true"));
  use_ticket(3);
  const auto third = start(job("echo third"));
  testing::run_for(loop, 200ms);
  use_ticket(2);
  close();
  EXPECT_EQ(finish(second).ending, "stopped");
  use_ticket(1);
  close();
  EXPECT_EQ(finish(third).output, "third\n");
  EXPECT_EQ(launches().size(), 2);
}

TEST_F(Pool, LostLinkIsUncertainForAJobAndOfflineBeforeIt) {
  const auto cut_link = [&] { ::kill(-::getpgid(std::stoi(launches().back())), SIGKILL); };
  const auto pending = start_and_wait(job("echo started; sleep 600"));
  cut_link();
  run_until(loop, [&] { return pending->has_value(); });
  EXPECT_THAT(verdict(**pending), StartsWith("uncertain"));

  use_ticket(2);
  const auto marker = "800." + std::to_string(::getpid());
  workspace.recipe.prepare = "sleep " + marker;
  const auto unbegun = start(job("true"));
  run_until(loop, [&] { return count_processes(marker) > 0; });
  cut_link();
  run_until(loop, [&] { return unbegun->has_value() && count_processes(marker) == 0; });
  EXPECT_THAT(verdict(**unbegun), StartsWith("offline"));
}

TEST_F(Pool, OpeningThatKeepsEndingTheHandFailsHereAndOnTheDaemonsMachine) {
  workspace.recipe.prepare = "prlimit --pid 1 --nofile=0; sleep 600";
  for (const auto& [name, kind] : {std::pair{"node", "offline"}, {"", "uncertain"}}) {
    workspace.machine = name;
    EXPECT_THAT(verdict(open()), StartsWith(kind));
    EXPECT_THAT(verdict(open()), StartsWith(kind));
    EXPECT_THAT(verdict(open()),
                AllOf(StartsWith("permanent"), HasSubstr("3 times"), HasSubstr("superagent-hand")));
  }
}

TEST_F(Pool, ChoresKeepToTheOwnersLimits) {
  auto& command = options.launchers["node"].command;
  const auto plain = command;
  const auto open_with = [&](const char* option, const char* value) {
    command = plain;
    command.insert(command.end(), {option, value});
    restart();
    return verdict(open());
  };
  EXPECT_THAT(open_with("--disk-reserve-mb", "1000000000"), HasSubstr("less than the reserve"));
  EXPECT_TRUE(fs::is_empty(remote / "mirrors"));

  workspace.commit = push("head -c 40M /dev/zero >large");
  EXPECT_THAT(open_with("--memory-mb", "16"), HasSubstr("Cannot copy the repository"));
  EXPECT_EQ(open_with("--memory-mb", "512"), "ok");
  use_ticket(2);
  EXPECT_THAT(open_with("--disk-reserve-mb", "1000000000"), HasSubstr("Cannot make room"));
}

TEST_F(Pool, MirrorsFilesAreLimitedByTheDiskThatHoldsThem) {
  if (fs::space(directory.path()).available >> 20 < 8000) GTEST_SKIP() << "The disk is too full.";
  testing::write_file(directory / "bin/git",
                      "#!/bin/sh\nulimit -f >\"$0.limit\"\nexec /usr/bin/git \"$@\"\n");
  fs::permissions(directory / "bin/git", fs::perms::owner_all);
  // The login lands where no space is free.
  auto& command = options.launchers["node"].command;
  command.insert(command.begin(), {"env", "--chdir=/proc",
                                   "PATH=" + (directory / "bin").string() + ":/usr/bin:/bin"});
  ASSERT_EQ(verdict(open()), "ok");
  EXPECT_GT(std::stoll(read_file(directory / "bin/git.limit")) * 512, 1LL << 30);
}

TEST_F(Pool, ProbeTellsWhetherAHandAnswers) {
  options.launchers["down"] = {.command = {"false"}, .in_pool = true};
  const auto probe = [&](const char* name) {
    return verdict(await<void>(loop, [&](auto done) { machine().probe(name, "", done); }));
  };
  EXPECT_EQ(probe("node"), "ok");
  EXPECT_THAT(probe("down"), StartsWith("offline"));
  EXPECT_THAT(remove("down"), StartsWith("offline"));
  EXPECT_EQ(verdict(open()), "ok");
}

TEST_F(Pool, MountsAndDiskAreTheMachinesOwn) {
  workspace.recipe.mounts = {directory / "clone"};
  EXPECT_THAT(verdict(open()), AllOf(StartsWith("needs_operator"), HasSubstr("need --mount")));
  auto& command = options.launchers["node"].command;
  command.insert(command.end(), {"--mount", directory / "clone"});
  restart();
  EXPECT_EQ(output_of("cat " + workspace.recipe.mounts[0] + "/file"), "one\n");
  options.disk_reserve_mb = 1'000'000'000;
  restart();
  use_ticket(2);
  EXPECT_THAT(verdict(open()),
              AllOf(StartsWith("needs_operator"), HasSubstr("less than the reserve")));
}

TEST_F(Pool, AttachesAProgramWithADoor) {
  std::string ending;
  const auto attached = await<std::shared_ptr<Attachment>>(loop, [&](auto done) {
    machine().attach(
        workspace,
        {.command = "read -r port; head -n1 </dev/tcp/127.0.0.1/$port >&2",
         .port_handlers = {{61200,
                            [](const os::StreamPtr& client) { client->write("hello\n", {}); }}},
         .on_end = [&](const std::string& text) { ending = text; }},
        done);
  });
  ASSERT_EQ(verdict(attached), "ok");
  (*attached)->stream()->write("61200\n", {});
  run_until(loop, [&] { return !ending.empty(); });
  EXPECT_EQ(ending, "exited with code 0: hello");
}

TEST_F(Pool, HandDoesNothingButItsChoresInItsFolder) {
  const auto proxy = proxy::make_proxy(loop, {});
  Context context{loop, *proxy, options};
  const auto remote_host = std::make_shared<RemoteHost>(context, "node", TicketId{1});
  for (const auto& words :
       std::vector<RemoteHost::Words>{{"clear", "../../../clone", "0"},
                                      {"mirror", "copy", "main", "--upload-pack=true"},
                                      {"/bin/true"}}) {
    EXPECT_THAT(verdict(await<std::string>(
                    loop, [&](auto done) { remote_host->chore("try", words, done); })),
                HasSubstr("the daemon sent a bad"));
  }
  EXPECT_TRUE(fs::exists(directory / "clone/file"));
}

}  // namespace
}  // namespace superagent::machine
