#include "tickets/slots.hpp"

#include "core/queue.hpp"
#include "sessions/inbox.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/relocation.hpp"

namespace superagent::engine {
namespace {

bool make_room(Context& context, const Ticket& next) {
  if (context.store.count_tickets(TicketState::working) < context.settings.max_workers) return true;
  if (next.silent) return false;
  const auto silent = context.store.working_silent_ticket();
  if (!silent) return false;
  requeue_ticket(context, silent->id, "it gave its slot to work that was asked for");
  return make_room(context, next);
}

}  // namespace

void fill_slots(Context& context) {
  while (const auto next = context.store.next_queued_ticket()) {
    if (context.store.fact(fact::paused) || !make_room(context, *next)) return;
    context.change<Ticket>(next->id, [&](Ticket& ticket) {
      ticket.state = TicketState::working;
      ticket.detail.clear();
      ticket.updated_at = context.now();
    });
    const bool restored = has_lost_mirror(context, next->id);
    if (!next->launched || restored) {
      enqueue(context, session_lane(next->session), effect::CheckOut{next->id}, next->id);
    }
    if (!next->launched) continue;
    // A ticket that was paused while it rested has nothing to wake it, yet must not keep the slot.
    context.change<Session>(next->session,
                            [&](Session& session) { session.state = SessionState::due; });
    if (restored) {
      add_notice(context, next->session, next->id.str(),
                 "The system was restored from a backup, and the workspace was rebuilt from your "
                 "last published commit, or else from where you started. All other work is gone.",
                 false);
    } else if (!context.store.has_waking_input(next->session)) {
      add_notice(
          context, next->session, next->id.str(),
          "The ticket was on hold and now goes on. Its sandbox was restarted, with its files kept.",
          false);
    }
    context.stirred.insert(next->session);
  }
}

}  // namespace superagent::engine
