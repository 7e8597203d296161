#include "superagent/os/websocket.hpp"

#include <gmock/gmock.h>
#include <openssl/sha.h>

#include "superagent/base/encoding.hpp"
#include "support/network.hpp"

namespace superagent::os {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::read_until;
using testing::run_until;

class WebSockets : public ::testing::Test {
 protected:
  void open(WebSocket::Options options) {
    dialer = std::make_shared<Dialer>(loop);
    socket = WebSocket::open(loop, *dialer, std::move(options),
                             {.opened = [this] { opened = true; },
                              .message =
                                  [this](const std::string& message) {
                                    messages.push_back(message);
                                    if (message == "bye") socket.reset();
                                  },
                              .ended = [this](const Error& error) { ending = error.message(); }});
  }

  // `frames` come in the same packet as the handshake's answer.
  void upgrade(const std::string& frames) {
    const auto request = read_until(loop, *peer, "\r\n\r\n");
    const auto text =
        request.substr(request.find("-Key: ") + 6, 24) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    std::string hash(SHA_DIGEST_LENGTH, '\0');
    SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
    peer->write(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Accept: " +
            base64(hash) + "\r\n\r\n" + frames,
        {});
  }

  void connect(WebSocket::Options options, const std::string& frames) {
    options.url = "ws://" + server.address() + "/?ticket=hidden";
    open(std::move(options));
    peer = server.accept();
    upgrade(frames);
  }

  std::string end() {
    run_until(loop, [&] { return !ending.empty(); });
    return std::exchange(ending, "");
  }

  Loop loop;
  testing::ManualServer server{loop};
  std::shared_ptr<Dialer> dialer;
  std::shared_ptr<WebSocket> socket;
  StreamPtr peer;
  bool opened = false;
  std::vector<std::string> messages;
  std::string ending;
};

TEST_F(WebSockets, JoinFragmentsAndAnswerPings) {
  connect({.quiet = 1h}, "\x01\x03Hel\x89\x00\x80\x02lo\x82\x01\xFF"s);
  EXPECT_THAT(read_until(loop, *peer, "\x8A\x80"), ::testing::StartsWith("\x8A\x80"));
  peer->write("\x88\x00"s, {});
  EXPECT_THAT(end(), HasSubstr("closed by the server"));
  EXPECT_THAT(messages, ElementsAre("Hello", "\xFF"));
}

TEST_F(WebSockets, PingASilentServerAndThenGiveUp) {
  connect({.quiet = 20ms}, "");
  EXPECT_THAT(read_until(loop, *peer), ::testing::StartsWith("\x89\x80"));
  EXPECT_THAT(end(), ::testing::AllOf(HasSubstr("silent"), Not(HasSubstr("hidden"))));
}

TEST_F(WebSockets, RefuseAnOversizedMessageAtItsStart) {
  connect({.quiet = 1h, .max_message = 10}, "\x81\x0Bx");
  EXPECT_THAT(end(), HasSubstr("oversized"));
}

TEST_F(WebSockets, SayNothingMoreOnceLetGo) {
  connect({},
          "\x81\x03"
          "bye\x81\x04more\x88\x00"s);
  read_until(loop, *peer);
  EXPECT_THAT(messages, ElementsAre("bye"));
  EXPECT_EQ(ending, "");
}

TEST_F(WebSockets, DoNotOpenOnAnyOtherAnswer) {
  for (const auto& [answer, cause] : {std::pair{"401 No\r\nContent-Length: 0", "refused with 401"},
                                      {"101 Yes\r\nSec-WebSocket-Accept: x", "is no WebSocket"}}) {
    open({.url = "ws://" + server.address()});
    peer = server.accept();
    peer->write("HTTP/1.1 "s + answer + "\r\n\r\n", {});
    EXPECT_THAT(end(), HasSubstr(cause));
  }
  open({.url = "http://" + server.address()});
  EXPECT_THAT(end(), HasSubstr("no ws or wss address"));
  EXPECT_FALSE(opened);
}

TEST_F(WebSockets, GoThroughTheOperatorsProxy) {
  const testing::ScopedVariable proxy{"http_proxy", "http://" + server.address()};
  const testing::ScopedVariable none{"no_proxy", "elsewhere.invalid"};
  open({.url = "ws://chat.invalid/link"});
  peer = server.accept();
  EXPECT_THAT(read_until(loop, *peer, "\r\n\r\n"), HasSubstr("CONNECT chat.invalid:80 "));
  peer->write("HTTP/1.1 200 OK\r\n\r\n", {});
  upgrade("");
  run_until(loop, [&] { return opened; });
}

TEST_F(WebSockets, TrustOnlyTheOperatorsAuthorities) {
  const testing::TlsServer tls{loop};
  open({.url = "wss://localhost:" + tls.port});
  EXPECT_THAT(end(), HasSubstr("is not trusted"));

  // That server speaks only HTTP, which shows once TLS has worked.
  const testing::ScopedVariable trusted{"SSL_CERT_FILE", tls.certificate()};
  open({.url = "wss://localhost:" + tls.port});
  EXPECT_THAT(end(), HasSubstr("refused with 200"));
}

}  // namespace
}  // namespace superagent::os
