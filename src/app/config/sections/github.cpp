#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "config/sections.hpp"
#include "config/spelling.hpp"
#include "config/types.hpp"

namespace superagent::app {
namespace {

using namespace types;

// A bare name is left for PATH.
Type<std::string> program() {
  return then(words(), [](const Node& node, std::string& value) -> Result<> {
    return value.contains('/') ? path().read(node, value) : Result<>{};
  });
}

Result<> check_pair(const Node& section, std::string_view key, std::string_view needed) {
  const Node* given = section.find(key);
  if (!given || section.find(needed)) return {};
  return given->reject(fmt::format("This needs \"{}\".", needed), "Add that, or remove this.");
}

Result<> finish(const Node& node, Config& config) {
  for (const auto& [key, needed] : {std::pair{"webhook_listen", "webhook_secret_env"},
                                    {"app_id", "app_key_file"},
                                    {"app_key_file", "app_id"}}) {
    if (auto paired = check_pair(node, key, needed); !paired) return paired;
  }
  if (!config.github.webhook_listen.empty() && config.webhook_secret.variable.empty()) {
    return node.closest({"webhook_secret_env"}).reject("This is empty.", "Name a variable.");
  }
  for (const char* key : {"signing_key", "app_key_file"}) {
    std::string file;
    const Node* given = node.find(key);
    if (!given || !path().read(*given, file)) continue;
    if (auto hidden = check_hidden(file); !hidden) return given->reject(hidden.error());
    config.secret_files.emplace_back(file);
  }
  auto& github = config.github;
  if (node.find("app_id")) github.app = config.github_app;
  if (github.api_url == "https://github.com") github.api_url = "https://api.github.com";
  std::set<std::string> seen;
  std::erase_if(github.repositories, [&](const auto& name) { return !seen.insert(name).second; });
  return {};
}

}  // namespace

Type<Config> sections::github() {
  using Target = Config;
  using enum Applies;
  const auto logins = list_of(spelt("logins", spell::login));
  auto keys = table<Target>({
      {"repositories", list_of(spelt("repositories", spell::github_repository)), "[]",
       FIELD(github.repositories), "Each is `owner/name` or `owner/*`.", on_restart},
      {"cli", program(), R"("gh")", FIELD(github.cli), "The gh program, or a wrapper.", on_restart},
      {"api_url", spelt("address", spell::url), R"("https://api.github.com")",
       FIELD(github.api_url), "For GitHub Enterprise, `https://HOST/api/v3`.", on_restart},
      {"poll_seconds", duration(1s, 0.001, 86'400), "5", FIELD(github.poll_interval),
       "How often an active repository is polled.", on_restart},
      {"write_interval_ms", duration(1ms, 0, 3'600'000), "1000", FIELD(github.write_interval),
       "The least gap between writes.", on_restart},
      {"allow", logins, "[]", FIELD(github.allow),
       "Who may ask. Empty means whoever has write permission.", on_restart},
      {"bots", logins, "[]", FIELD(github.bots), "More accounts to treat as bots.", on_restart},
      {"review_bots", logins, "[]", FIELD(github.review_bots),
       "Bots whose reviews reach a worker, as untrusted text.", on_restart},
      {"review_bot_rounds", integer(0, 1000), "3", FIELD(settings.review_bot_rounds),
       "How many times review bots may wake a ticket."},
      {"label", words(), unset, FIELD(github.label), "Adding this label to an issue is a request.",
       on_restart},
      {"ignore_checks", list_of(words()), "[]", FIELD(defaults.ignore_checks),
       "Checks whose failure is reported rather than fixed.", on_restart},
      {"protected_paths", list_of(spelt("paths", spell::repository_path)),
       R"([".github/workflows/", ".github/actions/"])", FIELD(defaults.settings.protected_paths),
       "The agent may not publish changes to these."},
      {"draft_until_green", boolean(), "false", FIELD(defaults.settings.draft_until_green),
       "Keeps a pull request a draft until its checks pass."},
      {"merge", boolean(), "false", FIELD(defaults.settings.merge),
       "Merges a green head that an allowed person has approved."},
      {"merge_max_lines", integer(1), "200", FIELD(defaults.settings.merge_max_lines),
       "The largest change that the agent merges."},
      {"signing_key", existing_path(), unset, FIELD(github.signing_key),
       "An SSH private key with which commits are signed.", on_restart},
      {"webhook_listen", spelt("host:port", spell::listen_address), unset,
       FIELD(github.webhook_listen), "Takes webhooks at `POST /github`. Polling goes on.",
       on_restart},
      {"webhook_secret_env", secret_name(), unset, FIELD(webhook_secret),
       "The variable that holds the webhook's secret.", on_restart},
      {"app_id", integer(1, std::numeric_limits<std::int64_t>::max()), unset, FIELD(github_app.id),
       "Acts as this GitHub App, not as gh's account.", on_restart},
      {"app_key_file", file_text(), unset, FIELD(github_app.private_key),
       "The App's private key, in PEM.", on_restart},
  });
  return then(std::move(keys), finish);
}

}  // namespace superagent::app
