#include "effects/trouble.hpp"

#include <algorithm>

#include "intake/routing.hpp"
#include "pulls/second_look.hpp"
#include "router/router.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/pool.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

const std::string topic = "trouble";
constexpr int searched_effects = 1000;
constexpr int reviewers_tries = 5;
// A provider that turns a request down does so sooner.
constexpr Duration time_to_reject = 30s;

bool asks_model(const Effect& effect) {
  return std::holds_alternative<effect::AskModel>(effect) ||
         std::holds_alternative<effect::Summarise>(effect);
}

// How long a failure that may pass by itself goes untold. One of a forge or a chat often holds up
// the telling too, which then comes when it is no longer true.
Duration patience_with(const Effect& effect) { return asks_model(effect) ? 2min : 10min; }

// The session of that role that the effect serves, if any.
SessionId session_behind(Context& context, const Effect& effect, SessionRole role) {
  const SessionId id = std::visit(
      [](const auto& one) {
        if constexpr (requires { one.session; }) return one.session;
        return SessionId{};
      },
      effect);
  return id && context.store.get<Session>(id).role == role ? id : SessionId{};
}

TriggerId trigger_behind(const Effect& effect) {
  return std::visit(
      [](const auto& one) {
        if constexpr (requires { one.trigger; }) return one.trigger;
        return TriggerId{};
      },
      effect);
}

}  // namespace

void report_delay(Context& context, const EffectRecord& record, const Error& error) {
  const bool is_broken = error.kind == ErrorKind::needs_operator &&
                         std::holds_alternative<effect::OpenWorkspace>(record.effect);
  if ((error.kind == ErrorKind::offline || is_broken) && record.ticket &&
      !context.store.get<Ticket>(record.ticket).machine.empty()) {
    return lose_machine(context, record.ticket, error);
  }
  if (const SessionId reviewer = session_behind(context, record.effect, SessionRole::reviewer)) {
    if (error.kind == ErrorKind::needs_operator || record.attempts >= reviewers_tries ||
        context.now() - record.failing_since >= patience_with(record.effect)) {
      skip_review(context, reviewer, "the reviewer's model could not be reached");
    }
    return;
  }
  // Someone's computer may be off for days, and they have been told.
  if (std::holds_alternative<effect::Reach>(record.effect)) return;
  if (error.kind != ErrorKind::needs_operator &&
      context.now() - record.failing_since < patience_with(record.effect)) {
    return;
  }
  // The cause may name the operator's hosts and accounts, so it stays in `status`.
  const std::string text =
      "I cannot go on for now: something that I depend on is failing, and my operator can see what "
      "in `superagent status`. Your request is kept, and I will carry on once that is mended.";
  if (record.ticket) {
    tell_once(context, record.ticket, topic, text);
  } else if (const SessionId router = session_behind(context, record.effect, SessionRole::router)) {
    announce_router_delay(context, router, text);
  }
}

void note_recovery(Context& context, const EffectRecord& done) {
  const auto* step = std::get_if<effect::AskModel>(&done.effect);
  if (!step || step->trial || !done.ticket || !context.store.has_topic(done.ticket, topic) ||
      context.store.get<Session>(step->session).restarted) {
    return;
  }
  const auto still_fails = [&](const EffectRecord& other) {
    return other.ticket == done.ticket && other.state != EffectState::dead;
  };
  if (std::ranges::none_of(context.store.failing_effects(searched_effects), still_fails)) {
    context.store.erase_topics(done.ticket, topic);
  }
}

void clear_outlived_errors(Context& context) {
  for (EffectRecord& record : context.store.effects_in(EffectState::running)) {
    // A reply that stalls again looks just like one that is being written.
    const bool may_stall = record.doubtful && record.attempts > 1;
    if (record.error.empty() || !asks_model(record.effect) || may_stall ||
        context.now() - record.not_before < time_to_reject) {
      continue;
    }
    record.error.clear();
    context.store.update(record);
  }
}

void report_set_aside(Context& context, const EffectRecord& record) {
  if (record.ticket) {
    fail_ticket(context, record.ticket, "I ran into a fault of my own.");
  } else if (const SessionId router = session_behind(context, record.effect, SessionRole::router)) {
    abandon_batch(context, router);
  } else if (const TriggerId trigger = trigger_behind(record.effect)) {
    set_trigger_aside(context, trigger);
  }
}

}  // namespace superagent::engine
