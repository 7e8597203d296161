#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

namespace superagent::engine {

// Fills in the worker's first input.
void write_mandate(Context& context, const Ticket& ticket, const Checkout& checkout);

// The mandate, later instructions and the state of the work, for a compacted session.
std::vector<std::string> restate_ticket(Context& context, const Ticket& ticket);

}  // namespace superagent::engine
