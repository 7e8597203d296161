#pragma once

#include "core/context.hpp"
#include "superagent/ports/forge.hpp"

namespace superagent::engine {

// Whose branch it is. Refuses a person's, unless its pull request's author has asked for this.
Result<Rewriting> allowed_rewriting(Context& context, const Ticket& ticket);

// Those on its branch that the agent made. None count on a person's branch.
std::vector<std::string> own_commits_of(Context& context, const Ticket& ticket);

}  // namespace superagent::engine
