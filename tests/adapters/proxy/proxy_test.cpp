#include "superagent/adapters/proxy/proxy.hpp"

#include <gmock/gmock.h>

#include "superagent/os/http_server.hpp"
#include "support/network.hpp"

namespace superagent::proxy {
namespace {

using namespace superagent::testing;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string end_of_head = "\r\n\r\n";

class Proxying : public ::testing::Test {
 protected:
  // A connection from a sandbox on which `bytes` have been sent.
  os::StreamPtr send(std::string bytes) {
    if (!proxy) proxy = make_proxy(loop, {{"api", credential}});
    const auto [near, far] = stream_pair(loop);
    credential.secret.empty() ? proxy->serve(far, access) : proxy->serve_credential(far, "api");
    near->write(std::move(bytes), {});
    return near;
  }

  std::string ask(const std::string& method_and_target) {
    return read(send(method_and_target + " HTTP/1.0\r\n\r\n"));
  }

  std::string read(const os::StreamPtr& stream, std::string_view marker = {}) {
    return read_until(loop, *stream, marker);
  }

  // Answers the server's next request, which it returns.
  std::string answer(std::string response, const std::string& marker = end_of_head) {
    const auto peer = server.accept();
    std::string request = read(peer, marker);
    peer->write(std::move(response), {});
    peer->finish();
    return request;
  }

  os::Loop loop;
  ManualServer server{loop};
  std::string url = "http://" + server.address();
  std::string port = std::to_string(server.port());
  std::vector<std::string> refused;
  Access access{{server.address()}, false, [this](auto host) { refused.push_back(host); }};
  Credential credential;
  std::unique_ptr<Proxy> proxy;
};

TEST_F(Proxying, TunnelsWithBytesThatCameEarly) {
  const auto client = send("CONNECT " + server.address() + " HTTP/1.1\r\n\r\nearly");
  EXPECT_EQ(answer("reply", "early"), "early");
  EXPECT_EQ(read(client), "HTTP/1.1 200 OK\r\n\r\nreply");
}

TEST_F(Proxying, ARefusalNamesTheEntryToAdd) {
  access.hosts = {"127.0.0.1"};
  const std::string response = ask("CONNECT " + server.address());
  EXPECT_THAT(response, StartsWith("HTTP/1.1 403 " + server.address()));
  EXPECT_THAT(response.substr(response.find(end_of_head)),
              HasSubstr("\"" + server.address() + "\" to `network`"));
  EXPECT_THAT(refused, ElementsAre(server.address()));
  EXPECT_EQ(server.connections(), 0U);
}

TEST_F(Proxying, LoopbackIsNotPublicInAnySpellingButMayBeListed) {
  access.hosts = {};
  access.any_public_host = true;
  for (const std::string host : {"127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"}) {
    EXPECT_THAT(ask("CONNECT " + host + ":" + port), StartsWith("HTTP/1.1 403")) << host;
    EXPECT_THAT(ask("GET http://" + host + ":" + port), StartsWith("HTTP/1.1 403")) << host;
  }
  EXPECT_EQ(refused.size(), 8U);
  EXPECT_EQ(server.connections(), 0U);
  access.hosts = {"localhost:" + port};
  EXPECT_THAT(read(send("CONNECT localhost:" + port + " HTTP/1.1\r\n\r\n"), end_of_head),
              StartsWith("HTTP/1.1 200"));
}

TEST_F(Proxying, EveryRequestOfAConnectionIsJudgedAndGetsItsOwnHost) {
  const ManualServer other{loop};
  const auto client =
      send("GET " + url + "/a HTTP/1.1\r\nHost: other.test\r\nConnection: Host\r\n" +
           "Proxy-Authorization: x\r\n\r\nGET http://" + other.address() + "/ HTTP/1.1\r\n\r\n");
  EXPECT_EQ(answer("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.0 200 OK\r\n\r\nhi"),
            "GET /a HTTP/1.1\r\nHost: " + server.address() + "\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(read(client), StartsWith("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                                       "2\r\nhi\r\n0\r\n\r\nHTTP/1.1 403"));
  EXPECT_EQ(other.connections(), 0U);
}

TEST_F(Proxying, BodilessResponsesKeepTheirLength) {
  for (const auto& [method, status] : {std::pair{"HEAD ", "200"}, {"GET ", "304"}}) {
    const auto client = send(method + url + " HTTP/1.0\r\n\r\n");
    answer("HTTP/1.1 " + std::string{status} + " X\r\nContent-Length: 5\r\n\r\n");
    EXPECT_THAT(read(client), AllOf(HasSubstr(status), HasSubstr("Content-Length: 5\r\n")));
  }
}

TEST_F(Proxying, AnEarlyAnswerArrivesAndACutOneStaysCut) {
  const auto early = send("PUT " + url + " HTTP/1.1\r\nContent-Length: 100\r\n\r\npart");
  answer("HTTP/1.1 401 No\r\nContent-Length: 0\r\n\r\n");
  EXPECT_THAT(read(early, end_of_head), StartsWith("HTTP/1.1 401"));
  const auto cut = send("GET " + url + " HTTP/1.1\r\n\r\n");
  answer("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n");
  EXPECT_THAT(read(cut), EndsWith("hi\r\n"));
}

TEST_F(Proxying, ASlowClientHoldsTheServerBack) {
  const auto client = send("GET " + url + " HTTP/1.0\r\n\r\n");
  const auto peer = server.accept();
  std::optional<Result<>> written;
  peer->write("HTTP/1.1 200 OK\r\n\r\n" + std::string(64 << 20, 'x'),
              [&](auto result) { written = result; });
  run_for(loop, 300ms);
  client->close();
  run_until(loop, [&] { return written.has_value(); });
  EXPECT_FALSE(written->has_value());
}

TEST_F(Proxying, BadRequestsGoNowhere) {
  for (const std::string& request :
       {std::string{"GET /"}, std::string{"CONNECT 127.0.0.1"}, "GET ftp://" + server.address(),
        "POST " + url + " HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\nX:"}) {
    EXPECT_THAT(ask(request), StartsWith("HTTP/1.1 400")) << request;
  }
  EXPECT_THAT(ask("GET " + url + "/" + std::string(70'000, 'x')), StartsWith("HTTP/1.1 431"));
  EXPECT_EQ(server.connections(), 0U);
}

TEST_F(Proxying, DestroyingTheProxyEndsItsConnections) {
  const auto client = send("CONNECT " + server.address() + " HTTP/1.1\r\n\r\n");
  read(client, end_of_head);
  proxy.reset();
  EXPECT_EQ(read(client) + read(server.accept()), "");
}

TEST_F(Proxying, CurlUploadsThroughIt) {
  proxy = make_proxy(loop, {});
  const auto echo =
      os::HttpServer::listen(loop, "127.0.0.1:0", 1 << 24, [](auto request, auto respond) {
        respond({.body = request.body});
      }).value();
  access.hosts = {"127.0.0.1:" + std::to_string(echo->port())};
  const auto door = os::Listener::open(loop, "127.0.0.1:0", [&](auto stream) {
                      proxy->serve(stream, access);
                    }).value();
  const std::string body(3 << 20, 'x');
  for (const char* options : {"-T -", "--data-binary @-", "--proxytunnel -T -"}) {
    const os::Command curl{
        {"sh", "-c", "curl -sS " + std::string{options} + " http://" + access.hosts[0]},
        {{"http_proxy", "http://127.0.0.1:" + std::to_string(door->port())}},
        true};
    const auto exit = await<os::Exit>(loop, [&](auto done) { os::run(loop, curl, {body}, done); });
    EXPECT_TRUE(exit->output == body) << options << exit->errors;
  }
}

// `server` plays the operator's proxy.
class BehindAProxy : public Proxying {
 protected:
  std::string setting = "http://maya:p%40ss@" + server.address();
  ScopedVariable http{"http_proxy", setting};
  ScopedVariable https{"https_proxy", setting};
  ScopedVariable exceptions{"no_proxy", "other.invalid"};
  std::string login = "Proxy-Authorization: Basic bWF5YTpwQHNz\r\n";
};

TEST_F(BehindAProxy, ListedHostsGoThroughItByName) {
  access.hosts = {"registry.invalid"};
  const auto tunnel = send("CONNECT registry.invalid:443 HTTP/1.1\r\n\r\n");
  EXPECT_THAT(answer("HTTP/1.1 200 Fine\r\n\r\ngreeting"),
              AllOf(StartsWith("CONNECT registry.invalid:443 "), HasSubstr(login)));
  EXPECT_THAT(read(tunnel), EndsWith("\r\n\r\ngreeting"));

  const auto plain = send("GET http://registry.invalid/a HTTP/1.0\r\n\r\n");
  EXPECT_THAT(answer("HTTP/1.1 407 Who\r\n\r\n"),
              AllOf(StartsWith("GET http://registry.invalid/a "), HasSubstr(login)));
  EXPECT_THAT(read(plain), AllOf(StartsWith("HTTP/1.1 502"), HasSubstr("password")));
}

TEST_F(BehindAProxy, LoopbackGoesDirectlyAndGuardsStillHold) {
  const auto client = send("GET " + url + "/a HTTP/1.0\r\n\r\n");
  EXPECT_THAT(answer(""), AllOf(StartsWith("GET /a "), Not(HasSubstr(login))));
  access.any_public_host = true;
  EXPECT_THAT(ask("CONNECT 2130706433:" + port), StartsWith("HTTP/1.1 403"));
}

class WithCredential : public Proxying {
 protected:
  WithCredential() {
    credential = {url + "/base/", "s3cret-token\n", "X-Key", "Key ", {"get", "POST"}, {"/v1"}};
  }
};

TEST_F(WithCredential, AddsTheSecretAndDropsWhatCouldDefeatTheGuards) {
  const auto client = send(
      "POST /v1/a?b HTTP/1.1\r\nHost: other.test\r\nx-key: mine\r\nX_Key: mine\r\nAccept: */*\r\n"
      "Range: bytes=0-3\r\nAccept-Encoding: gzip\r\nX-HTTP-Method-Override: DELETE\r\n"
      "Connection: X-Key\r\nContent-Length: 4\r\n\r\nbody");
  EXPECT_EQ(answer("", "body"), "POST /base/v1/a?b HTTP/1.1\r\nHost: " + server.address() +
                                    "\r\nAccept: */*\r\nAccept-Encoding: identity\r\n"
                                    "X-Key: Key s3cret-token\r\nContent-Length: 4\r\n"
                                    "Connection: close\r\n\r\nbody");
  EXPECT_THAT(read(client), StartsWith("HTTP/1.1 502"));
}

TEST_F(WithCredential, AllowsOnlyItsMethodsAndPaths) {
  for (const char* request : {"DELETE /v1", "GET /v2", "GET /v1/%2e%2e/v2"}) {
    EXPECT_THAT(ask(request), StartsWith("HTTP/1.1 403")) << request;
  }
  EXPECT_EQ(server.connections(), 0U);
}

TEST_F(WithCredential, AnEchoedSecretIsMaskedAndARedirectIsNotFollowed) {
  const auto client = send("GET /v1 HTTP/1.0\r\n\r\n");
  const auto peer = server.accept();
  peer->write(
      "HTTP/1.1 302 s3cret-token\r\nLocation: /?s3cret-token\r\nSet-Cookie: a=b\r\n"
      "Transfer-Encoding: chunked\r\n\r\n9\r\nline\ns3cr\r\n",
      {});
  EXPECT_EQ(read(client, "line\n"),
            "HTTP/1.1 302 ************\r\nLocation: /?************\r\nConnection: close\r\n\r\n"
            "line\n");
  peer->write("9\r\net-token!\r\n0\r\nEcho: s3cret-token\r\n\r\n", {});
  EXPECT_EQ(read(client), "************!");
  EXPECT_EQ(server.connections(), 1U);
}

TEST_F(WithCredential, AnAnswerThatCannotBeMaskedIsWithheld) {
  for (const std::string head :
       {"200 OK\r\nContent-Encoding: gzip", "206 Part", "200 OK\r\nTransfer-Encoding: gzip"}) {
    const auto client = send("GET /v1 HTTP/1.1\r\n\r\n");
    answer("HTTP/1.1 " + head + "\r\n\r\ns3cret");
    EXPECT_THAT(read(client), AllOf(StartsWith("HTTP/1.1 502"), Not(HasSubstr("s3cret"))));
  }
}

TEST_F(WithCredential, GoesOnlyToAVerifiedServer) {
  const TlsServer tls{loop};
  const auto ask_at = [&](const std::string& host) {
    proxy.reset();
    credential.upstream = "https://" + host + ":" + tls.port;
    return ask("GET /v1");
  };
  EXPECT_THAT(ask_at("localhost"), AllOf(StartsWith("HTTP/1.1 502"), HasSubstr("SSL_CERT_FILE")));
  const ScopedVariable trusted{"SSL_CERT_FILE", tls.certificate()};
  EXPECT_THAT(ask_at("localhost"), AllOf(StartsWith("HTTP/1.1 200"), HasSubstr("</HTML>")));
  EXPECT_THAT(ask_at("127.0.0.1"), HasSubstr("mismatch"));
}

}  // namespace
}  // namespace superagent::proxy
