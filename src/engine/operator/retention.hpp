#pragma once

#include "core/context.hpp"

namespace superagent::engine {

void schedule_tidying(Context& context);

// Removes a small batch of what has outlived its retention, and comes back for more.
// Tickets, their reports and the triggers that led to something are kept for good.
void tidy(Context& context);

}  // namespace superagent::engine
