#pragma once

#include "core/identity.hpp"

namespace superagent::engine {

// Whether it refers to other threads, has files or replies in a review's thread. Then a worker that
// has its thread already needs a brief all the same.
bool needs_more_than_its_words(Context& context, const TriggerRecord& trigger);

}  // namespace superagent::engine
