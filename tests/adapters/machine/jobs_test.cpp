#include <fmt/core.h>

#include "rig.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using testing::run_until;

class Job : public Rig {
 protected:
  // Sleeps under a name that no other process has.
  const std::string marker = "sleeper-" + random_hex(12);
  const std::string sleeper = "bash -c 'exec -a sleep''er-" + marker.substr(8) + " sleep 999'";
};

TEST_F(Job, RunsInTheWorkspaceAndGivesOutputAndExitCode) {
  const auto outcome = run("pwd; cat file; git branch --show-current; echo oops >&2; exit 3");
  EXPECT_EQ(outcome.output, "/workspace\none\nagent/fix\noops\n");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_EQ(outcome.ending, "");
  EXPECT_EQ(outcome.output_bytes, 30);
}

TEST_F(Job, EndsWithItsShellAndItsBackgroundEndsWithTheSandbox) {
  EXPECT_EQ(output_of(sleeper + " & echo done"), "done\n");
  run_until(loop, [&] { return count_processes(marker) == 1; });
  close();
  EXPECT_EQ(count_processes(marker), 0);
}

TEST_F(Job, EndsWithItsShellWhileAChildFloodsThePipe) {
  EXPECT_EQ(run("yes & sleep 0.01").exit_code, 0);
  EXPECT_EQ(output_of("echo next"), "next\n");
}

TEST_F(Job, DoesNotWaitForInputPagerOrEditor) {
  EXPECT_EQ(output_of("cat; read x; git log -p >/dev/null; git commit -q --amend; "
                      "git log --format='%cn <%ce>'; cat /dev/tty 2>/dev/null || echo no terminal"),
            "Agent <agent@example.com>\nno terminal\n");
}

TEST_F(Job, ATestSetsItsOwnAuthorAsItWouldOutside) {
  workspace.author_name = "An \"odd\" \\ name";
  EXPECT_EQ(output_of(R"(commit() { git commit -q --allow-empty -m x; git log -1 --format=%an/%cn; }
                         git init -q /tmp/own; cd /tmp/own; commit
                         git config user.name Local; commit
                         git config --global user.name Global; cd /workspace; commit)"),
            fmt::format("{0}/{0}\nLocal/Local\n{0}/{0}\n", workspace.author_name));
}

TEST_F(Job, OutputIsReadableText) {
  EXPECT_EQ(output_of(R"(printf '\033[31mred\033[0m\r\n10%%\r100%%\na\0b\377\n')"),
            "red\n100%\na␀b\uFFFD\n");
}

TEST_F(Job, TimeoutCannotBeReadAsAPass) {
  ASSERT_EQ(verdict(open()), "ok");
  const auto outcome = finish(start(job("trap 'exit 0' TERM; sleep 999 & wait", 500ms)));
  EXPECT_EQ(outcome.exit_code, std::nullopt);
  EXPECT_EQ(outcome.ending, "timed out after 0.5 s");
}

TEST_F(Job, KilledShellHasNoExitCode) {
  const auto outcome = run("kill -KILL $$");
  EXPECT_EQ(outcome.exit_code, std::nullopt);
  EXPECT_THAT(outcome.ending, StartsWith("killed by signal 9"));
}

TEST_F(Job, StopKillsAllDescendantsAndNoNeighbour) {
  const auto neighbour = start(job("until [ -e go ]; do sleep 0.05; done"));
  const auto spec = job("trap '' TERM; (setsid " + sleeper + " &); " + sleeper);
  const auto pending = start(spec);
  run_until(loop, [&] { return count_processes(marker) == 2; });
  machine().stop(spec.id);
  EXPECT_EQ(finish(pending).ending, "stopped");
  EXPECT_EQ(count_processes(marker), 0);
  output_of("touch go");
  EXPECT_EQ(finish(neighbour).exit_code, 0);
}

TEST_F(Job, StoppedBeforeItBeganNeverRuns) {
  const auto spec = job("touch ran");
  const auto pending = start(spec);
  machine().stop(spec.id);
  machine().stop(JobId{999});
  EXPECT_EQ(finish(pending).ending, "stopped");
  EXPECT_EQ(output_of("ls"), "file\n");
}

TEST_F(Job, ClosingStopsRunningAndWaitingJobs) {
  const auto running = start_and_wait(job("echo started; sleep 999"));
  const auto waiting = start(job("sleep 999"));
  close();
  EXPECT_EQ(finish(running).ending, "stopped");
  EXPECT_EQ(finish(running).output, "started\n");
  EXPECT_EQ(finish(waiting).ending, "stopped");
}

TEST_F(Job, KillingEverythingInsideLeavesAWorkingSandbox) {
  const auto pending = start(job("(setsid " + sleeper +
                                 " &); until [ -e go ]; do sleep 0.05; done; "
                                 "kill -KILL $PPID; sleep 999"));
  run_until(loop, [&] { return count_processes(marker) == 1; });
  run("touch go");
  EXPECT_EQ(finish(pending).exit_code, std::nullopt);
  run_until(loop, [&] { return count_processes(marker) == 0; });
  run("kill -KILL 1; kill -KILL -1");
  EXPECT_EQ(output_of("echo alive"), "alive\n");
}

TEST_F(Job, OverlongCommandIsRefused) {
  const auto pending = start(job("echo " + std::string(200'000, 'x')));
  run_until(loop, [&] { return pending->has_value(); });
  EXPECT_THAT(verdict(**pending), StartsWith("permanent: The command is longer"));
}

TEST_F(Job, ThirtyMegabytesAreKeptWholeAndPaged) {
  auto spec = job("echo first; yes 'é234567é' | head -n 3000000; echo last");
  const auto outcome = finish(start(spec));
  EXPECT_EQ(outcome.output_bytes, 33'000'011);
  EXPECT_LE(outcome.output.size(), spec.inline_bytes);
  EXPECT_THAT(outcome.output,
              AllOf(StartsWith("first\n"), HasSubstr("left out"), EndsWith("last\n")));

  restart();
  const auto page = machine().output(spec.id, 7, 8);
  EXPECT_EQ(page.text, "234567é");
  EXPECT_EQ(page.next_offset, 16);
  EXPECT_EQ(page.total_bytes, outcome.output_bytes);
  machine().discard_output(spec.id);
  EXPECT_EQ(machine().output(spec.id, 0, 100).total_bytes, 0);
}

TEST_F(Job, LongerOutputKeepsItsTrueTailInBoundedSpace) {
  const auto spec = job("yes | head -c 100000000; echo last");
  const auto outcome = finish(start(spec));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.output, EndsWith("y\nlast\n"));
  EXPECT_LE(fs::file_size(options.directory / "output" / spec.id.str()), 64'000'000);
}

TEST_F(Job, EndlessOutputIsKilled) {
  options.job_output_mb = 2;
  const auto outcome = run("yes | head -c 500000000");
  EXPECT_EQ(outcome.exit_code, std::nullopt);
  EXPECT_EQ(outcome.ending, "killed for printing more than 2 MB");
}

// Each process stays under the limit, and `ulimit -v` caps what the test could ever take.
TEST_F(Job, MemoryLimitCountsAllItsProcessesAndSparesNeighbours) {
  options.job_memory_mb = 64;
  const auto neighbour = start(job("until [ -e go ]; do sleep 0.05; done"));
  const auto outcome =
      run("ulimit -v 200000; for i in 1 2 3; do dd if=/dev/zero bs=40M count=1 | sleep 999 & done; "
          "wait");
  EXPECT_EQ(outcome.exit_code, std::nullopt);
  EXPECT_EQ(outcome.ending, "killed for passing the memory limit of 64 MB");
  output_of("touch go");
  EXPECT_EQ(finish(neighbour).exit_code, 0);
}

TEST_F(Job, MemoryIsSeenAfterTheFirstThreadHasExitedAndInFiles) {
  options.job_memory_mb = 64;
  for (const std::string hog :
       {"threading.Thread(target=lambda: (time.sleep(.3), bytes([1]) * 10**8, time.sleep(999)))"
        ".start(); ctypes.CDLL(None).pthread_exit(0)",
        "file = os.memfd_create(str()); [os.write(file, bytes(10**6)) for _ in range(100)]; "
        "time.sleep(999)"}) {
    EXPECT_EQ(run("python3 -c 'import ctypes, os, threading, time; " + hog + "'").ending,
              "killed for passing the memory limit of 64 MB");
  }
}

TEST_F(Job, LargestIsKilledWhenAllTogetherPassTwiceTheLimit) {
  options.job_memory_mb = 64;
  const auto holding = [&](const std::string& size) {
    return job("dd if=/dev/zero count=1 bs=" + size +
               " | { head -c 1; echo started; until [ -e go ]; do sleep 0.05; done; }");
  };
  const auto largest = start_and_wait(holding("52M"));
  const auto others = {start(holding("40M")), start(holding("40M"))};
  EXPECT_THAT(finish(largest).ending, EndsWith("the sandbox passed its memory limit of 128 MB"));
  output_of("touch go");
  for (const auto& other : others) EXPECT_EQ(finish(other).exit_code, 0);
}

TEST_F(Job, MemorySharedByForkingCountsOnce) {
  options.job_memory_mb = 64;
  EXPECT_EQ(run("perl -e '$x = \"a\"; $x x= 20e6; for (1..5) { fork or last } sleep 1'").exit_code,
            0);
}

TEST_F(Job, ProcessLimitStopsOnlyThatJob) {
  options.job_processes = 10;
  const auto neighbour = start(job("until [ -e go ]; do sleep 0.05; done"));
  const auto outcome = run("for i in $(seq 30); do setsid " + sleeper + " & done; sleep 999");
  EXPECT_EQ(outcome.ending, "killed for passing the limit of 10 processes");
  EXPECT_EQ(count_processes(marker), 0);
  EXPECT_EQ(output_of("touch go; ulimit -u; ulimit -v"), "552\nunlimited\n");
  EXPECT_EQ(finish(neighbour).exit_code, 0);
}

TEST_F(Job, LowDiskBuildsNoWorkspace) {
  options.disk_reserve_mb = std::int64_t{1} << 40;
  const auto pending = start(job("true"));
  run_until(loop, [&] { return pending->has_value(); });
  EXPECT_THAT(verdict(**pending),
              AllOf(StartsWith("needs_operator"), HasSubstr("disk_reserve_mb")));
  EXPECT_THAT(verdict(open()), StartsWith("needs_operator"));
}

// The reserve is all but 512 MB of the free space.
class ShortDisk : public Job {
 protected:
  void SetUp() override {
    const std::int64_t free_mb = fs::space(state).available >> 20;
    if (free_mb < 8000) GTEST_SKIP() << "The disk has too little room to try this safely.";
    options.disk_reserve_mb = free_mb - 512;
  }
};

TEST_F(ShortDisk, NoFileOutgrowsTheRoomLeft) {
  EXPECT_THAT(run("fallocate -l 2G big").ending, HasSubstr("larger than the free disk space"));
  EXPECT_EQ(output_of("stat -c %b big"), "0\n");
}

TEST_F(ShortDisk, BelowTheReserveOnlyTheWriterIsKilledAndCanCleanUp) {
  const auto spec = job("echo started; sleep 999");
  const auto neighbour = start_and_wait(spec);
  use_ticket(2);
  output_of("ulimit -f unlimited; fallocate -l 1G big");
  const auto outcome = run("for i in $(seq 100); do head -c 4M /dev/zero >big$i; sleep 0.05; done");
  EXPECT_THAT(outcome.ending, StartsWith("killed because free disk space fell below the reserve"));
  output_of("rm big*");
  machine().stop(spec.id);
  EXPECT_EQ(finish(neighbour).ending, "stopped");
}

}  // namespace
}  // namespace superagent::machine
