#pragma once

#include <string>

#include "core/context.hpp"

// A request that is accepted for another repository than its own, or for several, gets its tickets
// together, once its sender's access to each is known.
namespace superagent::engine {

// Whether the sender's standing in the trigger's thread says nothing about `repository`.
bool needs_access(Context& context, const TriggerRecord& trigger, const std::string& repository);

// At the end of a Router's step, for all that it has left in Input::accepted.
void check_access_later(Context& context, SessionId session);

}  // namespace superagent::engine
