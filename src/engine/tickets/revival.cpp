#include "tickets/revival.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/queries.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "sessions/router_inbox.hpp"
#include "tickets/state.hpp"

namespace superagent::engine {

bool is_unfinished(const Ticket& ticket) {
  return !ticket.open() &&
         (ticket.state != TicketState::done || (ticket.kept && ticket.kept->exists()));
}

Result<> check_revival(Context& context, const Ticket& ticket) {
  if (ticket.tidied > 1) {
    return refuse(label_of(ticket) + " ended so long ago that its history is gone.",
                  "Ask for the work anew.");
  }
  const TicketId other = context.store.get<TriggerRecord>(ticket.origin).ticket;
  if (other != ticket.id &&
      std::ranges::count(siblings_of(context, ticket), other, &Ticket::id) == 0) {
    return refuse(label_of(ticket) + " has handed its request on" +
                  (other ? " to " + other.str() : "") + ".");
  }
  const auto repository = context.store.repository(ticket.repository);
  if (repository && !(repository->listed && context.catalog.has_forge(repository->forge))) {
    return refuse(fmt::format("{} cannot go on, since {} is no longer configured.",
                              label_of(ticket), ticket.repository),
                  "The operator must add it again first.");
  }
  return {};
}

void revive_ticket(Context& context, TicketId id, const std::string& why) {
  context.change<Ticket>(id, [](Ticket& stored) {
    stored.requests = stored.red_pushes = 0;
    stored.usd = 0;
  });
  reopen_ticket(context, id, why);
}

void reopen_ticket(Context& context, TicketId id, const std::string& why) {
  const auto ticket = context.change<Ticket>(id, [](Ticket& stored) {
    stored.tidied = 0;
    if (!stored.silent) stored.priority = Priority::asked;
  });
  context.change<Session>(ticket.session, [](Session& session) {
    session.strikes = session.reminders = session.repeats = session.overflows = 0;
    session.window = 0;
    session.restarted = false;
  });
  if (ticket.launched) {
    add_notice(context, ticket.session, id.str(),
               fmt::format("This ticket had ended ({}), and now goes on: {}. Its jobs were ended. "
                           "Take up the work where you left it.",
                           ticket.detail, why),
               true);
  }
  apply_event(context, id, ticket_event::Revive{});
  tell_router(context, ticket.audience, id.str(),
              fmt::format("{} goes on: {}.", label_of(ticket), why));
}

void retry_ticket(Context& context, TicketId id, const std::string& why) {
  revive_ticket(context, id, why);
  const auto read = read_inputs(context, context.store.get<Ticket>(id).session);
  if (!read.empty()) set_state(context, read.front().id, InputState::open);
}

}  // namespace superagent::engine
