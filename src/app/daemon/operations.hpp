#pragma once

#include <functional>
#include <string>

#include "config/config.hpp"
#include "superagent/engine/engine.hpp"
#include "superagent/os/http_server.hpp"

// All that an operator can ask, as named operations from JSON to JSON.
namespace superagent::app {

// What operations may use of the daemon.
struct Controls {
  const Config& config;
  Engine& engine;
  std::function<Result<std::string>()> reload;
};

// One of the operations that only read. They need no daemon.
Result<Json> read_view(const std::filesystem::path& state_dir, std::string_view name,
                       const Json& arguments);

// Answers `POST /v1/NAME`, whose body holds the arguments, with the result or with
// {error: {kind, cause, remedy}}.
void serve_operation(Controls& controls, const os::ServerRequest& request,
                     os::HttpServer::Respond respond);

inline constexpr std::string_view operation_prefix = "/v1/";
inline constexpr std::size_t max_request_bytes = std::size_t{32} << 20;

}  // namespace superagent::app
