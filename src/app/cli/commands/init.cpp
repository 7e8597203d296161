#include <fmt/core.h>
#include <unistd.h>

#include "doctor.hpp"
#include "github_account.hpp"
#include "interview.hpp"
#include "proposal.hpp"
#include "superagent/app/api/client.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/survey/survey.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/tcp.hpp"
#include "trial.hpp"

namespace superagent::app {
namespace {

namespace fs = std::filesystem;

// Keeps the proposal only if the config is still valid with it.
Result<> add_recipe(Trial& trial, const Config& config, const std::string& repository,
                    Draft& draft) {
  const auto checkout = trial.checkout(repository);
  if (!checkout) return std::unexpected{checkout.error()};
  const auto recipe = propose_recipe(trial, repository, *checkout);
  if (!recipe) return std::unexpected{recipe.error()};
  if (recipe->prepare.empty() && recipe->test.empty() && recipe->devcontainer.empty()) {
    return refuse("It is no kind of project that init knows.",
                  fmt::format("`superagent setup {}` has a worker find one.", repository));
  }
  auto extended = draft;
  extended.recipes[repository] = *recipe;
  if (auto valid = parse_config(to_toml(extended), config.file); !valid) {
    return std::unexpected{valid.error()};
  }
  draft = std::move(extended);
  return {};
}

std::string free_address() {
  constexpr int first_port = 8470;
  os::Loop loop;
  const auto address = [](int port) { return fmt::format("127.0.0.1:{}", port); };
  for (int port = first_port; port < first_port + 100; ++port) {
    if (os::Listener::open(loop, address(port), [](const os::StreamPtr&) {})) return address(port);
  }
  return address(first_port);
}

Result<> add_proposals(const Config& config, bool reaches_forge, Draft& draft) {
  draft.max_workers = std::to_string(survey::propose_max_workers(config.machine.job_memory_mb));
  if (draft.listen.empty()) draft.listen = free_address();
  Trial trial{config};
  std::vector<std::string> repositories;
  if (reaches_forge) repositories = forge_repositories(config);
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
  const auto written = replace_file(file, text);
  return written ? written : refuse(written.error().cause, "Name another place with --config.");
}

// Gives the handle to mention on GitHub, if there is one.
Result<std::string> complete_draft(Draft& draft, const Config& bare, bool may_ask) {
  if (auto ready = prepare_state_dir(bare.state_dir); !ready) return std::unexpected{ready.error()};
  auto handle =
      draft.github_repositories.empty() ? "" : set_up_github_account(draft, bare.file, may_ask);
  if (!handle) return handle;
  const auto config = parse_config(to_toml(draft), bare.file);
  if (!config) return std::unexpected{config.error()};
  const auto added = add_proposals(*config, !handle->empty(), draft);
  if (!added) return std::unexpected{added.error()};
  return handle;
}

void print_next_steps(const Draft& draft, const std::string& handle, Exit checkup) {
  print(
      checkup == Exit::fine
          ? "\nStart it with `superagent-tmux start` (in a checkout, `scripts/superagent start`), "
            "or in the foreground with `superagent run`.\n`superagent dashboard` then prints a "
            "sign-in link.\n"
            "`superagent doctor REPO` tries a repository's recipe."
          : "\nThe config is written. Mend what failed, and check again with `superagent doctor`.");
  if (handle.empty() && !draft.github_repositories.empty() && draft.app_id.empty()) {
    print(fmt::format("The agent's GitHub account could not be checked. It ignores what that "
                      "account writes, so do not sign gh in as {}.",
                      draft.operator_login.empty() ? "yourself" : draft.operator_login),
          Colour::yellow);
  }
  if (handle.empty()) return;
  print(fmt::format("On GitHub, ask the agent by mentioning @{}.", handle), Colour::bold);
  if (!draft.operator_login.empty() || !draft.app_id.empty()) return;
  print(
      fmt::format("It ignores what @{} writes, so that must not be your own account; "
                  "--operator LOGIN checks that.",
                  handle));
}

Result<Exit> initialise(Invocation& invocation) {
  const auto& file = invocation.config_file;
  if (exists(file) && !invocation.has("--force")) {
    return refuse(fmt::format("{} exists.", file.string()), "Edit it, or replace it with --force.");
  }
  const bool may_ask = isatty(STDIN_FILENO) && !invocation.has("--yes");
  auto draft = interview(invocation, may_ask);
  if (!draft) return complain(Exit::bad_usage, draft.error());
  const auto bare = parse_config(to_toml(*draft), file);
  if (!bare) return complain(Exit::bad_usage, bare.error());
  const auto handle = complete_draft(*draft, *bare, may_ask);
  if (!handle) return std::unexpected{handle.error()};

  const auto text = to_toml(*draft);
  if (auto written = write_config(file, text); !written) return std::unexpected{written.error()};
  print(fmt::format("\nWrote {}:", file.string()), Colour::bold);
  print(text);
  const auto config = load_config(file);
  if (!config) return complain(Exit::bad_usage, config.error());
  const auto exit = run_doctor(*config, "", /*as_json=*/false);
  if (exit) print_next_steps(*draft, *handle, *exit);
  return exit;
}

}  // namespace

Commands commands::init() {
  auto flags = interview_flags();
  flags.push_back({"--yes", Takes::nothing, "Ask nothing"});
  flags.push_back({"--force", Takes::nothing, "Replace an existing config"});
  return {
      {.name = "init",
       .summary = "Write a first config, then run doctor",
       .parameters = std::move(flags),
       .examples = {"superagent init",
                    "superagent init --yes --local . --provider deepseek --model deepseek-flash"},
       .run = initialise,
       .needs = Needs::nothing}};
}

}  // namespace superagent::app
