#include "team.hpp"

#include <fmt/core.h>

#include <limits>
#include <stdexcept>

#include "superagent/base/text.hpp"

namespace superagent::bench {
namespace {

using namespace testing;

constexpr Duration one_input = 2500ms;
constexpr Duration each_further_input = (slowest_measured - one_input) * 10 / 18;
constexpr Duration long_summary = 20s;

Step route(const Prompt& prompt) {
  Step step;
  std::vector<std::string> decisions;
  for (const Line& line : prompt.inputs_of("trigger")) {
    const auto words = split(line.text, ' ');
    Arguments decision{{"kind", "ignore"}, {"reason", "Nobody asks me for work."}};
    if (line.text.starts_with("@agent please")) {
      decision = {{"kind", "accept"},
                  {"name", "change-" + line.id},
                  {"mandate", line.text},
                  {"repository", Team::repository},
                  {"reply", std::string{Team::acknowledgement}}};
    } else if (line.text.starts_with("@agent stop")) {
      decision = {{"kind", "stop"}, {"ticket", words.at(2)}};
    } else if (line.text.starts_with("For ")) {
      const std::string ticket = split(words.at(1), ':').front();
      step.calls.push_back(
          call("note", {{"ticket", ticket}, {"cause", line.id}, {"text", line.text}}));
    }
    decision["trigger_id"] = line.id;
    decisions.push_back(json_object(decision));
  }
  if (!decisions.empty()) {
    step.calls.push_back({"", "decide", R"({"decisions":[)" + join(decisions, ",") + "]}"});
  }
  for (const Line& line : prompt.inputs_of("report")) {
    step.calls.push_back(reply(std::string{Team::relayed} + line.text, line.id));
  }
  return step.calls.empty() ? Step::words("Noted.") : step;
}

}  // namespace

void expect(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error{"Expected " + what + "."};
}

void Figures::add(std::string_view name, double number) {
  members_.push_back(fmt::format("\"{}\":{}", name, number));
}

void Figures::add(std::string_view name, const std::vector<Duration>& durations) {
  std::vector<std::string> seconds;
  for (const Duration each : durations) seconds.push_back(fmt::format("{}", each / 1.0s));
  members_.push_back(fmt::format("\"{}\":[{}]", name, join(seconds, ",")));
}

void Figures::add(const RouterLoad& load) {
  add("deciding", load.deciding);
  add("relaying", load.relaying);
  add("compacting", load.compacting);
  add("other", load.other);
  add("triggers", load.triggers);
  add("input_tokens", static_cast<double>(load.input_tokens));
}

std::string Figures::line() const { return "{" + join(members_, ",") + "}"; }

Team::Team(unsigned seed, Pace pace) : random_{seed} {
  settings.defaults.policy.mode = Mode::auto_;
  settings.budget.daily_tokens = std::numeric_limits<std::int64_t>::max();
  router.script = route;
  router.on_request = [this, pace](const Prompt& prompt) { count(prompt, pace); };
  worker.on_request = [this](const Prompt&) {
    worker.served.clear();
    befall("worker", {.latency = slowest_measured});
  };
}

void Team::count(const Prompt& prompt, Pace pace) {
  router.served.clear();
  const auto triggers = static_cast<int>(prompt.inputs_of("trigger").size());
  const auto inputs = triggers + static_cast<int>(prompt.inputs_of("report").size());
  ++(prompt.wants_summary ? load.compacting
     : triggers > 0       ? load.deciding
     : inputs > 0         ? load.relaying
                          : load.other);
  load.triggers += triggers;
  load.input_tokens += prompt.tokens;

  const Duration latency = prompt.wants_summary
                               ? long_summary
                               : one_input + each_further_input * std::max(inputs - 1, 0);
  befall("router",
         {.latency = pace == Pace::measured ? std::min(latency, slowest_measured) : latency});
}

Duration Team::between(Duration least, Duration most) {
  return Duration{std::uniform_int_distribution{least.count(), most.count()}(random_)};
}

Duration Team::gap(double per_minute) {
  return std::chrono::round<Duration>(std::exponential_distribution{per_minute}(random_) * 1min);
}

std::string Team::some_words() {
  static const auto vocabulary = split(
      "the export job drops rows when a page of results is empty and retries never finish after "
      "we changed the timeout on staging so customers see stale totals in their weekly report",
      ' ');
  std::vector<std::string> words(std::uniform_int_distribution<std::size_t>{8, 40}(random_));
  for (std::string& word : words) word = vocabulary[random_() % vocabulary.size()];
  return join(words, " ");
}

void Team::expect_fate(const Trigger& trigger, Fate fate) {
  const TriggerRecord record = stored(trigger);
  expect(record.fate == fate, fmt::format("\"{}\" to be {}, but it is {}: {}", trigger.text,
                                          name_of(fate), name_of(record.fate), record.reason));
}

void Team::expect_clean_end() {
  for (const char* count : {"/triggers/pending", "/effects/pending", "/effects/dead",
                            "/tickets/queued", "/tickets/working", "/tickets/failed"}) {
    expect(status(count) == "0", fmt::format("{} to be 0, not {}", count, status(count)));
  }
  expect(router.ill_formed.empty() && worker.ill_formed.empty(), "well-formed requests");
}

}  // namespace superagent::bench
