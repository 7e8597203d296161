#pragma once

#include <string>

#include "core/context.hpp"

// The resident session of each audience.
namespace superagent::engine {

void offer_trigger(Context& context, const TriggerRecord& trigger);
void offer_report(Context& context, const Report& report);

// The Router no longer owes these an answer.
void withdraw_trigger(Context& context, TriggerId id);
void withdraw_report(Context& context, ReportId id);

// A line for its next batch. It wakes nobody.
void tell_router(Context& context, const std::string& audience, const std::string& id,
                 const std::string& text);

// While it cannot think: tells each requester `text` once, and posts reports as they were written.
void excuse_router(Context& context, SessionId id, const std::string& text);

// Gives up on all that it has read and not settled, and tells the requesters.
void abandon_batch(Context& context, SessionId id);

}  // namespace superagent::engine
