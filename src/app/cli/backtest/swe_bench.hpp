#pragma once

#include <filesystem>

#include "superagent/base/error.hpp"
#include "superagent/base/json.hpp"
#include "task.hpp"

// SWE-bench's forms.
namespace superagent::app::backtest {

// From a JSON list, or from one object a line. Each has an id, a base commit and a statement.
Result<std::vector<Json>> read_instances(const std::filesystem::path& file);

// One line for each attempt of the first variant that has ended.
std::string predictions_of(const Results& results);

}  // namespace superagent::app::backtest
