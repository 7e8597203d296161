#pragma once

#include "core/context.hpp"
#include "superagent/ports/agent.hpp"

// Workers whose steps an outside coding agent takes.
namespace superagent::engine {

// Null if the ticket has none, or the config no longer names it.
Agent* agent_of(Context& context, const Ticket& ticket);

// For when the ticket's sandbox closes.
void dismiss_agents(Context& context, TicketId ticket);

}  // namespace superagent::engine
