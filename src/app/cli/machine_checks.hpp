#pragma once

#include "trial.hpp"

namespace superagent::app {

// By name. Where workspaces are pods, each image that a repository has there is tried too.
std::map<std::string, Result<std::string>> try_machines(Trial& trial, const Settings& settings);

// The machine whose pods the repository works in, or nothing.
std::string pods_for(const Config& config, const std::string& repository);

}  // namespace superagent::app
