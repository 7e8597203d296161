#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Gives a trigger to the tickets that follow its thread, with no Router request.
void pass_through(Context& context, const TriggerRecord& trigger, bool wakes);

}  // namespace superagent::engine
