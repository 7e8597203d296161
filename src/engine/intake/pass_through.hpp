#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Gives a trigger to the tickets that follow its thread, with no Router request.
void pass_through(Context& context, const TriggerRecord& trigger, bool wakes);

// Puts a trigger into one worker's inbox.
void deliver(Context& context, TicketId ticket, const TriggerRecord& trigger, bool wakes,
             Priority priority = Priority::asked);

}  // namespace superagent::engine
