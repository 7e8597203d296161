#include "core/queries.hpp"

#include <algorithm>

#include "superagent/base/text.hpp"

namespace superagent::engine {

Ticket ticket_of(Context& context, CallRef call) {
  return context.store.get<Ticket>(context.store.get<Session>(call.session).ticket);
}

std::vector<Ticket> siblings_of(Context& context, const Ticket& ticket) {
  auto tickets = context.store.tickets_from(ticket.origin);
  std::erase_if(tickets, [&](const Ticket& one) { return one.repository == ticket.repository; });
  return tickets;
}

std::vector<SessionId> sessions_at_work(Context& context, const Ticket& ticket) {
  std::vector sessions{ticket.session};
  for (const Job& job : context.store.running_jobs(ticket.id)) {
    if (job.subagent) sessions.push_back(job.subagent);
  }
  return sessions;
}

std::vector<Input> read_inputs(Context& context, SessionId session) {
  auto inputs = context.store.inputs(session, InputState::settled);
  std::ranges::move(context.store.inputs(session, InputState::open), std::back_inserter(inputs));
  std::ranges::sort(inputs, {}, &Input::id);
  return inputs;
}

std::vector<Job> jobs_of(Context& context, const Session& session) {
  auto jobs = context.store.running_jobs(session.ticket);
  std::erase_if(jobs, [&](const Job& job) { return job.session != session.id; });
  return jobs;
}

std::optional<PullRecord> latest_pull(Context& context, TicketId ticket) {
  auto pulls = context.store.pulls_of(ticket);
  if (pulls.empty()) return std::nullopt;
  return pulls.back();
}

bool has_open_pull(Context& context, const Ticket& ticket) {
  return std::ranges::any_of(context.store.pulls_of(ticket.id), &PullRecord::open);
}

bool in_place(const Ticket& ticket) {
  return ticket.subject && !ticket.subject->from_fork && ticket.branch == ticket.subject->branch;
}

std::optional<std::string> searchable_text(const TriggerRecord& trigger) {
  // An edit must not reach a model behind the back of whoever asked about the first text.
  if (trigger.kind == TriggerKind::edited) return std::nullopt;
  std::string text = trigger.text + "\n" + trigger.sender;
  for (const InlineComment& comment : trigger.comments) text += "\n" + comment.text;
  return text;
}

std::string searchable_text(Store& store, const Ticket& ticket) {
  return join({ticket.name, ticket.mandate, store.get<ThreadRecord>(ticket.thread).title,
               clip(store.get<TriggerRecord>(ticket.origin).text, 2000)},
              " · ");
}

std::string searchable_text(const Job& job) {
  return head_and_tail(job.command + "\n" + job.output, 2000);
}

}  // namespace superagent::engine
