#pragma once

#include <string>

#include "core/attempt.hpp"

namespace superagent::engine {

// Who the trigger's sender is in `repository`, by this account or another that [people] joins to
// it.
void identify(Context& context, const Attempt& attempt, const TriggerRecord& trigger,
              const std::string& repository, const Done<Role>& done);

}  // namespace superagent::engine
