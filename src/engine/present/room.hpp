#pragma once

#include "core/context.hpp"

// How much of a model's window each thing that it reads may take.
namespace superagent::engine {

// For workers, the smallest of any model that a ticket may have.
std::int64_t window_of(const Context& context, SessionRole role);
// The most of one object or one tool result that is shown at once.
std::size_t inline_bytes(const Context& context, SessionRole role);
// The same for a trigger as an input. A request of a size that `check_length` passes comes whole.
std::size_t inline_bytes(const Context& context, SessionRole role, const TriggerRecord& trigger);
// The most that one step's results, or one batch of inputs, take together.
std::size_t step_bytes(const Context& context, SessionRole role);
// What the next tool result may take.
std::size_t room_left(const Context& context, const Session& session);

}  // namespace superagent::engine
