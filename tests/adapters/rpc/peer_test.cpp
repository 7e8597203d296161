#include "superagent/adapters/rpc/peer.hpp"

#include <gmock/gmock.h>

#include "superagent/base/json.hpp"
#include "support/network.hpp"
#include "support/property.hpp"

namespace superagent::rpc {
namespace {

using namespace superagent::testing;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A peer, and the other end of its stream.
struct Line {
  explicit Line(PeerOptions options = {}) {
    auto [ours, theirs] = stream_pair(loop);
    other = theirs;
    if (!options.on_end) options.on_end = [this](const Error& error) { end = error.cause; };
    peer = Peer::start(loop, ours, options);
  }

  Result<Json> ask(const std::string& reply, Duration timeout = 0ms) {
    return result_of(await<Json>(loop, [&](auto done) {
      peer->request("sum", {1, 2}, timeout, done);
      other->write(reply, {});
    }));
  }

  std::string await_end() {
    run_until(loop, [&] { return !end.empty(); });
    return end;
  }

  os::Loop loop;
  os::StreamPtr other;
  std::unique_ptr<Peer> peer;
  std::string end;
};

const std::string three = R"({"jsonrpc":"2.0","id":1,"result":3})";

TEST(Peer, PassesOverBannersAndStrayResponses) {
  Line line;
  EXPECT_EQ(line.ask("Listening\n\n[1]\n"
                     R"({"jsonrpc":"2.0","id":"1","result":0})"
                     "\n" +
                     three + "\r\n"),
            Json(3));
  EXPECT_EQ(read_until(line.loop, *line.other, "\n"),
            R"({"id":1,"jsonrpc":"2.0","method":"sum","params":[1,2]})"
            "\n");
}

TEST(Peer, AnErrorQuotesItsCodeAndMessage) {
  Line line;
  EXPECT_EQ(line.ask(dump_json(error_message(1, invalid_params, "Too few")) + "\n").error().cause,
            "It answered with error -32602: Too few");
}

TEST(Peer, ATimeoutFailsOnlyItsRequest) {
  Line line;
  EXPECT_EQ(line.ask("", 1ms).error().kind, ErrorKind::uncertain);
  EXPECT_EQ(line.ask(three + "\n" + dump_json(result_message(2, 4)) + "\n"), Json(4));
}

TEST(Peer, AnswersRequestsAndRefusesThemWithoutAHandler) {
  const std::string ping = R"({"jsonrpc":"2.0","id":"a","method":"ping"})"
                           "\n";
  Line deaf;
  deaf.other->write(ping, {});
  EXPECT_THAT(read_until(deaf.loop, *deaf.other, "\n"), HasSubstr("-32601"));

  Line line{{.on_request = [&](const Json& id, const std::string& method, const Json&) {
    line.peer->send(result_message(id, method));
  }}};
  line.other->write(ping, {});
  EXPECT_EQ(parse_json(read_until(line.loop, *line.other, "\n")), result_message("a", "ping"));
}

TEST(Peer, TheEndComesAfterTheLastAnswerAndFailsTheRest) {
  Line line;
  std::vector<std::string> seen;
  const auto note = [&](const Result<Json>& response) {
    seen.emplace_back(response ? "answered" : name_of(response.error().kind));
  };
  line.peer->request("a", {}, 0ms, note);
  line.peer->request("b", {}, 0ms, note);
  EXPECT_TRUE(line.peer->forget(line.peer->request("c", {}, 0ms, note)));
  line.other->write(three + "\n", {});
  line.other->finish();
  line.await_end();
  line.peer->request("d", {}, 0ms, note);
  run_until(line.loop, [&] { return seen.size() == 3; });
  EXPECT_THAT(seen, ElementsAre("answered", "uncertain", "transient"));
}

TEST(Peer, EndsAtAnEndlessLineOrEndlessText) {
  Line endless{{.max_message_bytes = 100}};
  EXPECT_THAT(endless.ask(std::string(101, 'x')).error().cause, HasSubstr("over 100 bytes"));
  Line chatty;
  std::string text;
  for (int count = 0; count < 2000; ++count) text += "yes\n";
  EXPECT_THAT(chatty.ask(text).error().cause, HasSubstr("such as \"yes\""));
}

TEST(Peer, EndsWhenTheOtherSideStopsReading) {
  Line line{{.max_message_bytes = 1000}};
  for (int count = 0; count < 3; ++count) line.peer->send(std::string(1 << 20, 'x'));
  EXPECT_EQ(line.await_end(), "It has stopped reading.");
}

TEST(Peer, MayBeDestroyedByItsOwnHandler) {
  int calls = 0;
  Line line{{.on_notification = [&](const std::string&, const Json&) {
    line.peer.reset();
    ++calls;
  }}};
  const std::string note = dump_json(notification_message("note", {})) + "\n";
  line.other->write(note + note, {});
  EXPECT_EQ(read_until(line.loop, *line.other), "");
  EXPECT_EQ(calls, 1);
}

PROPERTY(Peer, ReadsMessagesInAnyPieces, (const std::vector<int>& numbers)) {
  std::vector<int> heard;
  Line line{{.on_notification = [&](const std::string&,
                                    const Json& params) { heard.push_back(params.at(0)); },
             .on_end = [&](const Error&) { line.loop.stop(); }}};
  std::string text;
  for (const int number : numbers)
    text += dump_json(notification_message("n", Json::array({number}))) + "\n";
  const auto size = *rc::gen::inRange<std::size_t>(1, 200);
  std::function<void(std::size_t)> feed = [&](std::size_t at) {
    if (at >= text.size()) return line.other->finish();
    line.other->write(text.substr(at, size), [&, at](const Result<>&) { feed(at + size); });
  };
  feed(0);
  line.loop.run();
  RC_ASSERT(heard == numbers);
}

}  // namespace
}  // namespace superagent::rpc
