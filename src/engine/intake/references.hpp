#pragma once

#include <string>
#include <vector>

#include "core/targets.hpp"

namespace superagent::engine {

struct Reference {
  Thread thread;
  Access access = Access::granted;  // Never `none`.
  std::string relation;             // As in LinkedThread.
};

// The first few threads that come with a request: those that it names, then from `brief` its
// thread's parent, those that the opening text names, and sub-issues.
std::vector<Reference> references_of(Context& context, const TriggerRecord& request,
                                     const Brief& brief);

}  // namespace superagent::engine
