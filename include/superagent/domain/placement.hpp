#pragma once

#include "superagent/domain/settings.hpp"

namespace superagent {

// The machines of the pool that have each of the `wanted` labels.
std::vector<std::string> machines_with(const Settings& settings,
                                       const std::vector<std::string>& wanted);

}  // namespace superagent
