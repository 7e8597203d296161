#include "backtest/backtest.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "backtest/summary.hpp"
#include "backtest/swe_bench.hpp"
#include "command.hpp"
#include "render.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/config/lookup.hpp"
#include "superagent/app/state/state_dir.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

namespace fs = std::filesystem;
using namespace backtest;

constexpr int usual_tasks = 10;
constexpr double usd_per_run = 2;
constexpr double tokens_per_run = 2'000'000;

fs::path path_at(const Invocation& invocation, const char* name) {
  return expand_path(invocation[name], fs::current_path());
}

// Zero if it is not given.
Result<double> number_at(const Invocation& invocation, const char* name, bool is_whole = true) {
  if (!invocation.has(name)) return 0;
  const Json value = parse_json(invocation[name]);
  if ((is_whole ? value.is_number_unsigned() : value.is_number()) && value > 0)
    return value.get<double>();
  return refuse(fmt::format("{} takes a {}number above 0.", name, is_whole ? "whole " : ""));
}

// A clone need not be in the config.
Result<std::string> repository_in(const Invocation& invocation, Config& config) {
  auto known = known_repository(config, invocation["REPO"]);
  std::error_code missing;
  const auto folder = fs::canonical(path_at(invocation, "REPO"), missing);
  if (known || missing) return known;
  if (known = known_repository(config, folder.string()); known) return known;
  auto name = local_name(folder);
  while (config.local_repositories.contains(name)) name += "-clone";
  config.local_repositories[name] = folder;
  return name;
}

Result<Options> options_in(const Invocation& invocation, Config& config) {
  const auto repository = repository_in(invocation, config);
  const auto last = number_at(invocation, "--last");
  const auto jobs = number_at(invocation, "--jobs");
  if (!repository) return std::unexpected{repository.error()};
  if (!last || !jobs) return std::unexpected{(last ? jobs : last).error()};
  const auto as_count = [](double value) { return static_cast<int>(std::min(value, 1e6)); };
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  Options options{.repository = *repository,
                  .tasks = *last > 0 ? as_count(*last) : usual_tasks,
                  .jobs = *jobs > 0 ? as_count(*jobs)
                                    : std::max(1, std::min(config.settings.max_workers, cores))};
  if (invocation.has("--compare")) options.changes = invocation.values.at("--compare");
  if (!options.changes.empty() && invocation.has("--predictions"))
    return refuse("--predictions holds the work of one variant.", "Leave out --compare.");
  for (const char* name : {"--report", "--predictions"}) {
    if (!invocation.has(name)) continue;
    const auto path = path_at(invocation, name);
    if (access(path.parent_path().c_str(), W_OK) == 0 && !std::filesystem::is_directory(path))
      continue;
    return refuse(fmt::format("{} cannot be written.", invocation[name]),
                  "Name a file in a folder of yours.");
  }
  if (!invocation.has("--tasks")) return options;
  auto instances = read_instances(path_at(invocation, "--tasks"));
  if (!instances) return std::unexpected{instances.error()};
  if (*last == 0) options.tasks = static_cast<int>(instances->size());
  options.instances = std::move(*instances);
  return options;
}

Result<Meter> meter_for(const Invocation& invocation, const Config& config,
                        const Options& options) {
  const auto variants = variants_of(config, options.repository, options.changes);
  const auto usd = number_at(invocation, "--max-usd", /*is_whole=*/false);
  const auto tokens = number_at(invocation, "--max-tokens");
  if (!variants) return std::unexpected{variants.error()};
  if (!usd || !tokens) return std::unexpected{(usd ? tokens : usd).error()};
  const bool is_priced = std::ranges::all_of(*variants, &Variant::is_priced);
  if (*usd > 0 && *tokens > 0)
    return refuse("There can be one cap.", "Give --max-usd or --max-tokens.");
  if (*usd > 0 && !is_priced)
    return refuse("--max-usd needs the models' prices.",
                  "Add `prices` to them, or give --max-tokens.");
  if (*usd > 0 || *tokens > 0) return Meter{.in_dollars = *usd > 0, .cap = *usd + *tokens};
  const double runs = options.tasks * static_cast<double>(variants->size());
  return Meter{.in_dollars = is_priced, .cap = runs * (is_priced ? usd_per_run : tokens_per_run)};
}

bool is_agreed(const Invocation& invocation, const Options& options, const Meter& meter) {
  print_note(fmt::format(
      "Up to {} tasks of {}{}, for at most {}. Nothing is posted or pushed.", options.tasks,
      options.repository,
      options.changes.empty() ? "" : fmt::format(", in {} ways", options.changes.size() + 1),
      meter.describe(meter.cap)));
  if (!isatty(STDIN_FILENO) || invocation.has("--yes")) return true;
  print_note("Start? [y/N]");
  return reads_yes();
}

void print_summary(const Results& results, const Summary& summary) {
  if (results.tasks.empty()) {
    print("No commit gave a task.");
  } else {
    print("");
    print_table(summary.tasks);
    print("");
    print_table(summary.variants);
    print("");
  }
  for (const std::string& sentence : summary.comparisons) print(sentence + "\n");
  for (const std::string& note : summary.notes) print(note, Colour::dim);
}

Result<Exit> report(const Invocation& invocation, const Outcome& outcome) {
  const Results& results = outcome.results;
  Summary summary = summarise(results);
  auto name = format_time(system_now()) + ".html";
  std::erase(name, ':');
  const auto page = invocation.has("--report")
                        ? path_at(invocation, "--report")
                        : folder_of(*invocation.config, results.repository) / name;
  if (outcome.stop != Stop::finished) {
    summary.notes.emplace_back(
        outcome.stop == Stop::at_cap
            ? "It stopped at its cap. The same command with a higher one goes on."
            : "It is unfinished. The same command goes on from here.");
  }
  auto written = replace_file(page, page_of(results, summary));
  if (written && invocation.has("--predictions"))
    written = replace_file(path_at(invocation, "--predictions"), predictions_of(results));
  summary.json["finished"] = outcome.stop == Stop::finished;
  summary.json["report"] = page.string();
  invocation.has(json_flag.name) ? print_json(summary.json) : print_summary(results, summary);
  if (!written) return std::unexpected{written.error()};
  // The next backtest is a new sample.
  if (outcome.stop == Stop::finished) {
    for (const std::string& record : results.records) std::filesystem::remove(record);
  }
  print_note("The whole report is in " + page.string());
  const bool went_as_asked = outcome.stop == Stop::finished || outcome.stop == Stop::at_cap;
  return went_as_asked && !results.tasks.empty() ? Exit::fine : Exit::failed;
}

Result<Exit> replay(Invocation& invocation) {
  Config& config = *invocation.config;
  const auto options = options_in(invocation, config);
  if (!options) return complain(Exit::bad_usage, options.error());
  auto meter = meter_for(invocation, config, *options);
  if (!meter) return complain(Exit::bad_usage, meter.error());
  // Their secrets are not needed.
  config.channels.clear();
  config.tool_servers.reset();
  if (config.local_repositories.contains(options->repository)) config.forges.clear();
  if (const auto missing = load_secrets(config); !missing.empty())
    return complain(Exit::setup_incomplete, missing.front());
  if (auto ready = prepare_state_dir(config.state_dir); !ready)
    return std::unexpected{ready.error()};
  if (!is_agreed(invocation, *options, *meter)) return refuse("Nothing was started.");
  const auto outcome = run_backtest(config, *options, *meter);
  if (!outcome) return std::unexpected{outcome.error()};
  return report(invocation, *outcome);
}

}  // namespace

Commands commands::backtest() {
  return {{.name = "backtest",
           .summary = "Have the agent make a repository's past fixes again, and score them",
           .parameters = {{"REPO", Takes::argument, "One of the config's, or the path of a clone",
                           Offer::repositories},
                          {"--last", Takes::value, "How many fixes; 10 by default"},
                          {"--compare", Takes::values,
                           "Also with model=NAME, agent=NAME or reviewer=off; may be repeated"},
                          {"--max-usd", Takes::value, "The cap; by default $2 for each run"},
                          {"--max-tokens", Takes::value,
                           "The cap without prices; by default 2,000,000 for each run"},
                          {"--jobs", Takes::value,
                           "How many runs at once; by default one for each core"},
                          {"--tasks", Takes::value, "A file of tasks in SWE-bench's form",
                           Offer::files},
                          {"--predictions", Takes::value,
                           "Write the changes there, in SWE-bench's form", Offer::files},
                          {"--report", Takes::value, "Where the HTML report goes", Offer::files},
                          {"--yes", Takes::nothing, "Ask nothing"},
                          json_flag},
           .examples = {"superagent backtest ~/src/app",
                        "superagent backtest acme/widgets --last 30 --compare model=strong"},
           .run = replay,
           .needs = Needs::config}};
}

}  // namespace superagent::app
