#include "superagent/app/api/operations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "operator_triggers.hpp"
#include "superagent/adapters/markup/markup.hpp"
#include "superagent/app/api/change_notifier.hpp"
#include "superagent/app/channels/channels.hpp"
#include "superagent/app/state/incidents.hpp"
#include "superagent/app/state/store_reader.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/engine/views.hpp"
#include "work_products.hpp"

namespace superagent::app {
namespace {

Result<Json> as_message(const Result<std::string>& sentence) {
  if (!sentence) return std::unexpected{sentence.error()};
  return Json{{"message", *sentence}};
}

void command(const OperationCall& call) {
  call.daemon.engine.command(call.name, call.arguments,
                             [done = call.done](const auto& said) { done(as_message(said)); });
}

void reload(const OperationCall& call) { call.done(as_message(call.daemon.reload())); }

// {} to {problems: [{part, text}]}
void health(const OperationCall& call) {
  auto problems = Json::array();
  for (const Problem& problem : unstored_problems(call.daemon)) {
    problems.push_back({{"part", problem.part}, {"text", problem.text}});
  }
  call.done(Json{{"problems", problems}});
}

// The dashboard builds its elements from these lines, so it never has to read Markdown or HTML.
void add_formatted(Json& row, const char* key) {
  if (row.contains(key)) row["formatted"] = parse_json(markup::to_json(string_at(row, key)));
}

Result<Json> board(const ViewRequest& in) {
  Json view = views::board(in.store, in.live);
  for (Json& ticket : view["needs_person"]["tickets"]) add_formatted(ticket, "question");
  return view;
}

Result<Json> ticket(const ViewRequest& in) {
  auto view = views::ticket(in.store, in.live, in["ticket"]);
  if (view) add_formatted(*view, "question");
  return view;
}

Result<Json> timeline(const ViewRequest& in) {
  auto view = views::timeline(in.store, in["ticket"], views::page_in(in.arguments));
  if (!view) return view;
  for (Json& entry : (*view)["entries"]) {
    if (entry["type"] == "report" || entry["type"] == "post") add_formatted(entry, "text");
  }
  return view;
}

Result<Json> status(const ViewRequest& in) {
  Json view = views::status(in.store, in.live, system_now());
  view["watchdog"] = watchdog::status(in.state_dir);
  return view;
}

Result<Json> attention(const ViewRequest& in) {
  Json view = views::attention(in.store, in.live, system_now());
  view["problems"] =
      integer_at(view, "problems") +
      std::ranges::count_if(watchdog::Ledger{in.state_dir}.incidents, [](const auto& incident) {
        return !watchdog::repeats_a_problem(incident.first);
      });
  return view;
}

// {triggers: [line]} to {stored, duplicate, filtered, rejected: [{index, error}]}
void emit(const OperationCall& call) {
  Delivery delivery;
  auto rejected = Json::array();
  std::size_t index = 0;
  for (const Json& line : member(call.arguments, "triggers")) {
    if (auto trigger = emitted_trigger(call.daemon.config, line)) {
      delivery.triggers.push_back(std::move(*trigger));
    } else {
      rejected.push_back({{"index", index}, {"error", trigger.error().message()}});
    }
    ++index;
  }
  call.daemon.engine.receive(std::move(delivery),
                             [done = call.done, rejected](Result<Tally> tally) {
                               if (!tally) return done(std::unexpected{tally.error()});
                               done(Json{{"stored", tally->stored},
                                         {"duplicate", tally->duplicate},
                                         {"filtered", tally->filtered},
                                         {"rejected", rejected}});
                             });
}

bool says_the_same(Store& store, const Trigger& trigger) {
  const auto thread = store.thread_by_key(trigger.thread.source, trigger.thread.key);
  return thread && std::ranges::any_of(store.triggers_by_key(trigger.key), [&](const auto& stored) {
           return stored.thread == thread->id && stored.text == trigger.text;
         });
}

// {text, thread, sender, repository?, key?} to {}. The key becomes the trigger's.
void ask(const OperationCall& call) {
  const auto trigger = asked_trigger(call.daemon.config, call.arguments);
  if (!trigger) return call.done(std::unexpected{trigger.error()});
  if (const auto fits = check_length(call.daemon.settings, trigger->text); !fits)
    return call.done(std::unexpected{fits.error()});
  call.daemon.engine.receive(
      {.triggers = {*trigger}},
      [&store = call.daemon.store, done = call.done, trigger = *trigger](Result<Tally> tally) {
        done(reading_safely([&]() -> Result<Json> {
          if (!tally) return std::unexpected{tally.error()};
          if (tally->duplicate > 0 && !says_the_same(store, trigger))
            return std::unexpected{key_is_taken(trigger.key)};
          return Json::object();
        }));
      });
}

void changes(const OperationCall& call) {
  call.daemon.changes.wait(
      string_at(call.arguments, "version"),
      [done = call.done](const std::string& version) { done(Json{{"version", version}}); });
}

// For a view that needs something of the daemon's, of which `view` must hold a copy.
void answer_from_reader(const OperationCall& call, std::function<Json(Store&)> view) {
  call.daemon.reader.read([view = std::move(view)](Store& store) { return dump_json(view(store)); },
                          [done = call.done](const Result<std::string>& text) {
                            if (!text) return done(std::unexpected{text.error()});
                            done(parse_json(*text));
                          });
}

void sources(const OperationCall& call) {
  const Config& config = call.daemon.config;
  std::vector<std::string> names;
  for (const auto& forge : config.forges) {
    if (!forge.repositories.empty()) names.push_back(forge.source);
  }
  for (const auto& channel : config.channels) names.push_back(channel->source);
  answer_from_reader(call, [names](Store& store) { return views::sources(store, names); });
}

void machines(const OperationCall& call) {
  answer_from_reader(call, [settings = call.daemon.settings](Store& store) {
    return views::machines(store, settings);
  });
}

void budget(const OperationCall& call) {
  const Budget& caps = call.daemon.settings.budget;
  Json view{{"ticket_requests", caps.ticket_requests}, {"daily_tokens", caps.daily_tokens}};
  if (caps.ticket_usd) view["ticket_usd"] = *caps.ticket_usd;
  if (caps.daily_usd) view["daily_usd"] = *caps.daily_usd;
  if (caps.monthly_usd) view["monthly_usd"] = *caps.monthly_usd;
  call.done(std::move(view));
}

Result<Json> spend(const ViewRequest& in) {
  const std::int64_t days = in.arguments.contains("days") ? integer_at(in.arguments, "days") : 30;
  if (days < 1 || days > 366) return refuse(R"("days" must be from 1 to 366.)");
  Json view = views::spend(in.store, system_now(), static_cast<int>(days));
  watchdog::Ledger ledger{in.state_dir};
  for (Json& day : view["days"]) {
    day["watchdog"] = views::json_of_spend(ledger.days[string_at(day, "day")]);
  }
  return view;
}

Result<Json> outcomes(const ViewRequest& in) {
  if (!in.arguments.contains("days")) return views::outcomes(in.store, system_now(), std::nullopt);
  const std::int64_t days = integer_at(in.arguments, "days");
  if (days < 1 || days > 3660) return refuse(R"("days" must be from 1 to 3660.)");
  return views::outcomes(in.store, system_now(), static_cast<int>(days));
}

using In = const ViewRequest&;
using Out = Result<Json>;

views::Page page(In in) { return views::page_in(in.arguments); }

Out chat(In in) {
  views::Page part = page(in);
  if (!in.arguments.contains("limit")) part.limit = 100;
  return views::chat(in.store, std::string{ask_source}, in["thread"], part);
}

// clang-format off
constexpr auto operations = std::to_array<Operation>({
    {"status", "", "Health, counts of tickets, queues and spend.", status},
    {"problems", "", "All that is wrong or holds work up, with causes and remedies.",
     [](In in) -> Out { return views::problems(in.store, in.live); }},
    {"attention", "", "Counts of what waits for a person.", attention},
    {"tickets", "", "Every ticket, oldest first.",
     [](In in) -> Out { return views::tickets(in.store, in.live); }},
    {"board", "", "Each group of tickets: its size, and the last 12 to have moved.", board},
    {"browse", "group? text? before? limit?", "A page of tickets, newest first.",
     [](In in) { return views::browse(in.store, in.live, in["group"], in["text"], page(in)); }},
    {"ticket", "ticket", "One ticket with its mandate, threads, pull requests and spend.", ticket},
    {"timeline", "ticket offset? limit?",
     "A ticket's triggers, jobs, reports, posts and notes, newest first.", timeline},
    {"jobs", "ticket before? limit?", "A ticket's jobs, newest first.",
     [](In in) { return views::jobs(in.store, in["ticket"], page(in)); }},
    {"transcript", "id after? before? limit?",
     "The messages of a ticket's worker, or of any session.",
     [](In in) { return views::transcript(in.store, in["id"], page(in)); }},
    {"routers", "", "The Routers' sessions.",
     [](In in) -> Out { return views::routers(in.store); }},
    {"activity", "", "The latest steps of each working ticket.",
     [](In in) -> Out { return views::activity(in.store); }},
    {"inbox", "fate? before? limit?", "Triggers with their fates and the reasons, newest first.",
     [](In in) { return views::inbox(in.store, in.live, in["fate"], page(in)); }},
    {"observed", "", "The last 200 things that observe mode would have done.",
     [](In in) -> Out { return views::observed(in.store); }},
    {"why", "subject",
     "What became of a message or thread, given by id, key or address, and why its ticket waits.",
     [](In in) { return views::why(in.store, in.live, in["subject"]); }},
    {"show", "id", "Any object.",
     [](In in) { return views::show(in.store, in["id"]); }},
    {"matches", "query offset? limit?", "Full-text search: a page of matches, and their count.",
     [](In in) -> Out { return views::search(in.store, in["query"], page(in)); }},
    {"search", "query offset? limit?", "The same page, as a bare list.",
     [](In in) -> Out { return views::search(in.store, in["query"], page(in))["matches"]; }},
    {"spend", "days?", "Spend and latency by day, and who spent most. 30 days by default.", spend},
    {"outcomes", "days?", "What became of the requests, by repository, model and week.", outcomes},
    {"memories", "", "The memories.",
     [](In in) -> Out { return views::memories(in.store); }},
    {"schedules", "", "The reminders and schedules.",
     [](In in) -> Out { return views::schedules(in.store); }},
    {"conversation", "thread", "The replies in a thread of `ask`, and whether more will come.",
     [](In in) -> Out {
       return views::conversation(in.store, std::string{ask_source}, in["thread"]);
     }},
    {"chat", "thread before? limit?", "The messages of both sides in a thread of `ask`.", chat},
    {"conversations", "offset? limit?", "The threads of `ask`, the latest first.",
     [](In in) -> Out {
       return views::conversations(in.store, std::string{ask_source}, page(in));
     }},

    {"output", "job offset? limit?", "Bytes of a job's output, also while it runs.",
     {}, work_products::output},
    {"diff", "ticket offset? limit?", "The files that a ticket has published.",
     {}, work_products::diff},
    {"patch", "ticket path old_path?", "The first 200 kB of one such file's patch.",
     {}, work_products::patch},
    {"kept_diff", "ticket", "The first 200 kB of the patch that a ticket's kept work adds.",
     {}, work_products::kept_diff},
    {"changes", "version?", "The store's version, once it differs from this one or after 25 s.",
     {}, changes},
    {"sources", "", "Whether each source is failing, and when it was last heard from.",
     {}, sources},
    {"machines", "", "Each machine's slots, and whether work waits for it.", {}, machines},
    {"budget", "", "The caps on spend.", {}, budget},
    {"health", "", "Only those problems that the store may be unable to hold.", {}, health},
    {"ping", "", "Goes through one turn of the engine.", {}, command},

    {"ask", "text thread sender repository? key?", "Speaks to the Router.", {}, ask},
    {"emit", "triggers key?", "Takes a list of triggers, as the command does.", {}, emit},
    {"note", "ticket text from? key?", "Passes a note to a worker.", {}, command},
    {"stop", "ticket key?", "Stops a ticket.", {}, command},
    {"pause", "ticket? reason? key?",
     "Pauses a ticket, whose requester is told any `reason`, or all work.", {}, command},
    {"resume", "ticket? key?", "Resumes a ticket and renews its budget, or resumes all work.",
     {}, command},
    {"retry", "id key?",
     "Tries an effect or an undecided trigger again, or lets an ended ticket go on from its kept " "work.", {}, command},
    {"dismiss", "id key?", "Gives up a candidate, or a failing effect that no work waits for.",
     {}, command},
    {"accept", "id key?", "Starts the ticket that observe mode only recorded for this trigger.",
     {}, command},
    {"remember", "text scope? key?", "Adds a memory.", {}, command},
    {"forget", "id key?", "Drops a memory or a reminder.", {}, command},
    {"say", "thread text key", "Posts in a thread, once for each `key`.", {}, command},
    {"reload", "key?", "Applies the edited config.", {}, reload},
});
// clang-format on

}  // namespace

std::vector<Problem> unstored_problems(const DaemonContext& daemon) {
  std::vector<Problem> problems;
  if (const auto problem = daemon.engine.storage_problem()) {
    problems.push_back({"store", problem->message()});
  }
  const auto reserve_mb = daemon.config.machine.disk_reserve_mb;
  std::error_code error;
  const auto free_mb = space(daemon.config.state_dir, error).available >> 20;
  if (!error && std::cmp_less(free_mb, reserve_mb)) {
    problems.push_back(
        {"disk", fmt::format("The disk has {} MB free, less than the reserve of {} MB, so no "
                             "workspace is built. Free some space; work then goes on by itself.",
                             free_mb, reserve_mb)});
  }
  return problems;
}

std::span<const Operation> all_operations() { return operations; }

}  // namespace superagent::app
