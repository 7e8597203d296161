#pragma once

#include "sessions/toolbox.hpp"

namespace superagent::engine {

ToolResult read_tool(Context& context, const Call& call);
ToolResult search_tool(Context& context, const Call& call);

}  // namespace superagent::engine
