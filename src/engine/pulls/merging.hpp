#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Once the head is approved and green: brings the branch up to date if a rule demands that, and
// merges it if the operator wants that.
void merge_if_due(Context& context, const PullRecord& pull);
// Notes that the agent has moved the head to `commit`.
void move_head(PullRecord& pull, const std::string& commit);

}  // namespace superagent::engine
