#pragma once

#include <string>

#include "core/context.hpp"

namespace superagent::engine {

Result<> take_over(Context& context, const Ticket& ticket, const std::string& mark,
                   const std::string& message);
// Gives a sentence for the operator. `changes` is empty if there are none.
Result<std::string> give_back(Context& context, TicketId id, const std::string& changes,
                              const std::string& message);

bool is_taken_over(Context& context, TicketId id);
// For one that is taken over, what it would wait for otherwise.
WaitReason own_wait_reason(Context& context, const Ticket& ticket);
// If the ticket is taken over, keeps this move until it is given back, and says so. A stop is not
// kept: it ends the take-over.
bool postpone_move(Context& context, TicketId id, Rest to, const std::string& detail);

}  // namespace superagent::engine
