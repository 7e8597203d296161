#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// The store was restored without this ticket's mirror, and so without its workspace.
bool has_lost_mirror(Context& context, TicketId id);
void record_mirror(Context& context, TicketId id, const std::string& mirror);

// Sends working tickets that have lost their mirror back to the queue.
void requeue_restored_tickets(Context& context);

}  // namespace superagent::engine
