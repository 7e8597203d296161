#include "metrics.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "superagent/app/state/incidents.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/engine/views.hpp"
#include "superagent/store/overview.hpp"

namespace superagent::app::web {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string escaped;
  for (const char byte : valid_utf8(value)) {
    if (byte == '\\' || byte == '"' || byte == '\n') escaped += '\\';
    escaped += byte == '\n' ? 'n' : byte;
  }
  return fmt::format("{}=\"{}\"", name, escaped);
}

class Exposition {
 public:
  void begin(std::string_view name, std::string_view help) {
    name_ = fmt::format("superagent_{}", name);
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }
  void sample(const std::string& labels, const Json& value) {
    text += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + labels + "}",
                        dump_json(value.is_boolean() ? Json(value.get<bool>() ? 1 : 0) : value));
  }
  void single(std::string_view name, std::string_view help, const Json& value) {
    begin(name, help);
    sample("", value);
  }

  std::string text;

 private:
  std::string name_;
};

void add_spend(Exposition& out, const std::map<std::string, Spend>& by_repository) {
  const auto add = [&](std::string_view name, std::string_view help, auto value_of) {
    out.begin(name, help);
    for (const auto& [repository, spend] : by_repository) {
      out.sample(label("repository", repository), std::invoke(value_of, spend));
    }
  };
  add("model_requests_total", "Model requests.", &Spend::requests);
  add("model_input_tokens_total", "Input tokens, cached ones included.", &Spend::input_tokens);
  add("model_cached_tokens_total", "Cached input tokens.", &Spend::cached_tokens);
  add("model_output_tokens_total", "Output tokens.", &Spend::output_tokens);
  add("model_estimated_requests_total", "Requests whose usage is an estimate.", &Spend::estimated);
  add("model_usd_total", "Cost at the configured prices.", &Spend::usd);
  add("model_wait_seconds_total", "Time spent waiting for models.",
      [](const Spend& spend) { return static_cast<double>(spend.model_ms) / 1000; });
}

// Gauges, since a pull request can be reopened.
void add_outcomes(Exposition& out, const Json& outcomes) {
  constexpr std::pair<const char*, const char*> figures[] = {
      {"requests", "Requests that got a ticket."},
      {"pull_requests", "Pull requests that were opened."},
      {"merged", "Pull requests that were merged."},
      {"merged_untouched", "Those merged with no commit by a person."},
      {"closed", "Pull requests that were closed without a merge."},
      {"reverted", "Those reverted within two weeks of the merge."},
      {"mean_review_rounds", "Versions of a merged pull request that people reviewed."},
      {"median_hours_to_merge", "From the request to the merge."},
      {"usd_per_merge", "All spend, divided by the merges."}};
  for (const auto& [list, key] : {std::pair{"repositories", "repository"}, {"models", "model"}}) {
    for (const auto& [name, help] : figures) {
      out.begin(fmt::format("outcomes_{}_by_{}", name, key), help);
      for (const Json& tally : member(outcomes, list)) {
        const Json& value = member(tally, name);
        if (!value.is_null()) out.sample(label(key, string_at(tally, "name")), value);
      }
    }
  }
}

void add_problems(Exposition& out, const Json& problems) {
  std::set<std::string> parts;
  std::map<std::string, std::int64_t> held;
  for (const Json& problem : problems) {
    const auto part = label("part", string_at(problem, "part"));
    parts.insert(part);
    held[part + "," + label("cause", string_at(problem, "cause"))] += integer_at(problem, "held");
  }
  out.single("problems", "Problems, each with a cause of its own.", problems.size());
  out.begin("problem", "1 for each part that has a problem.");
  for (const std::string& part : parts) out.sample(part, 1);
  out.begin("problem_tickets",
            "For each problem's cause and remedy, the tickets that it holds up.");
  for (const auto& [labels, tickets] : held) out.sample(labels, tickets);
}

}  // namespace

std::string metrics(Store& store, const std::filesystem::path& state_dir, const views::Live& live) {
  Json status = views::status(store, live, system_now());
  Json watch = watchdog::status(state_dir);
  Exposition out;
  out.single("ready", "Whether every source has made its first contact.", status["ready"]);
  out.single("paused", "Whether all work is paused.", status["paused"]);
  out.begin("tickets", "Tickets by state.");
  for (const auto& [state, count] : status["tickets"].items()) {
    out.sample(label("state", state), count);
  }
  out.single("tickets_needing_person", "Tickets that are blocked, paused or out of budget.",
             Overview{store}.count_tickets(TicketGroup::needs_person));
  out.single("triggers_total", "Triggers ever stored.", status["triggers"]["total"]);
  out.single("triggers_pending", "Triggers not yet decided.", status["triggers"]["pending"]);
  out.single("effects_pending", "Effects to be carried out.", status["effects"]["pending"]);
  out.single("effects_dead", "Effects that have been given up.", status["effects"]["dead"]);
  out.single("jobs_running", "Running jobs.", status["jobs"]["running"]);
  add_problems(out, status["problems"]);
  out.single("watchdog_running", "Whether the Watchdog runs.", watch["running"]);
  out.single("watchdog_incidents", "The Watchdog's open incidents.", watch["incidents"].size());
  add_spend(out, store.spend_by(SpendBy::repository, ""));
  add_outcomes(out, views::outcomes(store, system_now(), std::nullopt));
  return out.text;
}

}  // namespace superagent::app::web
