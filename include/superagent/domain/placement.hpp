#pragma once

#include "superagent/domain/settings.hpp"

namespace superagent {

// The machines of the pool that have each of the `wanted` labels.
std::vector<std::string> machines_with(const Settings& settings,
                                       const std::vector<std::string>& wanted);

// Whether any repository has its workspaces on the daemon's own machine.
bool works_locally(const Settings& settings);

}  // namespace superagent
