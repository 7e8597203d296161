#pragma once

#include <functional>
#include <memory>
#include <string>

#include "superagent/base/error.hpp"
#include "superagent/os/http.hpp"
#include "superagent/os/stream.hpp"

namespace superagent::os {

struct ServerRequest {
  std::string method;
  std::string target;  // Path and query, as sent.
  Headers headers;
  std::string body;
  // Set if the request has an Upgrade header. In place of a response: answers 101, and gives the
  // connection away. Only the handler itself may call it.
  std::function<StreamPtr()> switch_protocols;
};

// HTTP/1.1 with keep-alive. Slow, oversized and surplus clients are turned away.
class HttpServer {
 public:
  using Respond = std::function<void(HttpResponse)>;  // Once, now or later.
  using Handler = std::function<void(ServerRequest, Respond)>;

  // `address` is "host:port" or "unix:PATH". A body over `max_body` gets 413 without being read.
  static Result<std::unique_ptr<HttpServer>> listen(Loop& loop, const std::string& address,
                                                    std::size_t max_body, Handler handler);
  virtual ~HttpServer() = default;

  virtual int port() const = 0;
};

}  // namespace superagent::os
