#pragma once

#include "sessions/toolbox.hpp"

// Screenshots on a pull request, which are no part of its change.
namespace superagent::engine {

// The paths that a `publish` call names.
Result<std::vector<std::string>> pictures_of(const Ticket& ticket, const Call& call);

}  // namespace superagent::engine
