#include "cli/client.hpp"

#include <fmt/core.h>

#include "daemon/operations.hpp"
#include "superagent/base/json.hpp"

namespace superagent::app {

Result<> check_running(const std::filesystem::path& state_dir) {
  if (daemon_is_running(state_dir)) return {};
  return refuse("The daemon is not running.", "Start it with `superagent run`.");
}

Client::Client(const std::filesystem::path& state_dir)
    : state_dir_{state_dir}, socket_{state_dir} {}

Result<Json> Client::call(std::string_view operation, const Json& arguments) {
  if (auto running = check_running(state_dir_); !running) return std::unexpected{running.error()};
  os::HttpRequest request{.method = "POST",
                          .url = fmt::format("http://localhost{}{}", operation_prefix, operation),
                          .headers = {{"content-type", "application/json"}},
                          .body = dump_json(arguments),
                          .timeout = 5min,
                          .unix_socket = socket_.str()};
  const auto response = wait_for<os::HttpResponse>(
      loop_, [&](auto done) { http_.send(std::move(request), std::move(done)); });
  if (!response) {
    return refuse("The daemon did not answer. " + response.error().cause,
                  "See `superagent status`.");
  }
  Json body = parse_json(response->body);
  if (response->status == 200 && body.is_object()) return body;
  const Json& error = member(body, "error");
  if (error.is_null()) return refuse(fmt::format("The daemon answered {}.", response->status));
  return fail(parse_enum<ErrorKind>(string_at(error, "kind")).value_or(ErrorKind::permanent),
              string_at(error, "cause"), string_at(error, "remedy"));
}

}  // namespace superagent::app
