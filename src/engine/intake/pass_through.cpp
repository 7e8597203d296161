#include "intake/pass_through.hpp"

#include <fmt/core.h>

#include "core/outbox.hpp"
#include "intake/routing.hpp"
#include "recall/describe.hpp"
#include "router/router.hpp"
#include "sessions/inbox.hpp"
#include "sessions/window.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/policy.hpp"
#include "tickets/directors.hpp"
#include "tickets/follow_through.hpp"
#include "tickets/followers.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/takeover.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t notice_bytes = 120;

// Whether this review bot may wake the worker once more.
bool spend_bot_round(Context& context, const Ticket& ticket) {
  if (ticket.bot_rounds >= context.settings.review_bot_rounds) return false;
  context.change<Ticket>(ticket.id, [](Ticket& stored) { ++stored.bot_rounds; });
  return true;
}

void explain_hold(Context& context, const Ticket& ticket, ThreadId thread) {
  if (!context.first_time(ticket.id.str() + "/held " + thread.str())) return;
  say(context, thread,
      fmt::format("I have kept this for {}, which is paused{}", label_of(ticket),
                  is_taken_over(context, ticket.id)
                      ? " while the operator has a shell in its workspace."
                      : ". To go on, mention me with just the word `continue`."),
      ticket.id);
}

// Says whether the worker was woken.
bool pass_to(Context& context, const Ticket& ticket, const TriggerRecord& trigger, bool wakes) {
  if (is_forge_news(trigger.kind)) {
    return follow_news(context, ticket, trigger);
  }
  if (trigger.kind == TriggerKind::review) follow_review(context, ticket, trigger);
  if (trigger.role == Role::review_bot && !(wakes && spend_bot_round(context, ticket)))
    return false;
  if (trigger.is_explicit() && ticket.silent) acknowledge(context, ticket.id, trigger, "");
  deliver(context, ticket.id, trigger, wakes,
          trigger.role == Role::allowed ? Priority::asked : Priority::upkeep);
  return wakes;
}

}  // namespace

void deliver(Context& context, TicketId id, const TriggerRecord& trigger, bool wakes,
             Priority priority) {
  const auto brief = context.store.find<BriefRecord>(BriefId{trigger.id.value()});
  const auto ticket = context.change<Ticket>(id, [&](Ticket& stored) {
    if (trigger.role == Role::allowed && wakes) stored.red_pushes = 0;
    if (stored.subject && stored.thread == trigger.thread && trigger.is_explicit() && brief &&
        brief->brief.pull) {
      stored.subject = brief->brief.pull;
    }
  });
  add_director(context.store, id, trigger);
  // Dozens of asides can wait for one request.
  const auto room = inline_bytes(context, SessionRole::worker) / (wakes ? 1 : 12);
  Json line = describe_trigger(context.store, trigger, room);
  const bool encloses = trigger.kind == TriggerKind::mail && brief && brief->brief.notes.size() > 1;
  if (encloses) line["context"] = describe_brief(*brief, trigger.item, room);
  add_input(context, {.session = ticket.session,
                      .kind = wakes ? InputKind::trigger : InputKind::notice,
                      .wakes = wakes,
                      .trigger = wakes ? trigger.id : TriggerId{},
                      .line = dump_json(line),
                      .images = encloses ? brief->brief.images : std::vector<Image>{}});
  if (wakes) wake_ticket(context, id, priority);
  if (trigger.is_explicit() && ticket.held_back()) explain_hold(context, ticket, trigger.thread);
}

void pass_through(Context& context, const TriggerRecord& trigger, bool wakes) {
  std::vector<std::string> woken;
  TicketId last;
  for (const Ticket& ticket : followers_of(context, trigger)) {
    if (pass_to(context, ticket, trigger, wakes)) woken.push_back(ticket.id.str());
    last = ticket.id;
  }
  if (woken.empty()) {
    return seal(context, trigger.id, Fate::context, trigger.reason + "; it needs no model", last);
  }
  seal(context, trigger.id, Fate::delivered, trigger.reason, last);
  const bool trusted = trigger.role == Role::allowed;
  tell_router(context, context.store.get<ThreadRecord>(trigger.thread).audience, trigger.id.str(),
              fmt::format("A {} from {} went straight to {}{}", name_of(trigger.kind),
                          trigger.sender, join(woken, ", "),
                          trusted ? ": " + first_words(trigger.text, notice_bytes) : "."));
}

}  // namespace superagent::engine
