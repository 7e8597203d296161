#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Starts queued tickets while there are free slots. Silent work gives its slot up to any other.
void fill_slots(Context& context);

}  // namespace superagent::engine
