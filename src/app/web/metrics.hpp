#pragma once

#include <filesystem>
#include <string>

#include "superagent/store/store.hpp"

namespace superagent::app::web {

// In Prometheus's text format.
std::string metrics(Store& store, const std::filesystem::path& state_dir);

}  // namespace superagent::app::web
