#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Stores each trigger once, with the cursors, and sends the new ones on their way.
Tally take_in(Context& context, const Delivery& delivery);

// What `search` finds it by, if at all.
std::optional<std::string> searchable_text(const TriggerRecord& trigger);

// The stored thread, made or brought up to date.
ThreadRecord know_thread(Context& context, const Thread& thread);

}  // namespace superagent::engine
