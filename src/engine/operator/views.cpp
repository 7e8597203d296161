#include "superagent/engine/views.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "operator/health.hpp"
#include "operator/rows.hpp"
#include "present/describe.hpp"
#include "recall/ranking.hpp"
#include "recall/reader.hpp"
#include "sessions/spend.hpp"
#include "superagent/base/text.hpp"

namespace superagent::views {
namespace {

using namespace engine;

constexpr int listed = 20;
constexpr std::int64_t usual_page = 50;
constexpr std::int64_t largest_page = 200;
constexpr int explained_triggers = 200;
constexpr std::size_t room = 100'000;

Json spend_by_day(Store& store, const std::string& month) {
  Json days = Json::object();
  for (const auto& [day, spend] : store.spend_by(SpendBy::day, month))
    days[day] = json_of_spend(spend);
  return days;
}

Json spend_by(Store& store, Spender spender, const std::string& month) {
  Overview overview{store};
  Json totals = Json::object();
  if (const Spend routers = overview.routers_spend(month); routers.requests > 0)
    totals["(routers)"] = json_of_spend(routers);
  for (const auto& [name, spend] : overview.top_spend(spender, month, /*limit=*/-1))
    totals[name.empty() ? "(none)" : name] = json_of_spend(spend);
  return totals;
}

std::string describe_wait(const TicketLine& ticket) {
  const std::string resume = fmt::format("`superagent resume {}`", ticket.id.str());
  switch (ticket.reason) {
    case WaitReason::review:
      if (ticket.pulls.empty()) return "waits for replies to its review, and for pushes";
      return "waits for the review of " + join(split(ticket.pulls, '\n'), ", ");
    case WaitReason::blocked:
      return "waits for an answer" + (ticket.question.empty() ? ": " + ticket.detail : "");
    case WaitReason::budget:
      return "is out of budget";
    case WaitReason::paused:
      return fmt::format("is paused until {}: {}", resume, ticket.detail);
    default:
      return "waits for a machine";
  }
}

// Where a ticket stands, and what it waits for.
std::string describe_state(const TicketLine& ticket, bool held) {
  if (ticket.state == TicketState::waiting) return describe_wait(ticket);
  if (held && ticket.state <= TicketState::working) return "is held up";
  if (ticket.state == TicketState::queued) return "waits for a free slot";
  return fmt::format("{} {}{}{}", ticket.state == TicketState::failed ? "has" : "is",
                     name_of(ticket.state), ticket.detail.empty() ? "" : ": ", ticket.detail);
}

Json explain(Store& store, const Health& health, const TriggerRecord& trigger) {
  Json row = health.row_of(trigger);
  const auto ticket = Overview{store}.ticket(trigger.ticket);
  if (!ticket) return row;
  const Json line = health.row_of(*ticket);
  row["now"] = ticket->id.str() + " " + describe_state(*ticket, line.contains("held_by"));
  for (const char* key : {"question", "held_by"}) {
    if (line.contains(key)) row[key] = line[key];
  }
  return row;
}

std::vector<TriggerRecord> triggers_named(Store& store, const std::string& subject) {
  if (const auto ticket = store.find<Ticket>(TicketId::parse(subject).value_or(TicketId{}))) {
    return {store.get<TriggerRecord>(ticket->origin)};
  }
  if (auto trigger = store.find<TriggerRecord>(TriggerId::parse(subject).value_or(TriggerId{})))
    return {*trigger};
  if (auto keyed = store.triggers_by_key(subject); !keyed.empty()) return keyed;
  if (const auto thread = ThreadId::parse(subject))
    return store.latest_triggers(*thread, explained_triggers);
  if (const auto threads = store.threads_named(subject); !threads.empty()) {
    return store.latest_triggers(threads.front().id, explained_triggers);
  }
  return triggers_at(store, subject);
}

}  // namespace

Page page_in(const Json& arguments) {
  const std::int64_t wish = integer_at(arguments, "limit");
  return {.before = string_at(arguments, "before"),
          .after = string_at(arguments, "after"),
          .offset = std::max<std::int64_t>(integer_at(arguments, "offset"), 0),
          .limit = static_cast<int>(wish > 0 ? std::min(wish, largest_page) : usual_page)};
}

Json json_of_spend(const Spend& spend) {
  return {{"requests", spend.requests},
          {"input_tokens", spend.input_tokens},
          {"cached_tokens", spend.cached_tokens},
          {"output_tokens", spend.output_tokens},
          {"usd", spend.usd},
          {"model_ms", spend.model_ms},
          {"estimated", spend.estimated},
          {"weighted_tokens", spend.weighted_tokens}};
}

Json status(Store& store, const Live& live, Time now) {
  return snapshot(store, [&] {
    const Health health{store, live};
    Json counts;
    for_each_enumerator<TicketState>([&](std::string_view name, TicketState state) {
      counts[name] = store.count_tickets(state);
    });
    const std::string month = month_of(now);
    return Json{
        {"running", live.running},
        {"ready", live.running && store.fact(fact::ready).has_value()},
        {"paused", store.fact(fact::paused).has_value()},
        {"tickets", counts},
        {"triggers",
         {{"total", store.count_triggers()}, {"pending", store.count_undecided_triggers()}}},
        {"effects",
         {{"pending", store.count_pending_effects()}, {"dead", store.count_dead_effects()}}},
        {"jobs", {{"running", store.count_running_jobs()}}},
        {"active", rows(store.open_tickets(listed),
                        [&](const Ticket& ticket) {
                          return health.row_of(Overview{store}.ticket(ticket.id).value());
                        })},
        {"stuck", rows(store.failing_effects(listed),
                       [&](const EffectRecord& record) { return row_of(store, record); })},
        {"problems", health.problems()},
        {"spend",
         {{"today", json_of_spend(store.spend_in(day_of(now)))},
          {"month", json_of_spend(store.spend_in(month))},
          {"by_day", spend_by_day(store, month)},
          {"by_repository", spend_by(store, Spender::repository, month)},
          {"by_requester", spend_by(store, Spender::requester, month)}}}};
  });
}

Result<Json> show(Store& store, const std::string& text) {
  const std::string id = lowercase(trim(text));
  return snapshot(store, [&]() -> Result<Json> {
    if (const auto record = store.find<EffectRecord>(EffectId::parse(id).value_or(EffectId{}))) {
      Json row = row_of(store, *record);
      row.update({{"type", "effect"},
                  {"text", record->error},
                  {"lane", record->lane},
                  {"state", name_of(record->state)}});
      return row;
    }
    auto object = Reader{store}.read(id, room, 0);
    if (!object) {
      return refuse(
          fmt::format("There is nothing with the id \"{}\".", text),
          "Ids look like tk12 or tg40; `superagent tickets` and `superagent search` give them.");
    }
    if (const auto ticket = TicketId::parse(id)) {
      (*object)["spend"] = json_of_spend(store.spend_of(*ticket));
      if (const auto part = store.get<Ticket>(*ticket).reviewer_spend)
        (*object)["reviewer_spend"] = json_of_spend(*part);
    }
    if (const auto trigger = TriggerId::parse(id)) {
      const auto record = store.get<TriggerRecord>(*trigger);
      put(*object, "reason", record.reason);
      put(*object, "address", record.url);
      (*object)["thread_key"] = store.get<ThreadRecord>(record.thread).key;
    }
    return *object;
  });
}

Result<Json> why(Store& store, const Live& live, const std::string& subject) {
  const auto triggers = snapshot(store, [&] {
    const std::string typed{trim(subject)};
    auto found = triggers_named(store, typed);
    return found.empty() ? triggers_named(store, tidied(typed)) : found;
  });
  if (!triggers.empty()) {
    return snapshot(store, [&] {
      const Health health{store, live};
      return rows(triggers, [&](const auto& trigger) { return explain(store, health, trigger); });
    });
  }
  return refuse(
      fmt::format("No stored message matches \"{}\".", subject),
      "It may be older than the first start, in a repository that is not configured, or not "
      "polled yet; `superagent status` shows sources that are failing.");
}

Json observed(Store& store) {
  return rows(store.latest_observed(explained_triggers), [&](const TriggerRecord& trigger) {
    Json row = row_of(trigger);
    add_thread(store, trigger, row);
    return row;
  });
}

Json memories(Store& store) {
  return rows(store.memories(), [](const Memory& memory) {
    Json row = describe_memory(memory);
    row["audience"] = memory.audience;
    return row;
  });
}

Json schedules(Store& store) {
  return rows(store.schedules(), [](const Schedule& schedule) {
    Json row = describe_schedule(schedule);
    put(row, "name", schedule.name);
    return row;
  });
}

Json activity(Store& store) {
  return snapshot(store, [&] {
    return rows(store.tickets_in(TicketState::working), [&](const Ticket& ticket) {
      const auto session = store.get<Session>(ticket.session);
      Json row{
          {"id", ticket.id.str()},
          {"name", ticket.name},
          {"mandate", clip(ticket.mandate, 2000)},
          {"request", clip(store.get<TriggerRecord>(ticket.origin).text, 2000)},
          {"since", format_time(ticket.updated_at)},
          {"last_step", session.step.str()},
          {"state", name_of(session.state)},
          {"jobs", rows(store.running_jobs(ticket.id),
                        [](const Job& job) {
                          Json sketch = sketch_job(job);
                          sketch["started_at"] = format_time(job.started_at);
                          return sketch;
                        })},
          {"steps", describe_session(store, session, room, {}).value("messages", Json::array())}};
      if (const auto step = store.find<MessageRecord>(session.step))
        row["last_step_at"] = format_time(step->at);
      return row;
    });
  });
}

Json conversation(Store& store, const std::string& source, const std::string& thread_key) {
  return snapshot(store, [&] {
    const ThreadId thread = store.thread_by_key(source, thread_key).value_or(ThreadRecord{}).id;
    const bool busy = std::ranges::any_of(store.subscribers(thread), [](const Ticket& ticket) {
      return ticket.state != TicketState::waiting;
    });
    return Json{
        {"replies", rows(store.posts_in(thread), [](const PostRecord& post) { return post.text; })},
        {"settled",
         !busy && store.undecided_triggers(thread).empty() && !store.has_unrelayed_report(thread)}};
  });
}

}  // namespace superagent::views
