#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "superagent/os/dialer.hpp"

namespace superagent::os {

// A client's connection. Letting go of it closes it, also inside its own callbacks.
class WebSocket {
 public:
  struct Options {
    std::string url;  // ws or wss. Errors name only its host, since the rest may be a ticket.
    // After this much silence the server is pinged, and after as much again it is given up.
    Duration quiet = 10s;
    std::size_t max_message = std::size_t{8} << 20;
  };

  struct Events {
    std::function<void()> opened;
    std::function<void(std::string)> message;
    std::function<void(Error)> ended;  // Once, and last. Also if it never opened.
  };

  enum class Kind { text, binary };

  static std::shared_ptr<WebSocket> open(Loop& loop, Dialer& dialer, Options options,
                                         Events events);
  virtual ~WebSocket() = default;

  // Does nothing unless the connection is open.
  virtual void send(Kind kind, std::string_view message) = 0;
};

}  // namespace superagent::os
