#pragma once

#include <string>
#include <vector>

#include "superagent/os/stream.hpp"

namespace superagent::os {

// The numeric addresses of `host`.
void resolve(Loop& loop, const std::string& host, Done<std::vector<std::string>> done);

// `address` is numeric, so this makes no lookup.
void connect(Loop& loop, const std::string& address, int port, Duration timeout,
             Done<StreamPtr> done);

// Whether `host` is "localhost" or a numeric loopback address.
bool is_loopback(const std::string& host);

// Accepts connections until it is destroyed.
class Listener {
 public:
  // `address` is "host:port", where port 0 picks a free one, or "unix:PATH", which only our user
  // can reach. A socket file that nobody listens on is replaced.
  static Result<std::unique_ptr<Listener>> open(Loop& loop, const std::string& address,
                                                std::function<void(StreamPtr)> accepted);
  virtual ~Listener() = default;

  virtual int port() const = 0;
};

}  // namespace superagent::os
