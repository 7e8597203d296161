#include "tickets/state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/queries.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "tickets/jobs.hpp"

namespace superagent::engine {
namespace {

void write_takeover(Context& context, TicketId id, const std::optional<Stage>& after) {
  if (!after) return context.store.erase<TakeoverRecord>(id);
  const auto stored = context.store.find<TakeoverRecord>(id);
  auto record = stored.value_or(TakeoverRecord{id});
  std::tie(record.state, record.reason, record.hold, record.detail) =
      std::tie(after->state, after->reason, after->hold, after->detail);
  stored ? context.store.update(record) : context.store.insert(record);
}

Ticket write_stage(Context& context, TicketId id, const Stage& stage) {
  log::info("{} is {}{}{}", id.str(), name_of(stage.state), stage.detail.empty() ? "" : ": ",
            stage.detail);
  clear_alarm(context, {AlarmKind::evict, id.value()});
  return context.change<Ticket>(id, [&](Ticket& ticket) {
    ticket.state = stage.state;
    ticket.reason = stage.reason;
    ticket.hold = stage.hold;
    ticket.detail = log::redact(stage.detail);
    ticket.updated_at = context.now();
  });
}

void interrupt(Context& context, const Ticket& ticket, const std::string& why) {
  for (const EffectRecord& record : context.store.effects_of(ticket.id)) {
    // A pull request that may already exist must still be found and followed.
    const bool under_way = std::holds_alternative<effect::Propose>(record.effect) &&
                           (record.state == EffectState::running || record.doubtful);
    if (!under_way && record.state != EffectState::dead) retire(context, record.id);
  }
  for (const SessionId session : sessions_at_work(context, ticket)) {
    interrupt_session(context, session, why);
  }
  for (const Job& job : context.store.running_jobs(ticket.id)) {
    // A subagent goes on later, but no call is left to wait for a reviewer.
    if (!job.subagent || context.store.get<Session>(job.subagent).reviewing)
      abandon_job(context, job.id, why);
  }
}

void end_jobs(Context& context, const Ticket& ticket, const std::string& why) {
  for (const Job& job : context.store.running_jobs(ticket.id)) {
    if (job.subagent) interrupt_subagent(context, job, why);
    abandon_job(context, job.id, why);
  }
}

bool is_with_another_worker(Context& context, const Input& input) {
  return std::ranges::any_of(context.store.inputs_of(input.trigger), [&](const Input& other) {
    return other.session != input.session && context.store.get<Session>(other.session).ticket;
  });
}

void return_unread(Context& context, const Ticket& ticket) {
  for (const Input& input : context.store.inputs(ticket.session, InputState::unread)) {
    if (input.kind == InputKind::mandate) continue;
    context.store.erase<Input>(input.id);
    if (!input.trigger || is_with_another_worker(context, input)) continue;
    if (context.store.get<TriggerRecord>(input.trigger).role != Role::allowed) continue;
    return_to_router(
        context, input.trigger,
        fmt::format("{} ended ({}) before its worker read this", ticket.id.str(), ticket.detail));
  }
}

void clean_up(Context& context, const Ticket& ticket) {
  const TicketId id = ticket.id;
  clear_alarm(context, {AlarmKind::show_progress, id.value()});
  enqueue(context, session_lane(ticket.session), effect::RemoveWorkspace{id, ticket.machine});
  // Not any earlier, since it might have returned to one of these.
  for (const std::string& machine : ticket.left_machines) {
    if (machine != ticket.machine)
      enqueue(context, "removals " + machine, effect::RemoveWorkspace{id, machine});
  }
  clear_alarm(context, {AlarmKind::end_review, id.value()});
  context.change<Ticket>(id, [](Ticket& stored) {
    stored.left_machines.clear();
    stored.reviewed_commit.clear();
  });
  return_unread(context, ticket);
  context.store.erase_topics(id);
}

void act(Context& context, TicketAction action, const Ticket& before, const Ticket& ticket) {
  const std::string why = ticket.open() ? "the ticket was put on hold" : "the ticket ended";
  switch (action) {
    case TicketAction::interrupt:
      return interrupt(context, ticket, why);
    case TicketAction::end_jobs:
      return end_jobs(context, ticket, why);
    case TicketAction::close_sandbox:
      // A job on someone's computer may have begun while the ticket still waited for a slot.
      if (before.state != TicketState::working && context.store.effects_of(ticket.id).empty())
        return;
      return enqueue(context, session_lane(ticket.session), effect::CloseWorkspace{ticket.id});
    case TicketAction::schedule_eviction:
      return set_alarm(context, {AlarmKind::evict, ticket.id.value()},
                       context.now() + context.settings.evict_after);
    case TicketAction::clean_up:
      return clean_up(context, ticket);
  }
}

}  // namespace

TicketStatus status_of(Store& store, const Ticket& ticket) {
  TicketStatus status{{ticket.state, ticket.reason, ticket.hold, ticket.detail}};
  if (!ticket.taken_over()) return status;
  const auto takeover = store.get<TakeoverRecord>(ticket.id);
  status.suspended = {takeover.state, takeover.reason, takeover.hold, takeover.detail};
  return status;
}

Stage own_stage(Store& store, const Ticket& ticket) {
  const TicketStatus status = status_of(store, ticket);
  return status.suspended.value_or(status.stage);
}

Stage apply_event(Context& context, TicketId id, const TicketEvent& event) {
  const auto before = context.store.get<Ticket>(id);
  const TicketStatus status = status_of(context.store, before);
  const auto next = transition(status, event);
  if (!next) {
    throw std::logic_error{
        fmt::format("event {} of TicketEvent cannot happen to {}, which is {} ({})", event.index(),
                    id.str(), name_of(before.state), name_of(before.hold))};
  }
  if (next->status.suspended != status.suspended)
    write_takeover(context, id, next->status.suspended);
  const Stage& stage = next->status.stage;
  if (stage == status.stage && next->actions.empty()) return stage;

  const Ticket ticket = write_stage(context, id, stage);
  for (const TicketAction action : next->actions) act(context, action, before, ticket);
  return stage;
}

}  // namespace superagent::engine
