#include <gmock/gmock.h>

#include "superagent/os/http_client.hpp"
#include "superagent/os/http_message.hpp"
#include "superagent/os/http_server.hpp"
#include "support/network.hpp"
#include "support/property.hpp"

namespace superagent::os {
namespace {

using namespace superagent::testing;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Http : public ::testing::Test {
 protected:
  std::unique_ptr<HttpServer> listen(const std::string& address) {
    return HttpServer::listen(loop, address, 2 << 20,
                              [this](ServerRequest request, auto respond) {
                                seen = request;
                                if (request.target == "/hold") return held.push_back(respond);
                                respond({201, {{"X-Note", "a\r\nInjected: b"}}, request.body});
                              })
        .value();
  }

  Result<HttpResponse> fetch(HttpRequest request) {
    return await<HttpResponse>(loop, [&](auto done) { client->send(request, done); });
  }

  // All that the server says to `bytes`.
  std::string say(std::string bytes) {
    const auto stream = await<StreamPtr>(loop, [&](auto done) {
                          connect(loop, "127.0.0.1", server->port(), patience, done);
                        }).value();
    stream->write(std::move(bytes), {});
    stream->finish();
    return read_until(loop, *stream);
  }

  Loop loop;
  ServerRequest seen;
  std::vector<HttpServer::Respond> held;
  std::unique_ptr<HttpServer> server = listen("127.0.0.1:0");
  std::string url = "http://127.0.0.1:" + std::to_string(server->port());
  std::optional<HttpClient> client{loop};
};

TEST_F(Http, CarriesRequestsAndResponses) {
  for (const std::string& body : {std::string(1'500'000, 'x'), std::string{}}) {
    const auto response = fetch({"PATCH", url + "/a?b=c", {{"X-Key", "v"}}, body}).value();
    EXPECT_EQ(response.status, 201);
    EXPECT_TRUE(response.body == body);
    EXPECT_EQ(response.header("x-note"), "a  Injected: b");
    EXPECT_EQ(seen.method + seen.target + seen.headers["x-key"], "PATCH/a?b=cv");
    EXPECT_FALSE(seen.headers.contains("expect"));
  }
  EXPECT_EQ(fetch({"HEAD", url})->status, 201);
}

TEST_F(Http, WorksOverAUnixSocket) {
  const TemporaryDirectory directory;
  const auto local = listen("unix:" + (directory / "s").string());
  EXPECT_EQ(fetch({.url = "http://daemon/", .unix_socket = directory / "s"})->status, 201);
}

TEST_F(Http, OnlyLoopbackBypassesTheOperatorsProxy) {
  const ScopedVariable proxy{"http_proxy", url};
  const ScopedVariable none{"no_proxy", "other.invalid"};
  ASSERT_TRUE(fetch({.url = "http://service.invalid/x"}));
  EXPECT_EQ(seen.target, "http://service.invalid/x");
  ASSERT_TRUE(fetch({.url = url + "/x"}));
  EXPECT_EQ(seen.target, "/x");
}

TEST_F(Http, ErrorsSayWhetherTheRequestWasSent) {
  EXPECT_EQ(fetch({"GET", url, {{"X", "a\r\nY: b"}}}).error().kind, ErrorKind::permanent);
  EXPECT_THAT(fetch({.method = "PUT", .url = url, .body = "12345", .max_body = 4}).error().cause,
              HasSubstr("larger than 4 bytes"));
  EXPECT_FALSE(fetch({.url = url + "/hold", .timeout = 50ms}));
  EXPECT_FALSE(fetch({.url = "file:///dev/null"}));
  server.reset();
  client.emplace(loop);
  EXPECT_EQ(fetch({.url = url}).error().kind, ErrorKind::transient);
}

TEST_F(Http, APostIsNotRepeatedWhenAReusedConnectionDies) {
  for (const char* body : {"", "body"}) {
    ManualServer manual{loop};
    const HttpRequest request{"POST", "http://" + manual.address(), {}, body};
    std::vector<Result<HttpResponse>> results;
    const auto keep = [&](auto result) { results.push_back(result); };
    client->send(request, keep);
    const auto peer = manual.accept();
    read_until(loop, *peer, "\r\n\r\n" + request.body);
    peer->write("HTTP/1.1 204 No Content\r\n\r\n", {});
    run_until(loop, [&] { return results.size() == 1; });
    client->send(request, keep);
    read_until(loop, *peer, "\r\n\r\n" + request.body);
    peer->close();
    run_until(loop, [&] { return results.size() == 2; });
    EXPECT_EQ(results.at(1).error().kind, ErrorKind::uncertain);
    run_for(loop, 20ms);
    if (manual.connections() > 1) {
      EXPECT_EQ(read_until(loop, *manual.accept()), "");
    }
  }
}

TEST_F(Http, AStreamMayBeCancelledOrItsClientDestroyedFromItsCallback) {
  ManualServer manual{loop};
  for (const bool destroy : {false, true}) {
    std::string received;
    HttpClient::Cancel cancel;
    const auto on_data = [&](const HttpResponse& head, std::string_view piece) {
      destroy ? client.reset() : cancel();
      received = std::to_string(head.status).append(piece);
    };
    cancel = client->send({.url = "http://" + manual.address(), .on_data = on_data},
                          [](auto) { ADD_FAILURE(); });
    const auto peer = manual.accept();
    read_until(loop, *peer, "\r\n\r\n");
    peer->write("HTTP/1.1 429 Slow\r\n\r\nfirst", {});
    read_until(loop, *peer);
    EXPECT_EQ(received, "429first");
    cancel();
  }
}

TEST_F(Http, HundredsOfRequestsWaitAtOnce) {
  int answered = 0;
  for (int i = 0; i < 300; ++i) {
    client->send({.url = url + "/hold", .timeout = 0ms},
                 [&](auto result) { answered += !!result; });
  }
  run_until(loop, [&] { return held.size() == 300; });
  for (const auto& respond : held) respond({});
  EXPECT_TRUE(run_until(loop, [&] { return answered == 300; }));
}

TEST_F(Http, CertificatesAreVerifiedAgainstTheOperatorsAuthorities) {
  const TlsServer tls{loop};
  EXPECT_THAT(fetch({.url = "https://localhost:" + tls.port}).error().remedy,
              HasSubstr("SSL_CERT_FILE"));
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    const ScopedVariable trusted{variable, tls.certificate()};
    client.emplace(loop);
    EXPECT_THAT(fetch({.url = "https://localhost:" + tls.port}).value().body,
                HasSubstr("s_server"));
    EXPECT_FALSE(fetch({.url = "https://127.0.0.1:" + tls.port}));
  }
}

TEST_F(Http, TheServerTurnsAwayBadRequests) {
  EXPECT_THAT(say("nonsense\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(say("POST / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n"),
              StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(say("GET / HTTP/1.1\r\nX: " + std::string(70'000, 'x')), StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(say("POST / HTTP/1.1\r\nContent-Length: 9000000\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(say("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n300000\r\n" +
                  std::string(3 << 20, 'x')),
              StartsWith("HTTP/1.1 413"));
  EXPECT_EQ(seen.method, "");
}

TEST_F(Http, TheServerAnswersPipelinedRequestsInOrder) {
  const std::string post = "POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\n";
  const std::string answers = say(post + "one" + post + "two");
  EXPECT_THAT(answers, HasSubstr("oneHTTP/1.1 201"));
  EXPECT_THAT(answers, EndsWith("two"));
}

TEST_F(Http, AHandlerMayDestroyItsServerAfterAnswering) {
  server = HttpServer::listen(loop, "127.0.0.1:0", 0, [this](auto, auto respond) {
             respond({.body = "bye"});
             server.reset();
           }).value();
  EXPECT_THAT(say("GET / HTTP/1.1\r\n\r\n"), EndsWith("bye"));
}

TEST_F(Http, AHandlerMayTakeTheConnectionOfAnUpgrade) {
  server =
      HttpServer::listen(loop, "127.0.0.1:0", 0, [](const ServerRequest& request, auto respond) {
        if (!request.switch_protocols) return respond({.body = "plain"});
        const auto stream = request.switch_protocols();
        stream->read([stream](const Result<std::string_view>& bytes) {
          stream->write("got " + std::string{*bytes}, {});
          stream->finish();
        });
      }).value();
  EXPECT_THAT(say("GET / HTTP/1.1\r\n\r\n"), EndsWith("plain"));
  const auto said = say("GET / HTTP/1.1\r\nUpgrade: echo\r\n\r\nearly");
  EXPECT_TRUE(said.starts_with("HTTP/1.1 101")) << said;
  EXPECT_THAT(said, EndsWith("\r\n\r\ngot early"));
}

// Yields its text in pieces of one size.
struct Pieces final : Stream {
  Pieces(Loop& loop, std::string text, std::size_t size) : loop{loop}, text{text}, size{size} {}
  void read(Done<std::string_view> done) override {
    loop.post([done, piece = text.substr(0, size)] { done(piece); });
    text.erase(0, size);
  }
  void write(std::string, Done<>) override {}
  void finish() override {}
  void close() override {}

  Loop& loop;
  std::string text;
  std::size_t size;
};

// The target and body of each request, up to the first error.
std::string read_all(const std::string& text, std::size_t piece_size) {
  Loop loop;
  const auto reader = HttpReader::create(loop, std::make_shared<Pieces>(loop, text, piece_size));
  std::string found;
  while (const auto head = await<HttpHead>(loop, [&](auto done) { reader->read_request(done); })) {
    found += head->target;
    while (true) {
      const auto piece = await<std::string>(loop, [&](auto done) { reader->read_body(done); });
      if (!piece) return found;
      if (piece->empty()) break;
      found += *piece;
    }
  }
  return found;
}

const std::string requests =
    "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"
    "POST /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
    "2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\nT: v\r\n\r\n"
    "GET /c HTTP/1.1\r\n\r\n"
    "PUT /d HTTP/1.0\r\nA: b\r\nContent-Length: 2\r\n\r\nhi";

TEST(HttpReader, ReadsTheSameHoweverTheBytesAreSplit) {
  for (std::size_t size = 1; size <= requests.size(); ++size) {
    EXPECT_EQ(read_all(requests, size), "/a/bhello/c/dhi") << size;
  }
}

PROPERTY(HttpReader, KeepsEarlierRequestsWhenALaterOneIsDamaged, ()) {
  std::string damaged = requests;
  for (int i = 0; i < 3; ++i) {
    damaged[*rc::gen::inRange(requests.find("POST /b"), requests.size())] =
        *rc::gen::elementOf(std::string{"\r\n 0f;:\xff"});
  }
  RC_ASSERT(read_all(damaged, *rc::gen::inRange(1, 40)).starts_with("/a"));
}

}  // namespace
}  // namespace superagent::os
