#pragma once

#include "core/attempt.hpp"

namespace superagent::engine {

Workspace workspace_of(const Settings& settings, const Ticket& ticket);
// The same, with what its outside agent needs mounted.
Workspace workspace_of(Context& context, const Ticket& ticket);

// Ends any outside agent of a ticket whose sandbox closes.
void dismiss_agents(const Attempt& attempt, TicketId ticket);

// As in Engine.
std::vector<RecentWorkspace> recent_workspaces(Context& context);
void note_setup(Context& context, TicketId id, const std::string& progress);

}  // namespace superagent::engine
