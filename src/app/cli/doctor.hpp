#pragma once

#include "command.hpp"

namespace superagent::app {

// Checks each dependency and prints a line for it. With a `repository`, also runs its recipe.
Result<Exit> run_doctor(Config config, const std::string& repository, bool as_json);

// What to change in a recipe that did not pass.
std::string remedy_for(const std::string& repository, const JobOutcome& outcome);

}  // namespace superagent::app
