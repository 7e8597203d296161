#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "cli/checkup.hpp"
#include "cli/client.hpp"
#include "cli/interview.hpp"
#include "cli/terminal.hpp"
#include "cli/trial.hpp"
#include "superagent/adapters/survey/survey.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/process.hpp"

namespace superagent::app {
namespace {

namespace fs = std::filesystem;

Result<Recipe> survey_default_branch(Trial& trial, const std::string& repository) {
  const auto checkout = trial.checkout(repository);
  if (!checkout) return std::unexpected{checkout.error()};
  const ScratchDirectory files{trial.directory.path()};
  // Links come out as plain files, so that none leads the survey out of the folder.
  const os::Command command{.arguments = {"git", "-c", "core.symlinks=false", "--git-dir",
                                          checkout->mirror, "--work-tree", files.path(),
                                          "read-tree", "--reset", "-u", checkout->base_commit}};
  const auto exit = wait_for<os::Exit>(
      trial.loop, [&](auto done) { os::run(trial.loop, command, {.timeout = 10min}, done); });
  if (!exit) return std::unexpected{exit.error()};
  if (!exit->ok()) return refuse(first_words(exit->errors, 300));
  return survey::propose_recipe(files.path());
}

// Keeps the proposal only if the config is still valid with it.
Result<> add_recipe(Trial& trial, const Config& config, const std::string& repository,
                    Draft& draft) {
  const auto recipe = survey_default_branch(trial, repository);
  if (!recipe) return std::unexpected{recipe.error()};
  if (recipe->prepare.empty() && recipe->test.empty()) {
    return refuse("It is no kind of project that init knows.",
                  "Set `prepare` and `test` yourself.");
  }
  auto extended = draft;
  extended.recipes[repository] = *recipe;
  if (auto valid = parse_config(to_toml(extended), config.file); !valid) {
    return std::unexpected{valid.error()};
  }
  draft = std::move(extended);
  return {};
}

void print_handle(const std::string& login) {
  print(
      fmt::format("On GitHub, ask the agent by mentioning @{0}. It ignores what @{0} writes, so "
                  "if that account is yours, sign gh in to one of the agent's own (`gh auth "
                  "login`), or set github.app_id.",
                  login));
}

Result<> add_proposals(const Config& config, Draft& draft) {
  draft.max_workers = std::to_string(survey::propose_max_workers(config.machine.job_memory_mb));
  if (auto prepared = prepare_state_dir(config.state_dir); !prepared) return prepared;
  Trial trial{config};
  std::vector<std::string> repositories;
  if (auto* github = trial.adapters.github()) {
    // `doctor` explains a failure in a moment.
    const auto login = wait_for<std::string>(trial.loop, [&](auto done) { github->sign_in(done); });
    if (login) print_handle(*login);
    if (login) repositories = config.github.repositories;
  }
  for (const auto& local : config.local_repositories) repositories.push_back(local.first);
  for (const auto& repository : repositories) {
    if (repository.ends_with("/*") || trial.interrupted) continue;
    if (auto added = add_recipe(trial, config, repository, draft); !added) {
      print_note(fmt::format("No recipe for {}: {}", repository, added.error().message()));
    }
  }
  if (trial.interrupted) return refuse("Interrupted.", "Nothing was written.");
  return {};
}

Result<> write_config(const fs::path& file, const std::string& text) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  if (std::ofstream output{file}; output << text << std::flush) return {};
  return refuse(fmt::format("Cannot write {}: {}.", file.string(), std::strerror(errno)),
                "Name another place with --config.");
}

Result<Exit> initialise(Invocation& invocation) {
  const auto& file = invocation.config_file;
  if (exists(file) && !invocation.has("--force")) {
    return refuse(fmt::format("{} exists.", file.string()), "Edit it, or replace it with --force.");
  }
  auto draft = interview(invocation, isatty(STDIN_FILENO) && !invocation.has("--yes"));
  if (!draft) return complain(Exit::bad_usage, draft.error());
  const auto bare = parse_config(to_toml(*draft), file);
  if (!bare) return complain(Exit::bad_usage, bare.error());
  if (auto added = add_proposals(*bare, *draft); !added) return std::unexpected{added.error()};

  const auto text = to_toml(*draft);
  if (auto written = write_config(file, text); !written) return std::unexpected{written.error()};
  print(fmt::format("\nWrote {}:", file.string()), Colour::bold);
  print(text);
  const auto config = load_config(file);
  if (!config) return complain(Exit::bad_usage, config.error());
  const auto exit = run_checkup(*config, "", /*as_json=*/false);
  if (exit == Exit::fine) {
    print("Try a recipe with `superagent doctor REPO`, and start with `superagent run`.");
  }
  return exit;
}

}  // namespace

Commands commands::init() {
  auto flags = interview_flags();
  flags.push_back({"--yes", Takes::nothing, "Ask nothing"});
  flags.push_back({"--force", Takes::nothing, "Replace an existing config"});
  return {{.name = "init",
           .summary = "Write a first config, then run doctor",
           .parameters = std::move(flags),
           .examples = {"superagent init",
                        "superagent init --yes --local . --base-url https://api.deepseek.com \\",
                        "    --model deepseek-flash --api-key-env DEEPSEEK_API_KEY"},
           .run = initialise,
           .needs = Needs::nothing}};
}

}  // namespace superagent::app
