#include "superagent/app/wiring/load_config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/app/channels/channels.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/config/sections.hpp"
#include "superagent/app/config/types.hpp"
#include "superagent/app/forges/forges.hpp"

namespace superagent::app {
namespace {

// The rules that span sections.
Result<> finish(const Node& root, Config& config) {
  if (all_repositories(config).empty() && config.channels.empty()) {
    return root.closest({config.forges.front().source, "repositories"})
        .reject("There is no repository to work in, and no channel to talk in.",
                fmt::format("List one as `repositories` under {}.", repository_sections(config)));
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
       "ROLE is `router` or `worker`, both required; `reviewer`, which defaults to `worker`; or "
       "`watchdog`, which defaults to `router`.",
       on_restart},
      {"named_models", sections::named_models(), "{}", whole<Target>,
       "A [model that a ticket can be given](models.md#named-models). It also takes the keys of "
       "[models.ROLE].",
       on_restart},
      {"local", sections::local(), "{}", whole<Target>, "Work without GitHub.", on_restart},
      {"people", sections::people(), "{}", whole<Target>,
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
  auto place = std::ranges::find_if(keys, [](const auto& key) { return key.info.name == "local"; });
  for (const ForgeKind& kind : forge_kinds()) {
    place = keys.emplace(place, kind.section, kind.keys, "{}", whole<Target>, kind.doc) + 1;
  }
  for (const ChannelKind& kind : channel_kinds()) {
    keys.emplace_back(kind.section, kind.keys, unset, whole<Target>, kind.doc, on_restart);
  }
  return then(table(std::move(keys)), finish);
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

}  // namespace superagent::app
