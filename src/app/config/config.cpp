#include "config/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "channels/channels.hpp"
#include "config/agents.hpp"
#include "config/files.hpp"
#include "config/sections.hpp"
#include "config/types.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

// The rules that span sections.
Result<> finish(const Node& root, Config& config) {
  if (config.github.repositories.empty() && config.local_repositories.empty() &&
      config.channels.empty()) {
    return root.closest({"github", "repositories"})
        .reject("There is no repository to work in, and no channel to talk in.",
                "List one as `repositories` under [github] or [local].");
  }
  if (auto hidden = check_hidden(config.state_dir); !hidden) {
    return root.closest({"state_dir"}).reject(hidden.error());
  }
  if (auto priced = check_prices(config.settings, config.models); !priced) {
    return root.closest({"budget"}).reject(priced.error());
  }
  return {};
}

// A section may use what those above it have read.
Type<Config> make_config_keys() {
  using Target = Config;
  using enum Applies;
  using enum log::Level;
  const auto level = types::choice<log::Level>(
      {{"debug", debug}, {"info", info}, {"warning", warning}, {"error", error}});
  std::vector<Key<Target>> keys{
      {"state_dir", types::path(), default_state_dir, FIELD(state_dir),
       "Holds the store, logs, mirrors and workspaces.", on_restart},
      {"log_level", level, R"("info")", FIELD(log_level), "The least level that is logged.",
       on_restart},
      {"timing", sections::timing(), "{}", whole<Target>, "Retries and time limits."},
      {"models", sections::models(), "{}", whole<Target>,
       "ROLE is `router` or `worker`, both required, or `watchdog`, which defaults to `router`.",
       on_restart},
      {"github", sections::github(), "{}", whole<Target>, "Work on GitHub."},
      {"local", sections::local(), "{}", whole<Target>, "Work without GitHub.", on_restart},
      {"people", sections::people(), "{}", FIELD(settings.people),
       "One person's accounts: `mona = [\"github:mona\", \"slack:U0123\"]`. See "
       "[channels](channels.md)."},
      {"policy", sections::policy(), "{}", FIELD(defaults.settings.policy),
       "What the agent acts on."},
      {"machines", sections::machines(), "{}", whole<Target>,
       "[Other machines](machines.md): someone's own computer, or one of the pool."},
      {"agents", sections::agents(), "{}", whole<Target>,
       "[Other coding agents](agents.md) that can be workers.", on_restart},
      {"workers", sections::workers(), "{}", whole<Target>, "Workers and their sandboxes."},
      {"credentials", sections::credentials(), "{}", FIELD(credentials),
       "Secrets that jobs use without seeing them.", on_restart},
      {"repositories", sections::repositories(), "{}", whole<Target>,
       "R is `owner/name`, `owner/*` or a local repository's name. A key that is left out comes "
       "from `owner/*`, else from [workers], [github] or [policy]."},
      {"mcp", sections::tool_servers(), "{}", whole<Target>,
       "An [MCP server](tools.md), whose tools workers have as `NAME__TOOL`.", on_restart},
      {"skills", sections::skills(), "{}", whole<Target>,
       "[Skills](tools.md#skills) for every repository."},
      {"budget", sections::budget(), "{}", FIELD(settings.budget),
       "At a cap, work pauses. A cap in dollars needs the models' prices."},
      {"schedules", sections::schedules(), "[]", whole<Target>, "Requests that recur."},
      {"prompts", sections::prompts(), "{}", FIELD(settings.prompts),
       "Markdown files that are added to the built-in prompts."},
      {"http", sections::http(), "{}", whole<Target>, "The daemon's web listener.", on_restart},
      {"retention", sections::retention(), "{}", FIELD(settings.retention),
       "How long what has ended is kept."},
      {"watchdog", sections::watchdog(), "{}", FIELD(watchdog),
       "The [outside control loop](watchdog.md).", on_restart},
  };
  for (const ChannelKind& kind : channel_kinds()) {
    keys.emplace_back(kind.section, kind.keys, unset, whole<Target>, kind.doc, on_restart);
  }
  return then(table(std::move(keys)), finish);
}

bool covers(std::string_view pattern, std::string_view repository) {
  return pattern == repository ||
         (pattern.ends_with("/*") && repository.starts_with(pattern.substr(0, pattern.size() - 1)));
}

}  // namespace

const Type<Config>& config_keys() {
  static const auto keys = make_config_keys();
  return keys;
}

Result<Config> parse_config(std::string_view text, const std::filesystem::path& file) {
  const auto root = parse_toml(text, file);
  if (!root) return std::unexpected{root.error()};
  Config config{.file = file, .secret_files = {file}};
  if (auto read = config_keys().read(*root, config); !read) return std::unexpected{read.error()};
  config.fixed_values = fixed_values(config_keys().shape, *root);
  return config;
}

Result<Config> load_config(const std::filesystem::path& file) {
  if (std::error_code error; !std::filesystem::exists(file, error) && !error) {
    return refuse(fmt::format("There is no config at {}.", file.string()),
                  "Write one with `superagent init`, or name another with --config.");
  }
  const auto text = read_text_file(file);
  if (!text) return std::unexpected{text.error()};
  return parse_config(*text, file);
}

std::optional<std::filesystem::path> state_dir_despite_errors(const std::filesystem::path& file) {
  const auto text = read_text_file(file);
  if (!text) return std::nullopt;
  // It stands above the first section, so a mistake further down cannot hide it.
  auto root = parse_toml(*text, file);
  if (!root) root = parse_toml(("\n" + *text).substr(0, ("\n" + *text).find("\n[")), file);
  if (root && !root->find("state_dir")) {
    root = parse_toml(fmt::format("state_dir = {}", default_state_dir), file);
  }
  std::string path;
  if (!root || !types::path().read(*root->find("state_dir"), path)) return std::nullopt;
  return path;
}

Result<> check_repository(const Config& config, const std::string& repository) {
  auto known = config.github.repositories;
  for (const auto& local : config.local_repositories) known.push_back(local.first);
  for (const auto& name : known) {
    if (covers(name, repository) || covers(repository, name)) return {};
  }
  return refuse(fmt::format("{} is not among the repositories of [github] or [local].",
                            in_quotes(clip(repository, 100))),
                known.empty() ? "Add it there."
                              : fmt::format("Add it there, or did you mean \"{}\"?",
                                            nearest(repository, known)));
}

Result<> check_reloadable(const Config& running, const Config& edited) {
  if (!check_prices(edited.settings, running.models)) {
    return refuse("The cap in dollars needs prices that the running models do not have.",
                  "Restart the daemon.");
  }
  auto mounts = edited.settings.defaults.recipe.mounts;
  for (const auto& [name, repository] : edited.settings.repositories) {
    std::ranges::copy(repository.recipe.mounts, std::back_inserter(mounts));
  }
  for (const auto& mount : mounts) {
    if (auto safe = check_mount(running, mount); !safe) return safe;
  }
  const auto can_run = [&](const RepositorySettings& settings) {
    return check_agent(running, settings.agent).has_value();
  };
  if (!can_run(edited.settings.defaults) ||
      !std::ranges::all_of(edited.settings.repositories | std::views::values, can_run)) {
    return refuse("`agent` names one that the running daemon does not have.",
                  "Restart the daemon.");
  }
  return {};
}

std::vector<std::string> keys_needing_restart(const Config& running, const Config& edited) {
  std::vector<std::pair<std::string, std::string>> changes;
  std::ranges::set_symmetric_difference(running.fixed_values, edited.fixed_values,
                                        std::back_inserter(changes));
  std::set<std::string> keys;
  for (const auto& change : changes) keys.insert(change.first);
  return {keys.begin(), keys.end()};
}

}  // namespace superagent::app
