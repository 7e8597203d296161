#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

// Who hears of a ticket, and in what words.
namespace superagent::engine {

// The threads in which the worker has read something that it has not reported on.
std::vector<ThreadId> owed_threads(Context& context, const Ticket& ticket);

// Those, or else the ticket's own.
std::vector<ThreadId> threads_to_tell(Context& context, const Ticket& ticket);

// Tells them once for each `topic` and renewal.
void tell_once(Context& context, TicketId id, const std::string& topic, const std::string& text);
// "mention me with just the word `yes`", or what does that in `thread`.
std::string how_to_agree(Context& context, const Ticket& ticket, const ThreadRecord& thread);

}  // namespace superagent::engine
