#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// After each step: nudges a worker that keeps making the same few calls, and later pauses it.
// It is done here because a fast model would spend a budget between two rounds of the Watchdog.
void watch_for_loop(Context& context, const Session& session);

}  // namespace superagent::engine
