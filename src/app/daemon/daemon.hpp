#pragma once

#include "config/config.hpp"

namespace superagent::app {

// Serves until SIGTERM or SIGINT. `config` has its secrets.
Result<> run_daemon(const Config& config);

}  // namespace superagent::app
