#include "backtest.hpp"

#include <fmt/core.h>

#include "finder.hpp"
#include "proposal.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/state/process_lock.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app::backtest {
namespace {

namespace fs = std::filesystem;

// Of the default branch, if the config has none.
Result<> propose_if_needed(Config& config, const std::string& repository) {
  RepositorySettings settings = config.settings.of(repository);
  if (!settings.recipe.test.empty()) return {};
  Trial trial{config};
  const auto checkout = trial.checkout(repository);
  const auto recipe =
      checkout ? propose_recipe(trial, repository, *checkout) : std::unexpected{checkout.error()};
  if (!recipe) return std::unexpected{recipe.error()};
  if (recipe->test.empty()) {
    return fail(ErrorKind::needs_operator, fmt::format("{} has no `test` command.", repository),
                fmt::format("List it in the config and set one, or run `superagent setup {}`.",
                            repository));
  }
  print_note(fmt::format("The config has no `test` for it, so `{}` is used.", recipe->test));
  settings.recipe = *recipe;
  config.settings.repositories[repository] = settings;
  return {};
}

}  // namespace

fs::path folder_of(const Config& config, const std::string& repository) {
  return config.state_dir / "backtests" / join(split(repository, '/'), "+");
}

Result<Outcome> run_backtest(Config config, const Options& options, Meter& meter) {
  const std::string& repository = options.repository;
  const auto folder = folder_of(config, repository);
  fs::create_directories(folder);
  const auto lock = ProcessLock::take(folder / "lock");
  if (!lock)
    return refuse(fmt::format("Another backtest of {} is running.", repository),
                  "Wait for its end.");
  config.state_dir = folder / "scratch";
  remove_tree(config.state_dir);
  fs::create_directory(config.state_dir);

  if (auto known = propose_if_needed(config, repository); !known)
    return std::unexpected{known.error()};
  const auto variants = variants_of(config, repository, options.changes);
  if (!variants) return std::unexpected{variants.error()};
  const Variant& usual = variants->front();
  // Tests get no more of the network than workers do.
  config.machine = usual.config.machine;
  Trial trial{config};
  const auto checkout = trial.checkout(repository);
  if (!checkout) return std::unexpected{checkout.error()};
  const std::string& base = config.settings.of(repository).base_branch;
  History history{trial.loop, checkout->mirror,
                  checkout->branches.contains(base) ? base : checkout->default_branch};
  Grader grader{trial.adapters.machine(), repository, *checkout, usual.settings().recipe};

  print_note("Looking for fixes whose tests fail before and pass after. This asks no model ...");
  Finder finder{trial, history, grader, usual, folder / "screened.json", options.jobs};
  // An unfinished backtest keeps its tasks, though the branch has moved.
  const auto newest = folder / "newest";
  auto tasks = options.instances
                   ? finder.among(*options.instances, options.tasks)
                   : finder.in_history(options.tasks, read_text_file(newest).value_or(""));
  if (!tasks) return std::unexpected{tasks.error()};
  Outcome outcome{
      {.repository = repository, .tasks = std::move(*tasks), .skipped = finder.skipped()}};
  if (!options.instances && !outcome.results.tasks.empty()) {
    if (auto kept = replace_file(newest, outcome.results.tasks.front().id); !kept)
      return std::unexpected{kept.error()};
    outcome.results.records.push_back(newest);
  }
  for (const Variant& variant : *variants) outcome.results.variants.push_back(variant.name);
  outcome.stop = work_through(trial.loop, {*variants, folder / "runs", options.jobs}, history,
                              grader, meter, outcome.results);
  return outcome;
}

}  // namespace superagent::app::backtest
