#include <csignal>

#include "support/network.hpp"

namespace superagent::os {
namespace {

using namespace superagent::testing;

TEST(Timer, RunsOnlyItsLatestTaskAndMayBeDestroyedByIt) {
  Loop loop;
  std::string ran;
  auto timer = std::make_unique<Timer>(loop);
  timer->start(0ms, [&] { ran += "replaced"; });
  timer->start(1ms, [&] {
    timer.reset();
    ran += "latest";
  });
  run_until(loop, [&] { return !timer; });
  EXPECT_EQ(ran, "latest");
}

TEST(Timer, CancelledWhenAlreadyDueDoesNotRun) {
  Loop loop;
  Timer first{loop};
  Timer second{loop};
  Timer distant{loop};
  int runs = 0;
  distant.start(Duration::max(), [&] { ++runs; });
  first.start(0ms, [&] { ++runs, second.cancel(); });
  second.start(0ms, [&] { ++runs, first.cancel(); });
  run_for(loop, 20ms);
  EXPECT_EQ(runs, 1);
}

TEST(Loop, ReleasesWhatPendingCallsHold) {
  std::weak_ptr<Timer> watched_timer;
  std::weak_ptr<Stream> watched_stream;
  {
    Loop loop;
    const auto timer = std::make_shared<Timer>(loop);
    timer->start(1h, [timer] {});
    const auto ends = stream_pair(loop);
    ends.first->write(std::string(8 << 20, 'x'), [ends](auto) {});
    ends.first->read([ends](auto) {});
    watched_timer = timer;
    watched_stream = ends.first;
  }
  EXPECT_TRUE(watched_timer.expired());
  EXPECT_TRUE(watched_stream.expired());
}

TEST(Loop, HandlesASignalEveryTime) {
  Loop loop;
  int seen = 0;
  loop.on_signal(SIGUSR1, [&] { ++seen; });
  for (const int expected : {1, 2}) {
    std::raise(SIGUSR1);
    EXPECT_TRUE(run_until(loop, [&] { return seen == expected; }));
  }
}

TEST(Stream, AWriteWaitsForTheReaderAndFinishWaitsForIt) {
  Loop loop;
  const auto [near, far] = stream_pair(loop);
  const std::string large(4 << 20, 'x');
  bool written = false;
  near->write(large, [&](Result<> result) { written = result.has_value(); });
  near->write("end", {});
  near->finish();
  run_for(loop, 20ms);
  EXPECT_FALSE(written);
  EXPECT_TRUE(read_until(loop, *far) == large + "end");
  EXPECT_TRUE(written);
}

TEST(Stream, ClosingFailsPendingAndLaterCalls) {
  Loop loop;
  const auto [near, far] = stream_pair(loop);
  int failures = 0;
  const auto count = [&](auto result) { failures += !result; };
  near->read(count);
  near->write(std::string(4 << 20, 'x'), count);
  near->close();
  near->write("late", count);
  EXPECT_EQ(failures, 0);
  EXPECT_TRUE(run_until(loop, [&] { return failures == 3; }));
}

TEST(Splice, CarriesAnAnswerAfterOneSideHasFinished) {
  Loop loop;
  const auto [client, left] = stream_pair(loop);
  const auto [right, server] = stream_pair(loop);
  bool ended = false;
  splice(left, right, [&](Result<> result) { ended = result.has_value(); });
  client->write("question", {});
  client->finish();
  EXPECT_EQ(read_until(loop, *server), "question");
  server->write("answer", {});
  server->finish();
  EXPECT_EQ(read_until(loop, *client), "answer");
  EXPECT_TRUE(ended);
}

TEST(Tcp, ConnectsUntilTheListenerIsGone) {
  Loop loop;
  std::optional<ManualServer> server{loop};
  const int port = server->port();
  const auto dial = [&](auto done) { connect(loop, "127.0.0.1", port, patience, done); };
  EXPECT_TRUE(await<StreamPtr>(loop, dial));
  server.reset();
  EXPECT_TRUE(await<StreamPtr>(loop, dial).error().cause.contains("refused"));
}

TEST(Tcp, KnowsLoopbackHosts) {
  for (const char* host : {"LocalHost", "127.9.0.1", "::1", "[::1]"}) {
    EXPECT_TRUE(is_loopback(host)) << host;
  }
  for (const char* host : {"", "127.0.0.1.example", "10.0.0.1", "::"}) {
    EXPECT_FALSE(is_loopback(host)) << host;
  }
}

TEST(Listener, RefusesBadAddresses) {
  Loop loop;
  for (const char* address : {"", "8080", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "unix:"}) {
    EXPECT_FALSE(Listener::open(loop, address, {})) << address;
  }
}

TEST(Listener, KeepsItsSocketFilePrivateAndLeavesOtherFilesAlone) {
  Loop loop;
  const TemporaryDirectory directory;
  const auto open = [&](const char* name) {
    return Listener::open(loop, "unix:" + (directory / name).string(), [](auto) {});
  };
  {
    const auto first = open("socket");
    EXPECT_EQ(status(directory / "socket").permissions(), std::filesystem::perms{0600});
    EXPECT_FALSE(open("socket"));
    create_hard_link(directory / "socket", directory / "stale");
  }
  EXPECT_FALSE(exists(directory / "socket"));
  EXPECT_TRUE(open("stale"));
  write_file(directory / "notes", "kept");
  EXPECT_FALSE(open("notes"));
  EXPECT_EQ(read_file(directory / "notes"), "kept");
}

}  // namespace
}  // namespace superagent::os
