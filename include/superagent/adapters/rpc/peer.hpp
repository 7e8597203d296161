#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "superagent/base/json_fwd.hpp"
#include "superagent/os/stream.hpp"

// JSON-RPC 2.0.
namespace superagent::rpc {

inline constexpr int method_not_found = -32601;
inline constexpr int invalid_params = -32602;

// The cause of an end that is only that of the stream.
inline constexpr const char* closed_cause = "It closed the connection.";

// Null `params` are left out.
Json request_message(std::int64_t id, const std::string& method, const Json& params);
Json notification_message(const std::string& method, const Json& params);
Json result_message(const Json& id, const Json& result);
Json error_message(const Json& id, int code, const std::string& text);

// A response's `result`. Its `error` becomes a permanent failure that quotes the message and code.
Result<Json> result_of(Result<Json> response);

struct PeerOptions {
  std::size_t max_message_bytes = std::size_t{16} << 20;
  // Answered, now or later, by sending `result_message` or `error_message` with this `id`. Without
  // a handler the answer is `method_not_found`.
  std::function<void(const Json& id, const std::string& method, const Json& params)> on_request;
  std::function<void(const std::string& method, const Json& params)> on_notification;
  // Runs once, ahead of the pending requests' failures: the stream ended, or the other side sent
  // too long a message or mostly other text, or stopped reading. The cause starts with "It ".
  std::function<void(const Error&)> on_end;
};

// One side of a conversation with one message on each line. Lines that are not messages, such as a
// program's banner, are passed over. Destroying it closes the stream and calls nothing back; its
// own callbacks may do that.
class Peer {
 public:
  static std::unique_ptr<Peer> start(os::Loop& loop, os::StreamPtr stream, PeerOptions options);
  virtual ~Peer() = default;

  // `done` gets the whole response; see `result_of`. It fails as `uncertain` at the timeout (zero
  // for none) or the end, and as `transient` if that came earlier. Gives the request's id.
  virtual std::int64_t request(const std::string& method, const Json& params, Duration timeout,
                               Done<Json> done) = 0;
  // Its `done` never runs. Says whether the request was still pending.
  virtual bool forget(std::int64_t id) = 0;
  // A notification or a response. Dropped after the end.
  virtual void send(const Json& message) = 0;
  virtual bool has_ended() const = 0;
};

}  // namespace superagent::rpc
