#pragma once

#include "config/config.hpp"

namespace superagent::app::watchdog {

// Watches until SIGTERM, SIGINT or SIGHUP. `config` has its secrets.
Result<> run(const Config& config);

}  // namespace superagent::app::watchdog
