#include "worker/visits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/directors.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "tickets/state.hpp"
#include "tickets/telling.hpp"
#include "tickets/workspace.hpp"
#include "worker/jobs.hpp"

namespace superagent::engine {
namespace {

bool owes_an_answer(Store& store, const Ticket& ticket) {
  return std::ranges::any_of(
      store.inputs(ticket.session, InputState::open), [&](const Input& input) {
        if (input.kind == InputKind::mandate)
          return store.get<TriggerRecord>(ticket.origin).is_explicit();
        return input.trigger && store.get<TriggerRecord>(input.trigger).role == Role::allowed;
      });
}

// A model can be talked into anything by whoever it has listened to, so all of them must be listed.
// And once they have had their answer, nothing that a check prints may lead back there.
Result<> check_visit(Context& context, const Ticket& ticket, const std::string& name) {
  const auto machine = context.settings.machines.find(name);
  if (machine == context.settings.machines.end() || machine->second.allow.empty()) {
    return refuse(fmt::format("there is no machine `{}`.", clip(name, 40)),
                  "Name one of the mandate's `machines`, or leave `machine` out.");
  }
  for (const Account& director : directors_of(context.store, ticket)) {
    if (may_visit(context.settings, machine->second, director)) continue;
    return refuse(
        fmt::format("{} has directed this ticket and may not use the machine `{}`.",
                    director.source.empty()
                        ? "an unverified or edited message in the name of " + director.login
                        : director.login,
                    name),
        "Someone who may use it must ask for that part as a new task, in a new comment.");
  }
  if (owes_an_answer(context.store, ticket)) return {};
  return refuse(
      fmt::format("the machine `{}` may be used only for an unanswered request from "
                  "someone on its `allow` list.",
                  name));
}

bool is_stranded(const EffectRecord& record) {
  return std::holds_alternative<effect::Reach>(record.effect) && record.attempts > 0;
}

bool is_at_rest(Context& context, SessionId id) {
  const auto session = context.store.get<Session>(id);
  if (session.state == SessionState::idle) return !context.store.has_waking_input(id);
  return session.state == SessionState::calling && session.call_pending && !session.awaited_job;
}

}  // namespace

Result<> check_place(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  if (call.session.reviewing && !call.text("machine").empty())
    return refuse("a reviewer has only its sandbox.");
  if (!call.text("machine").empty()) return check_visit(context, ticket, call.text("machine"));
  if (!ticket.repository.empty()) return {};
  return refuse("this ticket has no workspace.", "Name one of the mandate's `machines`.");
}

Workspace place_of(Context& context, const Session& session, const std::string& machine) {
  const auto ticket = context.store.get<Ticket>(session.ticket);
  if (machine.empty()) {
    Workspace workspace = workspace_of(context, ticket);
    workspace.scratch = session.reviewing.has_value();
    if (session.reviewing) workspace.commit = session.reviewing->publication.commit;
    return workspace;
  }
  return {.ticket = ticket.id,
          .author_name = ticket.author_name,
          .author_email = ticket.author_email,
          .machine = machine};
}

std::optional<EffectRecord> stranded_in(Context& context, const std::string& lane) {
  const auto first = context.store.first_in_lane(lane);
  return first && is_stranded(*first) ? first : std::nullopt;
}

bool give_up_visit(Context& context, const Session& session) {
  const auto wait = stranded_in(context, visit_lane(session.id));
  if (!wait) return false;
  retire(context, wait->id);
  finish_call(context, {session.id, session.serial},
              refuse("not done: the machine is offline, and a message has come for you.",
                     "To go on waiting for it, make the call again."));
  return true;
}

void yield_if_stranded(Context& context, TicketId id) {
  const auto ticket = context.store.get<Ticket>(id);
  if (ticket.state != TicketState::working) return;
  std::string machine;
  for (const EffectRecord& record : context.store.effects_of(id)) {
    if (record.state == EffectState::dead) continue;
    // Closing the sandboxes must not overtake a try that is about to succeed.
    if (!is_stranded(record) || record.state == EffectState::running) return;
    machine = std::get<effect::Reach>(record.effect).machine;
  }
  const auto at_rest = [&](SessionId session) { return is_at_rest(context, session); };
  if (machine.empty() || !std::ranges::all_of(sessions_at_work(context, ticket), at_rest)) return;
  apply_event(context, id, ticket_event::Yield{WaitReason::machine, "offline: " + machine});
  tell_once(
      context, id, "offline " + machine,
      fmt::format("{} waits for the machine `{}`, which is offline. It goes on by itself when "
                  "that is back.",
                  label_of(ticket), machine));
}

void perform(Context& context, const Attempt& attempt, const effect::Reach& effect) {
  const auto caller = context.store.get<Session>(
      effect.job ? context.store.get<Job>(effect.job).session : effect.call.session);
  const auto ticket = context.store.get<Ticket>(caller.ticket);
  const auto conclude = [&context, effect, id = ticket.id, session = caller.id,
                         waited = attempt.failures() > 0](const Result<>& reached) -> Next {
    const auto now = context.store.get<Ticket>(id);
    const ErrorKind kind = reached ? ErrorKind::permanent : reached.error().kind;
    if (kind == ErrorKind::offline || kind == ErrorKind::uncertain) {
      context.dirty.insert({now.session, session});
      return fail(ErrorKind::transient, reached.error().cause, reached.error().remedy);
    }
    // What was said during the wait may call it off.
    if (reached && waited &&
        (has_unread_words(context, now.session) || context.store.fact(fact::paused))) {
      context.dirty.insert(now.session);
      return fail(ErrorKind::transient, "The machine is back, but its worker cannot go on yet.");
    }
    if (now.reason == WaitReason::machine) apply_event(context, id, ticket_event::Release{});
    if (reached) context.change<Ticket>(id, [](Ticket& stored) { stored.visited = true; });
    if (reached && effect.job) return go_on(effect::RunJob{effect.job});
    if (reached) return go_on(effect::UseFile{effect.call});
    if (effect.job) {
      finish_job(context, effect.job, {.ending = "not run: " + reached.error().message()});
    } else {
      finish_call(context, effect.call, std::unexpected{reached.error()});
    }
    return finished;
  };
  const auto done = [attempt, conclude](const Result<>& reached) {
    attempt.finish([conclude, reached] { return conclude(reached); });
  };
  // Days may have passed, in which the list has changed or someone else has spoken.
  if (const auto allowed = check_visit(context, ticket, effect.machine); !allowed) {
    return done(allowed);
  }
  if (caller.job && !context.store.get<Job>(caller.job).running) {
    return done(refuse("its subagent was stopped."));
  }
  attempt.machine().open(
      place_of(context, context.store.get<Session>(ticket.session), effect.machine), done);
}

}  // namespace superagent::engine
