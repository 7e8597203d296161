#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "superagent/base/json_fwd.hpp"

// What people asked the agent to keep in mind.
namespace superagent::engine {

Result<MemoryId> remember(Context& context, Memory memory);
void forget_unused_lessons(Context& context);
void forget(Context& context, const Memory& memory);

}  // namespace superagent::engine
