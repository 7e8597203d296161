#pragma once

#include "sessions/toolbox.hpp"

// Lookups that wait for a forge or a channel. A Router's wait is short, since its batch waits too.
namespace superagent::engine {

ToolResult view_tool(Context& context, const Call& call);
ToolResult list_tool(Context& context, const Call& call);

// Whether the calls of a Router's step may wait: it reads the forge, or does nothing but look up.
// None of its other calls may then run.
bool is_looking_step(Context& context, const Session& session);

// Queues the call's Look.
ToolResult begin_look(Context& context, const Call& call);
// The Router's time for it is up.
void end_look(Context& context, SessionId id);

}  // namespace superagent::engine
