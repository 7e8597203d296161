#pragma once

#include "superagent/app/survey/survey.hpp"
#include "trial.hpp"

namespace superagent::app {

// What the rules make of the default branch. Prints its notes.
Result<Recipe> propose_recipe(Trial& trial, const std::string& repository,
                              const Checkout& checkout);

}  // namespace superagent::app
