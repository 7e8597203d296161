#pragma once

#include <poll.h>

#include "system.hpp"
#include "uplink.hpp"

namespace superagent::hand {

// Joins a socket inside the sandbox to a stream.
class Relay {
 public:
  Relay(Descriptor socket, Outflow outflow) : socket_{std::move(socket)}, outflow_{outflow} {}

  void receive(const wire::Frame& frame);
  pollfd interest() const;
  void on_ready();
  bool over() const { return closed_ && unwritten_.empty(); }

 private:
  bool wants_input() const { return !closed_ && !input_ended_ && outflow_.has_room(); }
  void write();
  void abort();

  Descriptor socket_;
  Outflow outflow_;
  std::string unwritten_;
  bool input_ended_ = false;
  bool output_ended_ = false;
  bool closed_ = false;
};

// A listening socket, or none if jobs could not listen there either.
Descriptor listen_on(const wire::Listener& listener);

}  // namespace superagent::hand
