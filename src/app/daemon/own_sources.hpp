#pragma once

#include "config/config.hpp"
#include "superagent/base/json_fwd.hpp"

// The triggers that the operator makes from the command line.
namespace superagent::app {

inline constexpr std::string_view emit_source = "emit";
inline constexpr std::string_view ask_source = "cli";

// From {key, thread, sender, text, standing?, repository?}.
Result<Trigger> emitted_trigger(const Config& config, const Json& line);
// From {thread, sender, text, repository?}.
Result<Trigger> asked_trigger(const Config& config, const Json& request);

}  // namespace superagent::app
