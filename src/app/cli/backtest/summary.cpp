#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "statistics.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app::backtest {
namespace {

constexpr double significance = 0.05;

struct Measure {
  const char* key;
  const char* title;
  const char* form;
  double (*of)(const Attempt&);

  std::string text(double value) const { return fmt::format(fmt::runtime(form), value); }
};

constexpr std::array measures{
    Measure{"usd", "Cost", "${:.3f}", [](const Attempt& one) { return one.spend.usd; }},
    Measure{"requests", "Requests", "{:.1f}",
            [](const Attempt& one) { return static_cast<double>(one.spend.requests); }},
    Measure{"input_tokens", "Input tokens", "{:.0f}",
            [](const Attempt& one) { return static_cast<double>(one.spend.input_tokens); }},
    Measure{"seconds", "Seconds", "{:.0f}", [](const Attempt& one) { return one.seconds; }}};

Json json_of(double value, const std::optional<Interval>& interval) {
  return {{"mean", value}, {"interval", interval ? Json{interval->low, interval->high} : Json{}}};
}

void add_variant(const std::string& name, const std::vector<Attempt>& attempts, Summary& summary) {
  const auto scored = static_cast<int>(std::ranges::count_if(attempts, &Attempt::is_scored));
  const auto resolved =
      static_cast<int>(std::ranges::count(attempts, Score::resolved, &Attempt::score));
  Json json{{"name", name}, {"scored", scored}, {"resolved", resolved}};
  summary.variants[0].emplace_back(name);
  Cell& share = summary.variants[1].emplace_back("none was scored");
  if (scored > 0) {
    const Interval interval = share_interval(resolved, scored);
    json["resolved_interval"] = {interval.low, interval.high};
    share = fmt::format("{} of {}: {:.0f}% ({:.0f} to {:.0f}%)", resolved, scored,
                        100.0 * resolved / scored, 100 * interval.low, 100 * interval.high);
  }
  auto row = summary.variants.begin() + 2;
  for (const Measure& measure : measures) {
    std::vector<double> values;
    for (const Attempt& attempt : attempts) {
      if (attempt.score != Score::unfinished && attempt.spend.requests > 0)
        values.push_back(measure.of(attempt));
    }
    auto interval = mean_interval(values);
    if (interval) interval->low = std::max(interval->low, 0.0);
    json[measure.key] = json_of(mean_of(values), interval);
    // Without prices in the config every cost is zero.
    auto text = mean_of(values) == 0 ? "-" : measure.text(mean_of(values));
    if (interval && text != "-")
      text += fmt::format(" ({} to {})", measure.text(interval->low), measure.text(interval->high));
    row++->emplace_back(text);
  }
  summary.json["variants"].push_back(std::move(json));
}

// Task by task, since tasks differ far more than variants do.
void add_comparison(const Results& results, std::size_t variant, Summary& summary) {
  std::vector<std::pair<const Attempt*, const Attempt*>> pairs;
  int only_first = 0;
  int only_other = 0;
  for (std::size_t task = 0; task < results.tasks.size(); ++task) {
    const Attempt& first = results.attempts[0][task];
    const Attempt& other = results.attempts[variant][task];
    if (!first.is_scored() || !other.is_scored()) continue;
    pairs.emplace_back(&first, &other);
    if (first.score != other.score) ++(first.score == Score::resolved ? only_first : only_other);
  }
  if (pairs.empty()) return;
  const std::string& name = results.variants[variant];
  const double chance = chance_of_split(only_first, only_other);
  Json json{{"name", name},         {"pairs", pairs.size()},
            {"gained", only_other}, {"lost", only_first},
            {"p", chance},          {"within_chance", chance >= significance}};
  auto text = fmt::format(
      "Against {}, {} gained {} and lost {} of the {} tasks that both have a score for. That is {} "
      "(p = {:.2g}).",
      results.variants[0], name, only_other, only_first, pairs.size(),
      chance < significance ? "more than chance" : "within chance", chance);
  for (const Measure& measure : measures) {
    std::vector<double> differences;
    for (const auto& [first, other] : pairs)
      differences.push_back(measure.of(*other) - measure.of(*first));
    const double mean = mean_of(differences);
    const auto interval = mean_interval(differences);
    json[measure.key] = json_of(mean, interval);
    if (mean == 0) continue;
    const bool is_real = interval && (interval->low > 0 || interval->high < 0);
    text += fmt::format(" {} per task: {} {}{}.", measure.title, measure.text(std::abs(mean)),
                        mean > 0 ? "more" : "less", is_real ? "" : ", within chance");
  }
  summary.comparisons.push_back(std::move(text));
  summary.json["comparisons"].push_back(std::move(json));
}

Json json_of(const Task& task, const std::string& variant, const Attempt& attempt) {
  Json row{{"commit", task.origin == Origin::file ? task.parent : task.commit},
           {"title", task.title},
           {"text_from", name_of(task.origin)},
           {"needs_new_names", task.needs_new_names},
           {"variant", variant},
           {"score", name_of(attempt.score)},
           {"resolved", attempt.is_scored() ? Json(attempt.score == Score::resolved) : Json{}},
           {"remark", attempt.remark},
           {"requests", attempt.spend.requests},
           {"input_tokens", attempt.spend.input_tokens},
           {"cached_tokens", attempt.spend.cached_tokens},
           {"output_tokens", attempt.spend.output_tokens},
           {"usd", attempt.spend.usd},
           {"seconds", attempt.seconds}};
  if (task.origin == Origin::file) row["instance_id"] = task.id;
  return row;
}

void add_tasks(const Results& results, Summary& summary) {
  summary.tasks = {{"Task"}};
  for (const std::string& name : results.variants) summary.tasks[0].emplace_back(name);
  summary.tasks[0].emplace_back("Title");
  for (std::size_t index = 0; index < results.tasks.size(); ++index) {
    const Task& task = results.tasks[index];
    Row row{fmt::format("{}{}{}", task.label(), task.origin == Origin::commit_message ? "*" : "",
                        task.needs_new_names ? "+" : "")};
    for (std::size_t variant = 0; variant < results.variants.size(); ++variant) {
      const Attempt& attempt = results.attempts[variant][index];
      row.emplace_back(std::string{name_of(attempt.score)}, attempt.score == Score::resolved
                                                                ? Colour::green
                                                            : attempt.is_scored() ? Colour::red
                                                                                  : Colour::yellow);
      summary.json["tasks"].push_back(json_of(task, results.variants[variant], attempt));
    }
    row.emplace_back(task.title);
    summary.tasks.push_back(std::move(row));
  }
}

void add_notes(const Results& results, Summary& summary) {
  auto& notes = summary.notes;
  if (std::ranges::count(results.tasks, Origin::commit_message, &Task::origin) > 0)
    notes.emplace_back(
        "* The worker was given the commit's message, which can give the answer away.");
  if (std::ranges::any_of(results.tasks, &Task::needs_new_names))
    notes.emplace_back(
        "+ The tests use something that the fix added, so a good change with other names fails "
        "them.");
  if (!results.tasks.empty()) {
    notes.emplace_back("Figures are means for a task, with 95% intervals. Few tasks say little.");
    notes.emplace_back(
        "If this history is public, the model may have seen the fixes in its training.");
  }
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : results.skipped)
    reasons.push_back(fmt::format("{} {}", count, reason));
  if (!reasons.empty()) notes.push_back("Skipped: " + join(reasons, "; ") + ".");
}

}  // namespace

Summary summarise(const Results& results) {
  Summary summary{.variants = {{""}, {"Resolved"}}};
  summary.json = {{"repository", results.repository},
                  {"skipped", results.skipped},
                  {"tasks", Json::array()},
                  {"variants", Json::array()},
                  {"comparisons", Json::array()}};
  for (const Measure& measure : measures) summary.variants.push_back({measure.title});
  for (std::size_t variant = 0; variant < results.variants.size(); ++variant) {
    add_variant(results.variants[variant], results.attempts[variant], summary);
    if (variant > 0) add_comparison(results, variant, summary);
  }
  add_tasks(results, summary);
  add_notes(results, summary);
  return summary;
}

}  // namespace superagent::app::backtest
