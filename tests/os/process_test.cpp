#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "support/network.hpp"

namespace superagent::os {
namespace {

using namespace superagent::testing;

class Process : public ::testing::Test {
 protected:
  void TearDown() override {
    loop.reset();
    EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1) << "A child was left behind.";
  }

  Result<Exit> run_command(const Command& command, RunOptions options = {}) {
    return await<Exit>(*loop, [&](auto done) { run(*loop, command, options, done); });
  }

  Exit shell(const std::string& script, RunOptions options = {}) {
    return run_command({{"sh", "-c", script}}, std::move(options)).value();
  }

  void expect_to_end(std::string_view id) {
    const std::string file = "/proc/" + std::string{trim(id)} + "/stat";
    run_until(*loop, [&] {
      const std::string state = read_file(file);
      return state.empty() || state.contains(") Z ");
    });
  }

  std::optional<Loop> loop{std::in_place};
};

TEST_F(Process, ReportsOutputErrorsAndCode) {
  const std::string input(1 << 20, 'x');
  const Exit exit = shell("cat; echo bad >/dev/stderr; exit 3", {.input = input});
  EXPECT_TRUE(exit.output == input);
  EXPECT_EQ(exit.errors, "bad\n");
  EXPECT_EQ(exit.code, 3);
  EXPECT_TRUE(shell("true", {.input = input}).ok());
}

TEST_F(Process, GetsItsEnvironmentAndDirectory) {
  EXPECT_EQ(run_command({{"env"}, {{"A", "b"}}, true})->output, "A=b\n");
  EXPECT_EQ(run_command({{"printenv", "HOME"}, {{"HOME", "/x"}}})->output, "/x\n");
  EXPECT_EQ(run_command({.arguments = {"pwd"}, .directory = "/usr"})->output, "/usr\n");
}

TEST_F(Process, InheritsNoDescriptorsOrSignalSettings) {
  const int leaked = ::open("/dev/null", O_RDONLY);
  EXPECT_EQ(shell("ls /proc/$$/fd; true").output, "0\n1\n2\n");
  ::close(leaked);
  EXPECT_EQ(shell("kill -PIPE $$; echo survived").code, std::nullopt);
  EXPECT_EQ(run_command({{"grep", "SigBlk", "/proc/self/status"}})->output,
            "SigBlk:\t0000000000000000\n");
}

TEST_F(Process, SaysWhyItCannotStart) {
  EXPECT_EQ(run_command({{"no-such-program"}}).error().kind, ErrorKind::needs_operator);
  EXPECT_TRUE(run_command({{"/dev/null"}}).error().cause.contains("denied"));
  EXPECT_TRUE(run_command({.arguments = {"true"}, .directory = "/absent"})
                  .error()
                  .cause.contains("/absent"));
  EXPECT_FALSE(run_command({}));
}

TEST_F(Process, EndsThoughAGrandchildHoldsThePipes) {
  const Exit exit = shell("sleep 600 & echo $!");
  ASSERT_TRUE(exit.ok());
  EXPECT_EQ(::kill(std::stoi(exit.output), SIGKILL), 0);
}

TEST_F(Process, IsKilledAtItsLimits) {
  const Exit slow = shell("sleep 600", {.timeout = 50ms});
  EXPECT_TRUE(slow.timed_out && !slow.ok());
  const Exit loud = shell("sleep 600 & echo $! >&2; yes", {.max_output = 1000});
  EXPECT_TRUE(loud.truncated && !loud.ok());
  EXPECT_EQ(loud.output.size(), 1000U);
  expect_to_end(loud.errors);
}

TEST_F(Process, KeepsTheEndOfLongErrors) {
  const Exit exit = shell("seq 100000 >&2");
  EXPECT_EQ(exit.errors.size(), 65536U);
  EXPECT_TRUE(exit.errors.ends_with("\n100000\n"));
}

TEST_F(Process, EndsWithTheLoop) {
  const TemporaryDirectory directory;
  run(*loop,
      {.arguments = {"sh", "-c", "sleep 600 & echo $! >id; wait"}, .directory = directory.path()},
      {}, [](auto) { ADD_FAILURE(); });
  run_until(*loop, [&] { return read_file(directory / "id").ends_with('\n'); });
  loop.emplace();
  expect_to_end(read_file(directory / "id"));
}

TEST_F(Process, AChildConversesAndMayBeDestroyedWhenItEnds) {
  std::unique_ptr<Child> child;
  child = Child::start(*loop, {{"cat"}}, [&](Exit exit) {
            child.reset();
            EXPECT_TRUE(exit.ok());
          }).value();
  child->stdio()->write("hello\n", {});
  EXPECT_EQ(read_until(*loop, *child->stdio(), "\n"), "hello\n");
  child->stdio()->finish();
  run_until(*loop, [&] { return !child; });
}

TEST_F(Process, DestroyingAChildKillsItsGroupSilently) {
  auto child = Child::start(*loop, {{"sh", "-c", "sleep 600 & echo $!; wait"}}, [](Exit) {
                 ADD_FAILURE();
               }).value();
  const std::string grandchild = read_until(*loop, *child->stdio(), "\n");
  child.reset();
  expect_to_end(grandchild);
}

}  // namespace
}  // namespace superagent::os
