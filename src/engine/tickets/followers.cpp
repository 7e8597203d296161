#include "tickets/followers.hpp"

#include "superagent/base/text.hpp"

namespace superagent::engine {

std::vector<Ticket> followers_of(Context& context, const TriggerRecord& trigger) {
  auto tickets = context.store.subscribers(trigger.thread);
  if (tickets.empty() || !context.channel_of(trigger.source)) return tickets;
  // Standing here says nothing about another repository. There only the requester's was checked.
  const auto repository = context.store.get<ThreadRecord>(trigger.thread).repository;
  std::erase_if(tickets, [&](const Ticket& ticket) {
    return !repository.empty() && !ticket.repository.empty() && ticket.repository != repository &&
           !equal_ignoring_case(ticket.requester, trigger.sender);
  });
  return tickets;
}

}  // namespace superagent::engine
