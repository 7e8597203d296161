#pragma once

#include <string>

#include "core/attempt.hpp"

namespace superagent::engine {

// Who the trigger's sender is in `repository`, by this account or another that [people] joins to
// it.
void identify(Context& context, const Attempt& attempt, const TriggerRecord& trigger,
              const std::string& repository, const Done<Role>& done);

// The login of the owner of `account` on the repository's forge, if that is known.
std::string forge_login(Context& context, const Account& account, const std::string& repository);

}  // namespace superagent::engine
