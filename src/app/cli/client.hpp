#pragma once

#include <filesystem>
#include <memory>

#include "daemon/state_dir.hpp"
#include "superagent/base/json_fwd.hpp"
#include "superagent/os/http_client.hpp"

namespace superagent::app {

// Calls `start` with a Done, and runs the loop until that has come or something else stops it.
template <class T = void, class Start>
Result<T> wait_for(os::Loop& loop, Start start) {
  const auto outcome = std::make_shared<Result<T>>(refuse("Interrupted."));
  start(Done<T>{[outcome, &loop](Result<T> result) {
    *outcome = std::move(result);
    loop.stop();
  }});
  loop.run();
  return std::move(*outcome);
}

// Fails, saying how to start it, unless the daemon runs.
Result<> check_running(const std::filesystem::path& state_dir);

// Calls the daemon's operations over its control socket.
class Client {
 public:
  explicit Client(const std::filesystem::path& state_dir);

  Result<Json> call(std::string_view operation, const Json& arguments);

 private:
  std::filesystem::path state_dir_;
  SocketPath socket_;
  os::Loop loop_;
  os::HttpClient http_{loop_};
};

}  // namespace superagent::app
