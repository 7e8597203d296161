#pragma once

#include <memory>

#include "superagent/base/json.hpp"
#include "transport.hpp"

namespace superagent::mcp {

// One conversation with a server, in whichever version of the protocol that speaks. It has no time
// limits, and only `close` may be followed by destroying it from a callback.
class Connection {
 public:
  // `on_end` runs if the server goes away by itself.
  Connection(os::Loop& loop, os::HttpClient& http, const ServerOptions& options,
             std::function<void(const Error&)> on_end);

  // Greets the server, and gives the list of all its tools.
  void open(Done<Json> done);
  // Gives the whole response. `headers` are the arguments that the tool wants mirrored.
  std::int64_t call(Json params, os::Headers headers, Done<Json> done);
  void cancel(std::int64_t id, const std::string& reason);
  void close(std::function<void()> closed);

  const std::string& version() const { return version_; }

 private:
  bool is_current() const;
  bool is_http() const { return options_.command.empty(); }
  void connect();
  std::int64_t request(const std::string& method, Json params, os::Headers headers,
                       Done<Json> done);
  os::Headers version_headers() const;

  void take_discovery(const Result<Json>& response);
  void choose_version(const Json& supported);
  void initialize(const std::string& version);
  void take_initialization(Result<Json> response);
  void list(const Json& cursor, int page);
  void end_opening(Result<Json> tools);

  os::Loop& loop_;
  os::HttpClient& http_;
  const ServerOptions& options_;
  std::function<void(const Error&)> on_end_;
  std::unique_ptr<Transport> transport_;
  os::Timer silence_;
  std::string version_;  // Empty until the server has agreed to one.
  std::optional<std::int64_t> discovery_;
  std::optional<std::int64_t> initialization_;
  Done<Json> opened_;
  Json tools_ = Json::array();
  std::size_t listed_bytes_ = 0;
};

}  // namespace superagent::mcp
