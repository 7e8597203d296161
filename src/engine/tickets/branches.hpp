#pragma once

#include <string>

#include "core/context.hpp"
#include "superagent/ports/forge.hpp"

// Which branch a ticket works on, and which it goes into.
namespace superagent::engine {

// For its launch. Until then, its `base_branch` is what the request named, if anything.
CheckoutRequest first_checkout(Context& context, const Ticket& ticket);
CheckoutRequest later_checkout(Context& context, const Ticket& ticket);
// Sets the branch, the base and the commits to start from and to trust. Refuses an unknown base.
Result<> choose_branches(const Settings& settings, const Checkout& checkout, Ticket& ticket);

// The pull request that the ticket's branch feeds now, or zero.
int current_number(Context& context, const Ticket& ticket);
// Takes over that pull request's present base. Gives a line for the worker, if it has changed.
std::string follow_base(Context& context, TicketId id, const PullHead& pull);
// Gives the ticket a branch that it has not used.
void take_new_branch(Context& context, TicketId id);
// The same, if it has pushed nothing yet and `branch_prefix` has changed.
void follow_prefix(Context& context, const Ticket& ticket);

}  // namespace superagent::engine
