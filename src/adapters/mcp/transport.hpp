#pragma once

#include <memory>

#include "superagent/adapters/mcp/mcp.hpp"
#include "superagent/base/json_fwd.hpp"

namespace superagent::mcp {

inline constexpr std::size_t max_message_bytes = std::size_t{8} << 20;
inline constexpr int unsupported_version = -32022;
inline constexpr const char* version_header = "MCP-Protocol-Version";

// Carries messages to one server, with no time limits. Destroying it calls nothing back, and its
// own callbacks may do that. Headers matter only over HTTP.
class Transport {
 public:
  virtual ~Transport() = default;

  // `done` gets the whole response. A `transient` failure means that the server did not act on the
  // request. Gives the request's id.
  virtual std::int64_t request(const std::string& method, const Json& params, os::Headers headers,
                               Done<Json> done) = 0;
  // Its `done` never runs.
  virtual void forget(std::int64_t id) = 0;
  // `done` may be empty.
  virtual void notify(const std::string& method, const Json& params, os::Headers headers,
                      Done<> done) = 0;
  // Takes leave, within seconds.
  virtual void close(std::function<void()> closed) = 0;
};

// `on_end` runs if the program goes away by itself, after the pending requests have failed.
std::unique_ptr<Transport> make_stdio(os::Loop& loop, const ServerOptions& options,
                                      std::function<void(const Error&)> on_end);
std::unique_ptr<Transport> make_http(os::Loop& loop, os::HttpClient& http,
                                     const ServerOptions& options);

// Servers of the older protocol send requests too. We declare no capability, which leaves `ping`.
Json answer_server(const Json& id, const std::string& method);

}  // namespace superagent::mcp
