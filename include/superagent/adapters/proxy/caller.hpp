#pragma once

#include <functional>

#include "superagent/os/stream.hpp"

namespace superagent::proxy {

// A client that can tell of its end while no read or write is pending. The proxy then ends what it
// does for that client, however long the far side would have kept it waiting.
class Caller : public os::Stream {
 public:
  // `then` runs later, once the stream is closed by either side. It replaces an earlier one.
  virtual void when_closed(std::function<void()> then) = 0;
};

}  // namespace superagent::proxy
