#pragma once

#include <filesystem>

#include "superagent/base/error.hpp"
#include "superagent/domain/workspace.hpp"

// A recipe as the config has it.
namespace superagent::app {

// The table [repositories."R"], with its header. It names no credential.
std::string recipe_table(const std::string& repository, const Recipe& recipe);

// `config`, the text of `file`, with this recipe for the repository. Comments and other keys stay.
Result<std::string> with_recipe(const std::string& config, const std::filesystem::path& file,
                                const std::string& repository, const Recipe& recipe);

}  // namespace superagent::app
