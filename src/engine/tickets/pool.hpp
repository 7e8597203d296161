#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

// Which machines may hold a ticket's workspace, and what happens while they are offline.
namespace superagent::engine {

// The daemon's own machine has the empty name.
std::vector<std::string> possible_homes(const Settings& settings, const Ticket& ticket);
int slots_of(const Settings& settings, const std::string& machine);
bool is_offline(Context& context, const Ticket& ticket, const std::string& machine);

// The ticket's own machine did not answer. It stays offline until a probe says otherwise.
void lose_machine(Context& context, TicketId id, const Error& error);
// Queues the tickets that wait for any home, since one may now fit.
void reconsider_placements(Context& context);
// Holds it until one of its possible homes is back.
void wait_for_pool(Context& context, const Ticket& ticket);

}  // namespace superagent::engine
