#pragma once

#include <memory>
#include <string_view>

#include "poller.hpp"
#include "superagent/os/http_server.hpp"

namespace superagent::github {

// Whether `signature`, an X-Hub-Signature-256, is that of `body`.
bool is_signed(std::string_view body, std::string_view signature, std::string_view secret);

// Adds what an `issues`, `issue_comment` or `pull_request` event says. `handle` is the agent's.
void add_event(Batch& batch, const std::string& handle, const std::string& event,
               const Json& payload);

// Takes GitHub's deliveries, and answers each once what it brought is durable.
class Webhooks {
 public:
  Webhooks(Services& services, Intake& intake, Poller& poller)
      : services_{services}, intake_{intake}, poller_{poller} {}

  Result<> listen();

 private:
  void on_request(const os::ServerRequest& request, const os::HttpServer::Respond& respond);
  void take(const std::string& event, const Json& payload, const RepoPtr& repo, const Done<>& done);

  Services& services_;
  Intake& intake_;
  Poller& poller_;
  std::unique_ptr<os::HttpServer> server_;
};

}  // namespace superagent::github
