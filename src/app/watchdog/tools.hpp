#pragma once

#include <vector>

#include "superagent/ports/model.hpp"

namespace superagent::app::watchdog {

// From a file of config/prompts.
std::vector<ToolSpec> tools_in(std::string_view file);

}  // namespace superagent::app::watchdog
