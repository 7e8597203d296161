#include "superagent/os/http_client.hpp"
#include "superagent/os/http_server.hpp"
#include "superagent/os/process.hpp"
#include "support/loop.hpp"

namespace superagent::os {
using testing::await;

TEST(Os, RunsAProgram) {
  Loop loop;
  const auto exit = await<Exit>(loop, [&](auto done) { run(loop, {{"cat"}}, {"hello"}, done); });
  EXPECT_EQ(exit.value().output, "hello");
}

TEST(Os, ExchangesHttp) {
  Loop loop;
  const auto server = HttpServer::listen(loop, "127.0.0.1:0", 100, [](auto request, auto respond) {
    respond({.status = 201, .body = request.body});
  });
  HttpClient client{loop};
  const std::string url = "http://127.0.0.1:" + std::to_string(server.value()->port());
  for (const std::string body : {"hello", "", "again"}) {
    const auto response = await<HttpResponse>(
        loop, [&](auto done) { client.send({.method = "POST", .url = url, .body = body}, done); });
    EXPECT_EQ(response.value().status, 201);
    EXPECT_EQ(response.value().body, body);
  }
}

}  // namespace superagent::os
