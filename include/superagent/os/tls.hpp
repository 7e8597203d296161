#pragma once

#include <memory>
#include <string>

#include "superagent/os/stream.hpp"

namespace superagent::os {

// Trusts the same authorities as HttpClient.
class TlsClient {
 public:
  explicit TlsClient(Loop& loop);
  ~TlsClient();

  // Starts TLS on `transport`, and fails unless the peer proves to be `host`, a name or an address.
  void start(StreamPtr transport, const std::string& host, Duration timeout, Done<StreamPtr> done);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace superagent::os
