#pragma once

#include "core/context.hpp"

// "Plan first": nothing is published until whoever said so has agreed.
namespace superagent::engine {

// For each message that a ticket gets, the first one included. `goal` is the Router's mandate.
void follow_plan(Context& context, const Ticket& ticket, const TriggerRecord& words,
                 std::string_view goal = {});
// If a plan is wanted, takes the report that is going out for it, and says how to agree.
std::optional<std::string> show_plan(Context& context, const Ticket& ticket);
// Does nothing before a plan has been shown.
void agree_to_plan(Context& context, const Ticket& ticket);
Result<> check_plan(const Session& worker);

}  // namespace superagent::engine
