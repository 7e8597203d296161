#include "github_account.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "prompt.hpp"
#include "superagent/app/api/client.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/config/normalise.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/process.hpp"
#include "trial.hpp"

namespace superagent::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view wrapper_script = R"sh(#!/bin/sh
# gh with the agent's own login, which is kept in this folder.
unset GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN
GH_CONFIG_DIR=$(dirname "$0") exec gh "$@"
)sh";

constexpr const char* two_ways = R"(The agent needs an identity of its own. Which shall it have?
  account  A second GitHub account, signed in beside yours
  app      A GitHub App)";

constexpr const char* app_steps =
    R"(Create the App under Settings, Developer settings, GitHub Apps. It needs no webhook.
Let it write Contents, Issues, Pull requests and Actions, and read Checks and Commit statuses.
Generate a private key, and install the App on the repositories.
An App cannot be assigned or asked to review. To ask by a label instead, set `github.label` later.)";

// Empty if it fails.
std::string output_of(std::vector<std::string> arguments) {
  os::Loop loop;
  const auto exit = wait_for<os::Exit>(
      loop, [&](auto done) { os::run(loop, {.arguments = std::move(arguments)}, {}, done); });
  return exit && exit->ok() ? std::string{trim(exit->output)} : "";
}

Result<std::string> sign_in(const Config& config) {
  Trial trial{config};
  ForgeSource* forge = trial.adapters.hosted_forge_of(forge_repositories(config).front());
  return wait_for<std::string>(trial.loop, [&](auto done) { forge->sign_in(done); });
}

// Why `login` is taken to be the operator's; empty if it is not. Their own word is final.
std::string sign_of_sharing(const Draft& draft, const std::string& login) {
  if (!draft.operator_login.empty()) return login == draft.operator_login ? "is yours" : "";
  const auto owns = [&](const std::string& name) { return name.starts_with(login + "/"); };
  if (std::ranges::any_of(draft.github_repositories, owns)) {
    return "owns the repository, so it seems to be yours";
  }
  const auto setting = [](const char* key) {
    return lowercase(output_of({"git", "config", "--global", "--get", key}));
  };
  const auto email = setting("user.email");
  const bool is_named = setting("github.user") == login ||
                        email.substr(email.find('+') + 1).starts_with(login + "@users.noreply.");
  return is_named ? "your git config names as yours" : "";
}

Result<> guide_to_account(Draft& draft, const fs::path& state_dir) {
  const auto wrapper = state_dir / "agent-gh" / "gh";
  fs::create_directories(wrapper.parent_path());
  if (auto written = replace_file(wrapper, wrapper_script); !written) return written;
  fs::permissions(wrapper, fs::perms::owner_all);
  draft.github_cli = wrapper;
  // A gh that has this option otherwise keeps its logins in the one keyring, over the operator's.
  const bool has_keyring =
      output_of({"gh", "auth", "login", "--help"}).contains("--insecure-storage");
  print(fmt::format(
      "Create an account for the agent, give it write access to the repositories, and accept\n"
      "the invitations as it. Then sign it in from another terminal, by a private browser window "
      "or\n"
      "by a classic token of that account's:\n\n"
      "    \"{}\" auth login{}\n\nAnswer no if it offers to set git up; your own login then stays "
      "as "
      "it is. Press Enter when done.",
      wrapper.string(), has_keyring ? " --insecure-storage" : ""));
  if (read_line()) return {};
  return refuse("The input ended.", "No config was written.");
}

Result<> guide_to_app(Draft& draft) {
  print(app_steps);
  const auto id = prompt("The App's id", whole_number, /*needed=*/true);
  if (!id) return std::unexpected{id.error()};
  const auto key = prompt("The file with its private key", existing_file, /*needed=*/true);
  if (!key) return std::unexpected{key.error()};
  draft.app_id = *id;
  draft.app_key_file = *key;
  return {};
}

Result<> guide(Draft& draft, const fs::path& state_dir) {
  const auto way = prompt(two_ways, types::one_of({"account", "app"}), /*needed=*/true);
  if (!way) return std::unexpected{way.error()};
  draft.github_cli = draft.app_id = draft.app_key_file = "";
  return *way == "app" ? guide_to_app(draft) : guide_to_account(draft, state_dir);
}

// The handle, or what the operator must mend.
Result<std::string> check_account(const Draft& draft, const fs::path& config_file, bool may_ask) {
  const auto config = parse_config(to_toml(draft), config_file);
  if (!config) return fail(ErrorKind::needs_operator, config.error().message());
  const auto login = sign_in(*config);
  if (!login && login.error().cause == interrupted_cause) return login;
  if (!login && may_ask && login.error().kind == ErrorKind::needs_operator) return login;
  if (!login) return "";
  if (!draft.app_id.empty()) return login->substr(0, login->find('['));
  const auto sign = sign_of_sharing(draft, lowercase(*login));
  if (sign.empty()) return login;
  return fail(ErrorKind::needs_operator,
              fmt::format("gh is signed in as {}, which {}. The agent ignores what its own account "
                          "writes, so it would never hear you.",
                          *login, sign),
              "Nothing was written. Set GH_TOKEN to a token of an account of the agent's own, or "
              "give --gh, or --app-id and --app-key-file; on a terminal, `superagent init` guides "
              "you. If the account is the agent's, name yours with --operator.");
}

}  // namespace

Result<std::string> set_up_github_account(Draft& draft, const fs::path& config_file, bool may_ask) {
  const auto first = parse_config(to_toml(draft), config_file);
  if (!first) return std::unexpected{first.error()};
  while (true) {
    auto handle = check_account(draft, config_file, may_ask);
    if (handle || !may_ask || handle.error().kind != ErrorKind::needs_operator) return handle;
    print("\n" + handle.error().cause, Colour::yellow);
    if (auto guided = guide(draft, first->state_dir); !guided)
      return std::unexpected{guided.error()};
  }
}

}  // namespace superagent::app
