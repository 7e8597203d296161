#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

// A ticket's beginning and end, and what people are told of them.
namespace superagent::engine {

// Queues a ticket for `request`. Silent unless that is explicit.
Ticket open_ticket(Context& context, const TriggerRecord& request, const Assignment& assignment,
                   const std::string& reason);
// Whether today's cap on work that nobody asked for leaves room for more.
bool may_speculate(Context& context);

// Posts `text`, or a default, as the answer to a request that the ticket has taken on.
void acknowledge(Context& context, TicketId id, const TriggerRecord& request,
                 const std::string& text);
// Makes a silent ticket an ordinary one of the request's sender.
void end_silence(Context& context, TicketId id, const TriggerRecord& request);

// Queues a waiting ticket, unless it is held back.
void wake_ticket(Context& context, TicketId id, Priority priority);
// An instruction from inside the system, which wakes the worker.
void give_note(Context& context, TicketId id, const std::string& cause, const std::string& text);

// Pauses it until someone lets it go on, and tells them `text`.
void hold_back(Context& context, TicketId id, Hold hold, const std::string& text);

// These also tell whoever waits for an answer. This one is the operator's.
void stop_ticket(Context& context, TicketId id);
// The caller answers in the request's own thread, where it also withdraws what was still unread.
void stop_ticket(Context& context, TicketId id, const TriggerRecord& request);
void fail_ticket(Context& context, TicketId id, const std::string& why);

}  // namespace superagent::engine
