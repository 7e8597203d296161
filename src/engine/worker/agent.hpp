#pragma once

#include <optional>
#include <vector>

#include "core/context.hpp"
#include "superagent/ports/agent.hpp"

// Workers whose steps an outside coding agent takes.
namespace superagent::engine {

// Null if the ticket has none, or the config no longer names it.
Agent* agent_of(Context& context, const Ticket& ticket);

// What the agent has not been given yet. One that is not running gets where the ticket stands.
std::vector<Message> news_for_agent(Context& context, const Session& session, const Agent& agent);
// Notes that the history so far has been given.
void mark_as_told(Context& context, SessionId id);

// Ends the agent's stretch if an input or the operator's pause should not wait for it.
void hurry_agent_if_due(Context& context, const Session& session);
// For when the ticket's sandbox closes.
void dismiss_agents(Context& context, TicketId ticket);

}  // namespace superagent::engine
