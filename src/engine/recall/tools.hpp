#pragma once

#include "sessions/toolbox.hpp"

namespace superagent::engine {

ToolResult read_tool(Context& context, const Call& call);
ToolResult search_tool(Context& context, const Call& call);

// The messages that a `read` or `search` would show as untrusted for want of a lookup.
std::vector<TriggerRecord> unidentified_in(Context& context, const Call& call);
// Its result, as the store has it now.
Result<std::string> recalled(Context& context, const Call& call);

}  // namespace superagent::engine
