#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Puts a trigger into one worker's inbox.
void deliver(Context& context, TicketId ticket, const TriggerRecord& trigger, bool wakes,
             Priority priority = Priority::asked);

}  // namespace superagent::engine
