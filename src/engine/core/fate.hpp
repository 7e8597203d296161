#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Records what became of a trigger, for `superagent why`.
void seal(Context& context, TriggerId id, Fate fate, const std::string& reason,
          TicketId ticket = {});

}  // namespace superagent::engine
