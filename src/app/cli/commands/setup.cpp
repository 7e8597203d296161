#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "proposal.hpp"
#include "recipe_search.hpp"
#include "recipe_text.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/config/lookup.hpp"
#include "superagent/app/state/state_dir.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/app/wiring/wait_for.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

void add_missing(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const auto& entry : more) {
    if (std::ranges::count(list, entry) == 0) list.push_back(entry);
  }
}

// The config's recipe. If that has no `test`, the rules fill in what it lacks.
Result<Recipe> first_recipe(Trial& trial, const RecipeTask& task, Recipe recipe) {
  if (!recipe.test.empty()) return recipe;
  auto proposed = propose_recipe(trial, task.repository, task.checkout);
  if (!proposed) return proposed;
  std::erase_if(proposed->network, [&](const std::string& host) {
    return !may_try_host(host, trial.options.vouched_hosts.value());
  });
  for (const auto text :
       {&Recipe::prepare, &Recipe::test, &Recipe::lint, &Recipe::image, &Recipe::devcontainer}) {
    if ((recipe.*text).empty()) recipe.*text = (*proposed).*text;
  }
  add_missing(recipe.network, proposed->network);
  add_missing(recipe.mounts, proposed->mounts);
  recipe.env.merge(proposed->env);
  if (recipe.services.empty()) recipe.services = proposed->services;
  return recipe;
}

// Nothing if the config's own recipe passes.
Result<std::optional<FoundRecipe>> find_recipe(Config& config, const std::string& repository) {
  const Recipe& configured = config.settings.of(repository).recipe;
  RecipeTask task{.repository = repository, .registries = survey::propose_registries()};
  add_missing(config.machine.vouched_hosts.emplace(configured.network), task.registries.network);
  Trial trial{config};
  const auto checkout = trial.checkout(repository);
  if (!checkout) return std::unexpected{checkout.error()};
  task.checkout = *checkout;
  const auto recipe = first_recipe(trial, task, configured);
  if (!recipe) return std::unexpected{recipe.error()};
  task.recipe = *recipe;

  // Before any model is paid, since it may not be possible to write the result.
  const auto text = read_text_file(config.file);
  const auto edited = text ? with_recipe(*text, config.file, repository, *recipe) : text;
  if (!edited) return std::unexpected{edited.error()};
  const auto valid = parse_config(*edited, config.file);
  if (!valid) return std::unexpected{valid.error()};

  print_note("Checking the recipe as it is ...");
  const auto check = wait_for<RecipeCheck>(trial.loop, [&](auto done) {
    check_recipe(trial.adapters.machine(), repository, *checkout, *recipe, JobId{first_check_job},
                 done);
  });
  if (!check) return std::unexpected{check.error()};
  if (check->verdict == RecipeCheck::Verdict::passes) {
    if (!configured.test.empty()) return std::nullopt;
    return FoundRecipe{*recipe, *check};
  }
  task.failure = check->text;
  print_note(headline(check->text));
  print_note("A worker is looking for one that passes ...");
  auto found = search_recipe(trial, config, task);
  if (!found) return std::unexpected{found.error()};
  return std::move(*found);
}

void show(const std::string& repository, const FoundRecipe& found, const Recipe& before) {
  print("\nThis recipe passes:\n", Colour::bold);
  print(recipe_table(repository, found.recipe));
  print(found.recipe.lint.empty() ? "The output of `test` ends:"
                                  : "The output of `test` and `lint` ends:",
        Colour::bold);
  print(trim(tail(found.check.outcome.output, 800)));
  if (!found.remark.empty()) print("\nThe worker says: " + first_words(found.remark, 1000));
  print(found.recipe.network.empty() ? "\nJobs could reach no host."
                                     : "\nJobs could reach these hosts, and send data to them:",
        Colour::bold);
  for (const auto& host : found.recipe.network) {
    const bool is_new = std::ranges::count(before.network, host) == 0;
    print("  " + host + (is_new ? " (new)" : ""), is_new ? Colour::yellow : Colour::none);
  }
  if (!found.recipe.prepare.empty()) print("`prepare` may reach any public host, so read it.");
}

Result<> write_recipe(const std::filesystem::path& file, const std::string& repository,
                      const Recipe& recipe) {
  const auto text = read_text_file(file);
  const auto edited = text ? with_recipe(*text, file, repository, recipe) : text;
  if (!edited) return std::unexpected{edited.error()};
  if (const auto valid = parse_config(*edited, file); !valid) return std::unexpected{valid.error()};
  return replace_file(file, *edited);
}

Result<Exit> set_up(Invocation& invocation) {
  Config& config = *invocation.config;
  const auto repository = known_repository(config, invocation["REPO"]);
  if (!repository) return complain(Exit::bad_usage, repository.error());
  if (const auto missing = load_secrets(config); !missing.empty()) {
    return complain(Exit::setup_incomplete, missing.front());
  }
  if (auto ready = prepare_state_dir(config.state_dir); !ready)
    return std::unexpected{ready.error()};

  const auto found = find_recipe(config, *repository);
  if (!found) return std::unexpected{found.error()};
  if (!*found) {
    print("Its recipe passes already.", Colour::green);
    return Exit::fine;
  }
  show(*repository, **found, config.settings.of(*repository).recipe);
  print(fmt::format("\nWrite it to {}? [y/N]", config.file.string()));
  if (!reads_yes()) {
    print("Nothing was written.");
    return Exit::setup_incomplete;
  }
  const auto written = write_recipe(config.file, *repository, (*found)->recipe);
  if (!written) return std::unexpected{written.error()};
  print("Written. If the daemon runs, `superagent reload` applies it.", Colour::green);
  return Exit::fine;
}

}  // namespace

Commands commands::setup() {
  return {{.name = "setup",
           .summary = "Have a worker find a recipe that passes, for you to accept",
           .parameters = {{"REPO", Takes::argument, "One of the config's", Offer::repositories}},
           .examples = {"superagent setup acme/widgets"},
           .run = set_up,
           .needs = Needs::config}};
}

}  // namespace superagent::app
