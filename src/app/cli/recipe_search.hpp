#pragma once

#include "recipe_check.hpp"
#include "trial.hpp"

namespace superagent::app {

// The checks' job ids start here, beyond those of the worker's own jobs.
inline constexpr std::int64_t first_check_job = 1'000'000;

struct FoundRecipe {
  Recipe recipe;
  RecipeCheck check;
  std::string remark;  // The model's.
};

// What a search starts from.
struct RecipeTask {
  std::string repository;
  Checkout checkout;
  Recipe recipe;
  std::string failure;
  Recipe registries;  // The machine's.
};

// Whether a sandbox may have this entry of `network` before the operator has accepted it. The proxy
// sees to it that a name which is not `vouched` leads to a public address.
bool may_try_host(const std::string& entry, const std::vector<std::string>& vouched);

// Runs a ticket until one of its worker's recipes passes. It has an engine and a store of its own,
// in the trial's folder, and no channel. The error says why there is no recipe.
Result<FoundRecipe> search_recipe(Trial& trial, const Config& config, const RecipeTask& task);

}  // namespace superagent::app
