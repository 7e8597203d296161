#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "superagent/base/json_fwd.hpp"

namespace superagent::engine {

// The worker's first input.
Json describe_mandate(Context& context, const Ticket& ticket, const Checkout& checkout);
// Once the workspace is open.
void add_facts(const WorkspaceFacts& facts, Json& mandate);

// The mandate, later instructions and the state of the work, for a compacted session.
std::vector<std::string> restate_ticket(Context& context, const Ticket& ticket);

// [{name, description?}]: those that the ticket's requester may send it to.
Json visitable_machines(Context& context, const Ticket& ticket);
// Takes out of a described trigger the text of the private threads that it links to.
void withhold_private(Context& context, const Ticket& ticket, Json& trigger);

}  // namespace superagent::engine
