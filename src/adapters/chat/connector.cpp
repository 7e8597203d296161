#include "connector.hpp"

#include "superagent/base/async.hpp"
#include "superagent/base/log.hpp"

namespace superagent::chat {
namespace {

// A connection that lasted this many times `retry_base` was a good one.
constexpr int steady_life = 10;

}  // namespace

void Connector::connect() {
  is_connecting_ = true;
  events_.endpoint([this](const Result<Endpoint>& endpoint) {
    if (endpoint) return open(*endpoint);
    if (!current_) events_.failed(endpoint.error());
    try_later(endpoint.error());
  });
}

void Connector::open(const Endpoint& endpoint) {
  next_ = std::make_shared<Connection>();
  const Handle handle = next_;
  next_->socket = os::WebSocket::open(
      loop_, *dialer_, {.url = endpoint.url, .quiet = options_.ping_interval},
      {.opened = [this, endpoint] { on_opened(endpoint); },
       .message =
           [handle](const std::string& frame) {
             if (const auto connection = handle.lock()) connection->read(frame);
           },
       .ended = [this, handle](const Error& error) { on_ended(handle, error); }});
}

void Connector::on_opened(const Endpoint& endpoint) {
  is_connecting_ = false;
  current_ = std::move(next_);
  current_->opened_at = steady_now();
  current_->read = endpoint.begin(line_of(current_));
  events_.opened();
}

void Connector::on_ended(const Handle& handle, const Error& error) {
  const auto ended = handle.lock();
  if (!ended) return;
  if (ended == next_) {
    next_.reset();
    if (!current_) events_.failed(error);
    return try_later(error);
  }
  current_.reset();
  log::info("{}", error.message());
  if (error.kind == ErrorKind::needs_operator) events_.failed(error);
  if (steady_now() - ended->opened_at > steady_life * options_.retry_base) backoff_.reset();
  if (!is_connecting_) try_later(error);
}

void Connector::try_later(const Error& error) {
  is_connecting_ = true;
  retry_.start(backoff_.after(error), [this] { connect(); });
}

Line Connector::line_of(const Handle& handle) {
  return {.send =
              [handle](os::WebSocket::Kind kind, std::string_view frame) {
                if (const auto connection = handle.lock()) connection->socket->send(kind, frame);
              },
          .deliver = events_.deliver,
          .renew =
              [this, handle] {
                if (!handle.expired() && !is_connecting_) connect();
              },
          .give_up = [this, handle](const Error& error) { on_ended(handle, error); }};
}

}  // namespace superagent::chat
