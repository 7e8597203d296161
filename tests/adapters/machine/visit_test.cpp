// Someone's own computer. The real hand is started directly here; tests/e2e goes through sshd.
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "rig.hpp"
#include "sandbox.hpp"
#include "superagent/os/tcp.hpp"
#include "support/environment.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using testing::await;
using testing::read_file;
using testing::run_until;
using testing::write_file;

void greet(const os::StreamPtr& client) {
  client->write("hello\n", {});
  client->finish();
}

class Visit : public Rig {
 protected:
  Visit() {
    write_file(directory / "private/diary", "dear diary");
    host(
        "mkdir -p ../shared/team && git clone -q . ../shared/team/project && echo draft "
        ">../shared/notes");
    // Started by root, the hand becomes the folder's owner.
    if (::geteuid() == 0) host("chown -R 4321:4321 ../shared");
    workspace = {.ticket = TicketId{1}, .machine = "laptop"};
    share({});
  }

  void launch(std::vector<std::string> command) {
    options.launchers["laptop"].command = std::move(command);
    restart();
  }

  void share(std::vector<std::string> terms) {
    terms.insert(terms.begin(), {options.hand, "--root", shared, "--disk-reserve-mb", "1"});
    launch(terms);
  }

  // Through a pair of `cat`s, which a test can freeze like a link that has gone half-open.
  void share_through_link() {
    launch(
        {"sh", "-c",
         R"(exec 3<&0; sh -c 'echo $$ >>"$0"; exec cat' "$0" <&3 | setsid "$@" | sh -c 'echo $$ >>"$0"; exec cat' "$0")",
         directory / "link", options.hand, "--root", shared});
  }

  void freeze_link() {
    for (const auto& id : split(read_file(directory / "link"), '\n'))
      ::kill(std::stoi(id), SIGSTOP);
    fs::remove(directory / "link");
  }

  const fs::path shared = directory / "shared";
  const std::string marker = "700." + std::to_string(::getpid());
};

TEST_F(Visit, WorksOnTheSharedFolderAndSeesNothingElse) {
  EXPECT_EQ(output_of("cat notes; echo new >team/project/file; git -C team/project status -s"),
            "draft\n M file\n");
  const auto edited = await<FileReply>(loop, [&](auto done) {
    machine().file(workspace, EditFile{"notes", {{"draft", "final"}}}, done);
  });
  EXPECT_EQ(verdict(edited), "ok");
  EXPECT_EQ(read_file(shared / "notes"), "final\n");
  EXPECT_EQ(host("stat -c %u ../shared/notes"), host("stat -c %u ../shared/team"));
  EXPECT_NE(run("cat " + (directory / "private/diary").string()).exit_code, 0);

  EXPECT_EQ(verdict(discard()), "ok");
  EXPECT_EQ(read_file(shared / "notes"), "final\n");
}

TEST_F(Visit, CannotChangeWhatTheOwnersGitRuns) {
  for (const char* change :
       {"echo >team/project/.git/hooks/pre-commit", "git -C team/project config core.pager x",
        "mv team/project/.git team/project/old", "mv team/project team/old", "mv team old"}) {
    EXPECT_NE(run(change).exit_code, 0) << change;
  }
  output_of("chmod 300 team");
  close();
  EXPECT_THAT(verdict(open()),
              AllOf(StartsWith("needs_operator"), HasSubstr("team cannot be read")));
  share({"--writable-git"});
  output_of("chmod 755 team; git -C team/project config core.pager x");
}

TEST_F(Visit, CannotChangeABareRepositoryOrWhatAGitFileLeadsTo) {
  host(
      "git clone -q --bare . ../shared/team/store && git -C ../shared/team/store worktree add -q "
      "../tree && git init -q --separate-git-dir ../shared/apart ../shared/other");
  if (::geteuid() == 0) host("chown -R 4321:4321 ../shared");
  for (const char* change :
       {"echo >>team/store/config", "echo >team/store/worktrees/tree/commondir",
        "echo >>apart/config", "echo >team/tree/.git", "mv team/store team/old"}) {
    EXPECT_NE(run(change).exit_code, 0) << change;
  }
  output_of("echo new >team/tree/file");
  launch({options.hand, "--root", shared / "team/store"});
  EXPECT_THAT(verdict(open()), HasSubstr("the folder itself is one"));
}

TEST_F(Visit, CannotReachTheOwnersKeyring) {
  if (::geteuid() != 0) GTEST_SKIP() << "A throwaway user's keyring needs root.";
  const auto python = [](const std::string& code) {
    return fmt::format(
        "/usr/bin/python3 -c 'import ctypes; call = ctypes.CDLL(None).syscall; add_key = {}; "
        "keyctl = {}; {}'",
        SYS_add_key, SYS_keyctl, code);
  };
  const std::string as_owner = "setpriv --reuid 4321 --regid 4321 --clear-groups ";
  // -4 is the user's keyring and -3 the session's. keyctl's 0 finds, 8 links, 11 reads, 9 unlinks.
  const auto ids =
      split(host(as_owner + python(R"(print(call(add_key, b"user", b"planted", b"hush", 4, -4), )"
                                   "call(keyctl, 0, -4, 1))")),
            ' ');
  if (ids.at(0) == "-1") GTEST_SKIP() << "This kernel gives no keyrings.";
  EXPECT_EQ(
      output_of("grep planted /proc/keys; " +
                python(fmt::format("text = ctypes.create_string_buffer(9); call(keyctl, 8, "
                                   "{}, -3); call(keyctl, 11, {}, text, 8); print(text.value)",
                                   ids.at(1), ids[0]))),
      "b''\n");
  host(as_owner + python("call(keyctl, 9, " + ids[0] + ", -4)"));
}

TEST_F(Visit, CannotSlipPastTheOwnersLimits) {
  for (const char* transport :
       {"ulimit -f unlimited", "fallocate -l 1M big", "ipcmk -M 1M", "ipcmk -Q", "ipcmk -S 1"}) {
    EXPECT_EQ(run(transport).exit_code, 1) << transport;
  }
  share({"--disk-reserve-mb", "1000000000"});
  EXPECT_THAT(run("echo more >>notes").ending, HasSubstr("above the reserve"));
  EXPECT_EQ(output_of("cat notes; rm notes"), "draft\n");
  share({"--disk-reserve-mb", "1000000000", "--read-only"});
  output_of("echo scratch >/tmp/file");
}

TEST_F(Visit, HandThatGrantsCreditWithoutReadingIsDropped) {
  constexpr std::size_t windows = 500;
  std::string frames;
  wire::append_frame(frames, {wire::Kind::hello, 0, wire::version});
  wire::append_frame(frames, {wire::Kind::ready, 0, {}});
  Sandbox sandbox{loop, {}};
  for (std::size_t count = 0; count < windows; ++count) {
    wire::append_frame(frames,
                       {wire::Kind::credit, wire::attached_stream(3), wire::encode(wire::window)});
  }
  write_file(directory / "frames", frames);
  launch({"sh", "-c", R"(cat "$0"; exec sleep 600)", directory / "frames"});
  sandbox.start(remote_transport(loop, options, "laptop"), {}, [](const Result<>&) {});
  const auto ending = await<Ending>(loop, [&](auto done) {
    sandbox.attach({.run = {{"cat"}}}, done)
        .second->write(std::string((windows + 1) * wire::window, 'x'), {});
  });
  EXPECT_THAT(verdict(ending), HasSubstr("stopped reading"));
}

TEST_F(Visit, HandHoldsBackAHundredUploadsWhileTheDaemonIsBusy) {
  std::vector<std::shared_ptr<Connection>> uploads;
  Sandbox sandbox{loop, [&](std::size_t, auto upload) { uploads.push_back(std::move(upload)); }};
  const wire::Setup setup{.directory = directory / "busy",
                          .listeners = {{"127.0.0.1", 61080}},
                          .limits = {4096, 1024, 1}};
  ASSERT_EQ(
      verdict(await<void>(
          loop, [&](auto done) { sandbox.start(local_transport(loop, options), setup, done); })),
      "ok");
  const auto ending = await<Ending>(loop, [&](auto done) {
    sandbox.run({.run = {{"/bin/bash", "-c",
                          "for i in {1..100}; do /usr/bin/head -c 256K /dev/zero "
                          ">/dev/tcp/127.0.0.1/61080 & done; wait; >sent"}},
                 .on_output = [](std::string_view) {}},
                done);
    for (int tries = 0; tries < 100 && !fs::exists(directory / "busy/tree/sent"); ++tries)
      ::usleep(50'000);
  });
  ASSERT_EQ(verdict(ending), "ok");
  run_until(loop, [&] { return uploads.size() == 100; });
  EXPECT_TRUE(sandbox.is_up());
}

TEST_F(Visit, GetsWhatTheOwnersOptionsGive) {
  share({"--read-only", "--mount", directory / "private", "--processes", "8"});
  EXPECT_THAT(run("touch new").output, HasSubstr("Read-only"));
  EXPECT_EQ(output_of("touch ~/a /tmp/b; cat " + (directory / "private/diary").string()),
            "dear diary");
  EXPECT_THAT(run("for i in $(seq 20); do sleep 600 & done; wait").ending,
              HasSubstr("8 processes"));
}

TEST_F(Visit, ReachesOnlyTheServersThatTheOwnerLists) {
  const auto listed = os::Listener::open(loop, "127.0.0.1:0", greet).value();
  const auto other = os::Listener::open(loop, "127.0.0.1:0", greet).value();
  const auto ask = [&](const auto& server) {
    return run("cat </dev/tcp/localhost/" + std::to_string(server->port())).output;
  };
  EXPECT_THAT(ask(listed), HasSubstr("refused"));
  share({"--network", "localhost:" + std::to_string(listed->port())});
  EXPECT_EQ(ask(listed), "hello\n");
  EXPECT_THAT(ask(other), HasSubstr("refused"));
  close();
  run_until(loop, [&] { return count_processes(shared) == 0; });
}

TEST_F(Visit, ListedNameIsLookedUpOnTheOwnersComputer) {
  if (::geteuid() != 0) GTEST_SKIP() << "Giving the hand a hosts file of its own needs root.";
  const auto server = os::Listener::open(loop, "127.0.0.1:0", greet).value();
  const auto port = std::to_string(server->port());
  write_file(directory / "hosts", "127.0.0.1 db.test\n");
  launch({"unshare", "--mount", "sh", "-c", R"(mount --bind "$0" /etc/hosts && exec "$@")",
          directory / "hosts", options.hand, "--root", shared, "--network", "db.test:" + port});
  EXPECT_EQ(output_of("cat </dev/tcp/db.test/" + port), "hello\n");
}

TEST_F(Visit, TakesNoSetupFromTheDaemon) {
  share({"--processes", "8"});
  const auto transport = remote_transport(loop, options, "laptop");
  wire::Setup greedy{.directory = directory / "planted",
                     .mounts = {{directory / "private", "/private"}},
                     .listeners = {{"127.0.0.1", 61080}},
                     .limits = {1'000'000, 1'000'000, 0}};
  for (const auto role : {wire::one_sandbox, wire::pool_machine}) {
    greedy.role = role;
    Sandbox refused{loop, {}};
    EXPECT_THAT(
        verdict(await<void>(loop, [&](auto done) { refused.start(transport, greedy, done); })),
        HasSubstr("needs --workspaces"));
  }
  greedy.role = wire::shared_folder;
  Sandbox sandbox{loop, {}};
  ASSERT_EQ(verdict(await<void>(loop, [&](auto done) { sandbox.start(transport, greedy, done); })),
            "ok");
  const auto outcome_of = [&](const std::string& command) {
    const auto ending = await<Ending>(loop, [&](auto done) {
      sandbox.run({.run = {{"/bin/bash", "-c", command}}, .on_output = [](std::string_view) {}},
                  done);
    });
    return ending ? ending->describe() : ending.error().cause;
  };
  EXPECT_EQ(outcome_of("[ ! -e /private ] && ! true </dev/tcp/127.0.0.1/61080"),
            "exited with code 0");
  EXPECT_THAT(outcome_of("for i in {1..20}; do sleep 600 & done; wait"), HasSubstr("8 processes"));
  EXPECT_FALSE(fs::exists(directory / "planted"));
  sandbox.listen({"127.0.0.1", 61080});
  EXPECT_THAT(outcome_of("true"), HasSubstr("may not open ports"));
}

TEST_F(Visit, WithoutTheSandboxJobsAreTheOwnersAndStillEndWithTheLink) {
  share({"--no-sandbox"});
  EXPECT_EQ(output_of("pwd; cat ../private/diary"),
            fs::canonical(shared).string() + "\ndear diary");
  const auto read = await<FileReply>(
      loop, [&](auto done) { machine().file(workspace, ReadFile{"notes"}, done); });
  EXPECT_EQ(read.value_or(FileReply{}).text, "1\tdraft\n");
  EXPECT_THAT(finish(start(job("sleep 600", 100ms))).ending, HasSubstr("timed out"));
  output_of("setsid sleep " + marker + " &");
  run_until(loop, [&] { return count_processes(marker) == 1; });
  close();
  EXPECT_EQ(count_processes(marker), 0);
}

TEST_F(Visit, LaunchGetsNoSecretOfTheDaemons) {
  const testing::ScopedVariable secret{"MODEL_API_KEY", "sk-secret"};
  const testing::ScopedVariable agent{"SSH_AUTH_SOCK", directory / "agent"};
  launch({"sh", "-c", R"(env >"$0"; exit 255)", directory / "environment"});
  EXPECT_THAT(verdict(open()), StartsWith("offline"));
  EXPECT_THAT(read_file(directory / "environment"),
              AllOf(HasSubstr("SSH_AUTH_SOCK="), Not(HasSubstr("sk-secret"))));
}

TEST_F(Visit, TellsAnOfflineMachineFromOneThatNeedsMending) {
  const std::tuple<std::string, const char*, const char*> failures[] = {
      {"echo 'ssh: connect to host laptop port 22: No route to host' >&2; exit 255", "offline",
       "No route"},
      {"echo 'mona@laptop: Permission denied (publickey).' >&2; exit 255", "needs_operator",
       "known_hosts"},
      {"no-such-program", "needs_operator", "Install superagent-hand"},
      {"echo; exec cat >/dev/null", "needs_operator", "start-up file"},
      {"echo Welcome; exec cat >/dev/null", "needs_operator", "\"Welcome\""},
      {options.hand.string(), "needs_operator", "give --root"},
      {options.hand.string() + " --root /", "needs_operator", "~/.ssh"}};
  for (const auto& [script, kind, words] : failures) {
    launch({"sh", "-c", script});
    EXPECT_THAT(verdict(open()), AllOf(StartsWith(kind), HasSubstr(words))) << script;
  }
  options.launchers["laptop"].start_timeout = 100ms;
  launch({"sleep", "600"});
  EXPECT_THAT(verdict(open()), AllOf(StartsWith("offline"), HasSubstr("no hand answered")));
}

TEST_F(Visit, HungMachineHoldsUpNobodyAndClosesAtOnce) {
  options.launchers["hung"] = {.command = {"sleep", marker}, .start_timeout = 1h};
  workspace.machine = "hung";
  const auto waiting = start(job("true"));
  workspace.machine = "laptop";
  EXPECT_EQ(output_of("cat notes"), "draft\n");
  close();
  EXPECT_EQ(finish(waiting).ending, "stopped");
  EXPECT_EQ(count_processes(marker), 0);
}

TEST_F(Visit, SilentLinkMakesAJobUncertainAndAnIdleMachineOffline) {
  options.launchers["laptop"].silence_timeout = 4s;
  share_through_link();
  const auto pending = start_and_wait(job("echo started; sleep " + marker));
  freeze_link();
  // The daemon's loop stands still meanwhile, so it is the hand that ends the job.
  for (int tries = 0; tries < 1000 && count_processes(marker) > 0; ++tries) ::usleep(100'000);
  EXPECT_EQ(count_processes(marker), 0);
  run_until(loop, [&] { return pending->has_value(); });
  EXPECT_THAT(verdict(**pending), AllOf(StartsWith("uncertain"), HasSubstr("silent")));

  EXPECT_EQ(output_of("sleep 5; echo quiet"), "quiet\n");
  freeze_link();
  EXPECT_THAT(verdict(open()), StartsWith("offline"));
}

}  // namespace
}  // namespace superagent::machine
