#include "tickets/lifecycle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/triggers.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "sessions/router_inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/plans.hpp"
#include "tickets/state.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

// Whoever asked, and the reviewers, must not go on waiting for a ticket that was stopped.
std::vector<ThreadId> concerned_threads(Context& context, const Ticket& ticket) {
  auto threads = owed_threads(context, ticket);
  const auto add = [&](ThreadId thread) {
    if (std::ranges::count(threads, thread) == 0) threads.push_back(thread);
  };
  add(ticket.thread);
  for (const PullRecord& pull : context.store.pulls_of(ticket.id)) {
    if (pull.open) add(pull.thread);
  }
  return threads;
}

void end_and_tell(Context& context, TicketId id, TicketState state, const std::string& detail,
                  const std::string& text, ThreadId already_told, const std::string& output = {}) {
  const auto ticket = context.store.get<Ticket>(id);
  if (!ticket.open()) return;
  const std::string next = "\n\n" + how_to_go_on(context, ticket);
  for (const ThreadId thread : state == TicketState::stopped ? concerned_threads(context, ticket)
                                                             : threads_to_tell(context, ticket)) {
    if (ticket.silent || thread == already_told) continue;
    say(context, thread, fitted(context, thread, text + fenced(output), id.str(), next) + next, id);
  }
  apply_event(context, id, ticket_event::End{state, detail});
  tell_router(context, ticket.audience, id.str(), text);
}

}  // namespace

Ticket open_ticket(Context& context, const TriggerRecord& request, const Assignment& assignment,
                   const std::string& reason) {
  Store& store = context.store;
  const std::string& repository = assignment.repository;
  const auto thread = store.get<ThreadRecord>(request.thread);
  const bool silent = !request.is_explicit();
  Ticket ticket{.repository = repository,
                .audience = thread.audience,
                .origin = request.id,
                .thread = request.thread,
                .requester = request.sender,
                .mandate = assignment.mandate,
                .priority = silent ? Priority::speculative : Priority::asked,
                .speculative = silent,
                .silent = silent,
                .created_at = context.now(),
                .updated_at = context.now()};
  ticket.model = assignment.model;
  ticket.base_branch = assignment.base;
  // Only an explicit request vouches for someone's commits.
  const auto brief = store.find<BriefRecord>(BriefId{request.id.value()});
  if (brief && brief->brief.pull && brief->brief.pull->open && !silent &&
      repository == thread.repository) {
    ticket.subject = brief->brief.pull;
  }
  // An agent runs in a sandbox, which only a repository has.
  if (!repository.empty()) ticket.agent = context.settings.of(repository).agent;
  store.insert(ticket);

  Session session{.role = ticket.agent.empty() ? SessionRole::worker : SessionRole::agent,
                  .audience = ticket.audience,
                  .ticket = ticket.id};
  store.insert(session);
  ticket.session = session.id;
  ticket.name = ticket_name(assignment.name);
  while (store.has_ticket_named(repository, ticket.name))
    ticket.name += fmt::format("-{}", ticket.id.value());
  store.update(ticket);

  // `write_mandate` fills in its text later. It is added now so that it is the worker's first
  // input.
  add_input(context, {.session = session.id, .kind = InputKind::mandate});
  follow_plan(context, ticket, request, assignment.mandate);
  store.set_subscription(ticket.id, request.thread, true);
  store.index(Searchable::ticket, ticket.id.value(), searchable_text(store, ticket));
  set_fate(context, request.id, Fate::accepted, reason, ticket.id);
  catch_up_thread(context, request.thread, request.id);
  log::info("{} is opened for {} in {}", label_of(ticket), request.id.str(), repository);
  return ticket;
}

bool may_speculate(Context& context) {
  const Time midnight = std::chrono::floor<std::chrono::days>(context.now());
  return context.store.count_speculative_tickets(midnight) <
         context.settings.budget.daily_silent_tickets;
}

void acknowledge(Context& context, TicketId id, const TriggerRecord& request,
                 const std::string& text) {
  end_silence(context, id, request);
  const auto ticket = context.store.get<Ticket>(id);
  const PostId post = say(context, request.thread,
                          text.empty() ? fmt::format("On it, as {}.", label_of(ticket)) : text, id);
  if (!ticket.acknowledgement)
    context.change<Ticket>(id, [&](Ticket& stored) { stored.acknowledgement = post; });
}

void end_silence(Context& context, TicketId id, const TriggerRecord& request) {
  if (!context.store.get<Ticket>(id).silent) return;
  const auto ticket = context.change<Ticket>(id, [&](Ticket& stored) {
    stored.silent = stored.speculative = false;
    if (request.thread == stored.thread) stored.requester = request.sender;
    stored.priority = Priority::asked;
  });
  add_notice(context, ticket.session, id.str(),
             "This ticket is no longer silent: people now know of it.", false);
}

void wake_ticket(Context& context, TicketId id, Priority priority) {
  context.change<Ticket>(id, [&](Ticket& stored) {
    if (stored.silent) return;
    stored.priority =
        stored.state == TicketState::waiting ? priority : std::min(priority, stored.priority);
  });
  apply_event(context, id, ticket_event::Wake{});
}

void give_note(Context& context, TicketId id, const std::string& cause, const std::string& text) {
  add_input(context, {.session = context.store.get<Ticket>(id).session,
                      .kind = InputKind::note,
                      .line = notice_line(cause, text)});
  wake_ticket(context, id, Priority::asked);
}

void hold_back(Context& context, TicketId id, Hold hold, const std::string& text) {
  const auto ticket = context.store.get<Ticket>(id);
  // Nobody knows of a silent ticket, so nobody would let it go on.
  if (ticket.silent) {
    apply_event(context, id, ticket_event::End{TicketState::stopped, text});
    return;
  }
  for (const ThreadId thread : threads_to_tell(context, ticket)) say(context, thread, text, id);
  apply_event(context, id, ticket_event::Pause{hold, text});
}

void stop_ticket(Context& context, TicketId id) {
  end_and_tell(context, id, TicketState::stopped, "stopped by the operator",
               label_of(context.store.get<Ticket>(id)) + " was stopped by the operator.", {});
}

void stop_ticket(Context& context, TicketId id, const TriggerRecord& request) {
  const auto ticket = context.store.get<Ticket>(id);
  // Returned to the Router, these would start again what was just stopped.
  for (const Input& input : context.store.inputs(ticket.session, InputState::unread)) {
    if (!input.trigger || context.store.get<TriggerRecord>(input.trigger).thread != request.thread)
      continue;
    context.store.erase<Input>(input.id);
    set_fate(context, input.trigger, Fate::stopped, "withdrawn by " + request.id.str(), id);
  }
  // Those in its other threads may not be meant to know who asked.
  end_and_tell(context, id, TicketState::stopped, "stopped by " + request.id.str(),
               label_of(ticket) + " was stopped on request.", request.thread);
}

// Lines after the first are some program's output. People get them as code, and the Router, which
// would take them for the system's words, does not get them.
void fail_ticket(Context& context, TicketId id, const std::string& why) {
  const auto cause = why.substr(0, why.find('\n'));
  const std::string output{trim(std::string_view{why}.substr(cause.size()))};
  log::warning("{} failed: {}", id.str(), head_and_tail(why, 3000));
  end_and_tell(
      context, id, TicketState::failed, first_words(cause, 500),
      fmt::format("I could not finish {}. {}", label_of(context.store.get<Ticket>(id)), cause), {},
      output);
}

}  // namespace superagent::engine
