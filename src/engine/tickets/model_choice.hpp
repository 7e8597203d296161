#pragma once

#include <string>

#include "core/context.hpp"

// Which of the operator's named models works on a ticket.
namespace superagent::engine {

// Refuses unless there is such a model, and `request` is an allowed person's and names it. So no
// stranger's text, and no model's own wish, can run up the bill.
Result<> check_model(Context& context, const std::string& name, const TriggerRecord& request);

void give_model(Context& context, TicketId id, const std::string& name);

// Gives a stuck ticket the model that the operator has for that, and says whether it did. One that
// has a named model keeps it, so this happens once. Its budget is not renewed.
bool move_up(Context& context, TicketId id);

}  // namespace superagent::engine
