#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "superagent/os/http.hpp"
#include "superagent/os/stream.hpp"

namespace superagent::os {

// What comes before the body of an HTTP/1 message.
struct HttpHead {
  std::string method;  // Empty in a response.
  std::string target;
  int status = 0;
  std::string reason;                                       // If empty, the usual one is written.
  std::vector<std::pair<std::string, std::string>> fields;  // As sent, in order.

  // What the reader found. `serialize` ignores these.
  bool http_1_0 = false;
  bool keep_alive = false;
  bool has_body = false;
  std::optional<std::uint64_t> content_length;

  // These ignore letter case. `get` joins repeated fields with ", ".
  std::string get(std::string_view name) const;
  void erase(std::string_view name);
  void set(std::string name, std::string value);

  // As HTTP/1.1. Line breaks inside any part become spaces.
  std::string serialize() const;
};

// The whole message, with its length.
std::string serialize(const HttpResponse& response, bool head_only = false,
                      bool keep_alive = false);

void add_header(Headers& headers, std::string_view name, std::string_view value);

// Reads one message after another from a stream, one call at a time. Pending calls keep it alive.
// Errors are `permanent` for a malformed message, `too_large` for a head over 64 KiB, and
// `uncertain` if the stream ended or broke.
class HttpReader {
 public:
  static std::shared_ptr<HttpReader> create(Loop& loop, StreamPtr stream);
  virtual ~HttpReader() = default;

  virtual void read_request(Done<HttpHead> done) = 0;
  // `method` is the request's, since it decides whether a body follows.
  virtual void read_response(std::string_view method, Done<HttpHead> done) = 0;
  // The next piece, without chunk framing; none means the end.
  virtual void read_body(Done<std::string> done) = 0;
  // For a connection that becomes a tunnel: the stream from the end of the head on.
  virtual StreamPtr into_stream() = 0;
};

// Sends a last answer and closes once the peer has, or after a few seconds. Closing at once, with
// input unread, would reset the connection and could cost the peer the answer.
void send_and_close(Loop& loop, StreamPtr stream, std::string bytes);

}  // namespace superagent::os
