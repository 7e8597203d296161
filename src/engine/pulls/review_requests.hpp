#pragma once

#include "core/context.hpp"

// Asking people to review the agent's own pull request, and reminding them once.
namespace superagent::engine {

// The requester and the code owners.
std::vector<std::string> first_reviewers(Context& context, const Ticket& ticket,
                                         const Publication& publication);
// Asks PullRecord::to_ask, unless it is a draft.
void request_review(Context& context, PullId id);
void remind_reviewers(Context& context, PullId id);

}  // namespace superagent::engine
