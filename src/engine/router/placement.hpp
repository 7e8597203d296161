#pragma once

#include <string>

#include "core/context.hpp"

namespace superagent::engine {

inline constexpr std::string_view no_repository = "none";

// Where a ticket for `trigger` may work; empty for nowhere. `wanted` is a repository,
// `no_repository`, or empty for the obvious one.
Result<std::string> repository_for(Context& context, const TriggerRecord& trigger,
                                   const std::string& wanted);

// The `wanted` that stands for this result.
std::string as_wanted(const std::string& repository);

}  // namespace superagent::engine
