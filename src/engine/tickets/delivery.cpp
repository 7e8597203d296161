#include "tickets/delivery.hpp"

#include <fmt/core.h>

#include "core/audiences.hpp"
#include "core/directors.hpp"
#include "core/outbox.hpp"
#include "present/describe.hpp"
#include "present/follow_up.hpp"
#include "present/input_line.hpp"
#include "present/mandate.hpp"
#include "present/room.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/plans.hpp"
#include "tickets/reviewing.hpp"

namespace superagent::engine {

namespace {

void explain_hold(Context& context, const Ticket& ticket, ThreadId thread) {
  if (!context.store.add_topic(ticket.id, "held " + thread.str())) return;
  say(context, thread,
      fmt::format("I have kept this for {}, which is paused{}", label_of(ticket),
                  ticket.taken_over() ? " while the operator has a shell in its workspace."
                                      : ". To go on, mention me with just the word `continue`."),
      ticket.id);
}

}  // namespace

void deliver(Context& context, TicketId id, const TriggerRecord& trigger, bool wakes,
             Priority priority) {
  const auto brief = context.store.find<BriefRecord>(BriefId{trigger.id.value()});
  const auto ticket = context.change<Ticket>(id, [&](Ticket& stored) {
    if (trigger.role == Role::allowed && wakes) stored.red_pushes = 0;
    if (trigger.is_explicit() && is_unasked_review(stored)) {
      stored.speculative = false;
      stored.requester = trigger.sender;
    }
    if (stored.subject && stored.thread == trigger.thread && trigger.is_explicit() && brief &&
        brief->brief.pull) {
      stored.subject = brief->brief.pull;
    }
  });
  add_director(context.store, id, trigger);
  if (trigger.is_explicit()) {
    context.change<Session>(
        ticket.session, [](Session& stored) { stored.issues_updated = stored.issues_opened = 0; });
  }
  // Dozens of asides can wait for one request.
  const auto room = wakes ? inline_bytes(context, SessionRole::worker, trigger)
                          : inline_bytes(context, SessionRole::worker) / 12;
  Json line = describe_trigger(context.store, trigger, room);
  const bool encloses = trigger.kind == TriggerKind::mail && brief && brief->brief.notes.size() > 1;
  if (encloses) line["context"] = describe_brief(*brief, trigger.item, room);
  withhold_private(context, ticket, line);
  if ((encloses || !trigger.is_explicit()) && is_private_to(context, ticket, trigger.thread)) {
    note_private_reading(context, id, trigger.thread);
  }
  if (wakes && !context.store.pulls_of(id).empty() && context.store.add_topic(id, "follow-up")) {
    add_input(context, {.session = ticket.session, .wakes = false, .line = follow_up_line(id)});
  }
  add_input(context,
            {.session = ticket.session,
             .kind = wakes ? InputKind::trigger : InputKind::notice,
             .wakes = wakes,
             .trigger = wakes ? trigger.id : TriggerId{},
             .line = input_line(line),
             .images = brief && (encloses || wakes) ? brief->brief.images : std::vector<Image>{}});
  if (wakes) follow_plan(context, ticket, trigger);
  if (wakes) wake_ticket(context, id, priority);
  if (trigger.is_explicit() && ticket.held_back()) explain_hold(context, ticket, trigger.thread);
}

}  // namespace superagent::engine
