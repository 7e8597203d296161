#pragma once

#include "superagent/base/error.hpp"
#include "superagent/base/json.hpp"

// An error is only the cause, with its line.
namespace superagent::devcontainer {

// With comments and trailing commas.
Result<Json> parse_jsonc(const std::string& text);
// Aliases and merge keys are resolved. Every scalar is a string, or null.
Result<Json> parse_yaml(const std::string& text);

}  // namespace superagent::devcontainer
