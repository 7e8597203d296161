#pragma once

#include <string>
#include <vector>

#include "core/identity.hpp"

namespace superagent::engine {

// The first few issues and pull requests that its text links to and its readers may see.
std::vector<Thread> linked_threads(Context& context, const TriggerRecord& trigger);

}  // namespace superagent::engine
