#include "tickets/followers.hpp"

#include <algorithm>

#include "superagent/base/text.hpp"
#include "tickets/reviewing.hpp"
#include "tickets/revival.hpp"

namespace superagent::engine {

namespace {

constexpr int searched_tickets = 50;

std::vector<Ticket> steerable_by(Context& context, const TriggerRecord& trigger,
                                 std::vector<Ticket> tickets) {
  if (tickets.empty() || !context.catalog.has_channel(trigger.source)) return tickets;
  // Standing here says nothing about another repository. There only the requester's was checked.
  const auto repository = context.store.get<ThreadRecord>(trigger.thread).repository;
  std::erase_if(tickets, [&](const Ticket& ticket) {
    return !repository.empty() && !ticket.repository.empty() && ticket.repository != repository &&
           !equal_ignoring_case(ticket.requester, trigger.sender);
  });
  return tickets;
}

}  // namespace

std::vector<Ticket> followers_of(Context& context, const TriggerRecord& trigger) {
  auto tickets = context.store.subscribers(trigger.thread);
  std::erase_if(tickets,
                [&](const Ticket& ticket) { return passes_by_review(context, ticket, trigger); });
  return steerable_by(context, trigger, std::move(tickets));
}

std::vector<Ticket> last_unfinished_at(Context& context, const TriggerRecord& trigger) {
  auto tickets = steerable_by(context, trigger,
                              context.store.latest_tickets_of(trigger.thread, searched_tickets));
  std::erase_if(tickets, [](const Ticket& ticket) {
    return ticket.silent || !(ticket.open() || is_unfinished(ticket));
  });
  if (tickets.empty()) return tickets;
  const Time last = std::ranges::max(tickets, {}, &Ticket::updated_at).updated_at;
  std::erase_if(tickets,
                [&](const Ticket& ticket) { return ticket.open() || ticket.updated_at != last; });
  return tickets;
}

}  // namespace superagent::engine
