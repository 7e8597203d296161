#pragma once

#include <memory>

#include "backoff.hpp"
#include "superagent/adapters/chat/chat.hpp"
#include "superagent/adapters/chat/service.hpp"

namespace superagent::chat {

// Keeps one connection to a service open.
class Connector {
 public:
  struct Events {
    std::function<void(Done<Endpoint>)> endpoint;
    std::function<void()> opened;
    std::function<void(Message, std::function<void()>)> deliver;
    std::function<void(const Error&)> failed;  // There is no connection, and not just for a moment.
  };

  Connector(os::Loop& loop, const Options& options, Events events)
      : loop_{loop}, options_{options}, events_{std::move(events)} {}

  void connect();

 private:
  struct Connection {
    std::shared_ptr<os::WebSocket> socket;
    FrameReader read;
    Time opened_at{};
  };
  using Handle = std::weak_ptr<Connection>;

  void open(const Endpoint& endpoint);
  void on_opened(const Endpoint& endpoint);
  void on_ended(const Handle& handle, const Error& error);
  void try_later(const Error& error);
  Line line_of(const Handle& handle);

  os::Loop& loop_;
  const Options& options_;
  Events events_;
  std::shared_ptr<os::Dialer> dialer_ = std::make_shared<os::Dialer>(loop_);
  std::shared_ptr<Connection> current_;
  std::shared_ptr<Connection> next_;  // While it opens.
  bool is_connecting_ = false;        // From the first try to the one that works.
  Backoff backoff_{options_.retry_base};
  os::Timer retry_{loop_};
};

}  // namespace superagent::chat
