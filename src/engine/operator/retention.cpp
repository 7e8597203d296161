#include "operator/retention.hpp"

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "pulls/audit.hpp"
#include "recall/memory.hpp"
#include "superagent/store/overview.hpp"

namespace superagent::engine {
namespace {

constexpr int tickets_per_batch = 5;
constexpr int rows_per_batch = 500;
const std::string tidied_through = "tidied through";

// Each of these says whether it filled its batch.
bool discard_outputs(Context& context) {
  const auto tickets = context.store.ended_tickets(
      0, context.now() - context.settings.retention.outputs, tickets_per_batch);
  for (const Ticket& ticket : tickets) {
    effect::DiscardOutputs discard;
    for (const Job& job : context.store.latest_jobs(ticket.id, -1)) discard.jobs.push_back(job.id);
    enqueue(context, "tidy", discard);
    context.change<Ticket>(ticket.id, [](Ticket& stored) { stored.tidied = 1; });
  }
  return tickets.size() == tickets_per_batch;
}

bool erase_transcripts(Context& context, Time before) {
  Store& store = context.store;
  const auto tickets = store.ended_tickets(1, before, tickets_per_batch);
  for (const Ticket& ticket : tickets) {
    for (const Job& job : store.latest_jobs(ticket.id, -1)) {
      store.unindex(Searchable::job, job.id.value(), searchable_text(job));
      store.erase<Job>(job.id);
      if (job.subagent) store.erase_transcript(job.subagent);
    }
    store.erase_transcript(ticket.session);
    store.erase_directors(ticket.id);
    context.change<Ticket>(ticket.id, [](Ticket& stored) { stored.tidied = 2; });
  }
  bool more = tickets.size() == tickets_per_batch;
  for (const Session& router : store.routers()) {
    more |= store.erase_old_messages(router, before, rows_per_batch) == rows_per_batch;
  }
  return more;
}

// A request's key is kept, or an edit of its comment would be a new request.
bool led_to_nothing(const TriggerRecord& trigger) {
  const Fate fate = trigger.fate;
  return !trigger.is_explicit() && !trigger.ticket && trigger.returned.empty() &&
         (fate == Fate::filtered || fate == Fate::ignored || fate == Fate::observed);
}

bool erase_triggers(Context& context, Time before) {
  Store& store = context.store;
  const TriggerId done =
      TriggerId::parse(store.fact(tidied_through).value_or("")).value_or(TriggerId{});
  const std::int64_t newest = store.count_triggers();
  TriggerId last = done;
  int seen = 0;
  for (const TriggerRecord& trigger : store.triggers_after(done, rows_per_batch)) {
    // The newest row stays, since its number must not be given out again.
    if (trigger.received_at >= before || trigger.id.value() == newest) break;
    last = trigger.id;
    ++seen;
    // A brief can hold megabytes of images.
    const bool in_use = trigger.fate <= Fate::offered ||
                        (trigger.ticket && store.get<Ticket>(trigger.ticket).open());
    if (!in_use) store.erase<BriefRecord>(BriefId{trigger.id.value()});
    if (!led_to_nothing(trigger)) continue;
    if (const auto text = searchable_text(trigger))
      store.unindex(Searchable::trigger, trigger.id.value(), *text);
    store.erase<TriggerRecord>(trigger.id);
  }
  if (last != done) store.set_fact(tidied_through, last.str());
  return seen == rows_per_batch;
}

}  // namespace

void schedule_tidying(Context& context) {
  set_alarm(context, {AlarmKind::tidy}, context.now() + 10min);
}

void tidy(Context& context) {
  const Time before = context.now() - context.settings.retention.history;
  forget_unused_lessons(context);
  bool more = discard_outputs(context);
  more |= erase_transcripts(context, before);
  more |= erase_triggers(context, before);
  more |= context.store.erase_lapsed_facts(context.now(), rows_per_batch) == rows_per_batch;
  more |= Overview{context.store}.erase_receipts(before, rows_per_batch) == rows_per_batch;
  if (!more) audit_all_merges(context);
  set_alarm(context, {AlarmKind::tidy}, context.now() + (more ? Duration{100ms} : Duration{6h}));
}

void perform(Context&, const Attempt& attempt, const effect::DiscardOutputs& effect) {
  for (const JobId job : effect.jobs) attempt.machine().discard_output(job);
  attempt.finish([] {});
}

}  // namespace superagent::engine
