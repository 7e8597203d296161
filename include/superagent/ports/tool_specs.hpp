#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "superagent/ports/model.hpp"

namespace superagent {

// What a session has a use for, such as "machines". See docs/architecture.md.
using Features = std::set<std::string, std::less<>>;

// Whether each of the words in `needs` is among `features`, or after a "!" is not.
bool meets(const Features& features, std::string_view needs);

// Reads a file of config/prompts. With `features`, tools and arguments whose `needs` they do not
// meet are left out.
std::vector<ToolSpec> parse_tool_specs(std::string_view json, const Features* features = nullptr);

}  // namespace superagent
