#include "github.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "superagent/app/config/files.hpp"
#include "superagent/app/config/normalise.hpp"
#include "superagent/app/config/sections.hpp"
#include "superagent/app/config/types.hpp"

namespace superagent::app {
namespace {

using namespace types;

// Some keys of [github] are defaults for every repository, so they go to the config itself.
struct Section {
  Config& config;
  GitHubSetup setup;
};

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

Result<> finish(const Node& node, Section& section) {
  GitHubSetup& setup = section.setup;
  github::Options& options = setup.options;
  for (const auto& [key, needed] : {std::pair{"webhook_listen", "webhook_secret_env"},
                                    {"app_id", "app_key_file"},
                                    {"app_key_file", "app_id"}}) {
    if (auto paired = check_pair(node, key, needed); !paired) return paired;
  }
  if (const Node* key = node.find("signing_key"); key && node.find("app_id")) {
    return key->reject("An App has no signing keys, so GitHub could not verify its commits.",
                       "Remove this, or have the agent use an account instead of the App.");
  }
  if (!options.webhook_listen.empty() && setup.webhook_secret.variable.empty()) {
    return node.closest({"webhook_secret_env"}).reject("This is empty.", "Name a variable.");
  }
  for (const char* key : {"signing_key", "app_key_file"}) {
    std::string file;
    const Node* given = node.find(key);
    if (!given || !path().read(*given, file)) continue;
    if (auto hidden = check_hidden(file); !hidden) return given->reject(hidden.error());
    section.config.secret_files.emplace_back(file);
  }
  if (node.find("app_id")) options.app = setup.app;
  if (options.api_url == "https://github.com") options.api_url = "https://api.github.com";
  std::set<std::string> seen;
  std::erase_if(options.repositories, [&](const auto& name) { return !seen.insert(name).second; });
  section.config.forges.push_back({.source = std::string{github::source_name},
                                   .title = "GitHub",
                                   .repositories = options.repositories,
                                   .secrets = {setup.webhook_secret},
                                   .setup = std::make_shared<GitHubSetup>(setup)});
  return {};
}

}  // namespace

std::unique_ptr<ForgeSource> GitHubSetup::make(os::Loop& loop, os::HttpClient& http,
                                               git::Mirrors& mirrors, const Config& config) const {
  auto complete = options;
  complete.ignore_checks = config.ignore_checks;
  complete.download_directory = config.state_dir.string();
  complete.webhook_secret = config.secret(webhook_secret);
  return github::make_github(loop, http, mirrors, std::move(complete));
}

void GitHubSetup::mask_secrets() const {
  log::add_secret(app.private_key);
  for (const char* variable :
       {"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}) {
    log::add_secret(environment(variable));
  }
}

ForgeKind github_forge() {
  using Target = Section;
  using enum Applies;
  const auto logins = list_of(normalised("logins", normalise::login));
  const auto keys = table<Target>({
      {"repositories", list_of(normalised("repositories", normalise::forge_repository)), "[]",
       FIELD(setup.options.repositories), "Each is `owner/name` or `owner/*`.", on_restart},
      {"cli", program(), R"("gh")", FIELD(setup.options.cli), "The gh program, or a wrapper.",
       on_restart},
      {"api_url", normalised("address", normalise::url), R"("https://api.github.com")",
       FIELD(setup.options.api_url), "For GitHub Enterprise, `https://HOST/api/v3`.", on_restart},
      {"poll_seconds", duration(1s, 0.001, 86'400), "5", FIELD(setup.options.poll_interval),
       "How often an active repository is polled.", on_restart},
      {"write_interval_ms", duration(1ms, 0, 3'600'000), "1000",
       FIELD(setup.options.write_interval), "The least gap between writes.", on_restart},
      {"allow", logins, "[]", FIELD(setup.options.allow),
       "Who may ask. Empty means whoever has write permission.", on_restart},
      {"bots", logins, "[]", FIELD(setup.options.bots), "More accounts to treat as bots.",
       on_restart},
      {"review_bots", logins, "[]", FIELD(setup.options.review_bots),
       "Bots whose reviews reach a worker, as untrusted text.", on_restart},
      {"review_bot_rounds", integer(0, 1000), "3", FIELD(config.settings.review_bot_rounds),
       "How many times review bots may wake a ticket."},
      {"label", words(), unset, FIELD(setup.options.label),
       "Adding this label to an issue is a request.", on_restart},
      {"ignore_checks", list_of(words()), "[]", FIELD(config.defaults.ignore_checks),
       "Checks whose failure is reported rather than fixed.", on_restart},
      {"protected_paths", list_of(normalised("paths", normalise::repository_path)),
       R"([".github/workflows/", ".github/actions/"])",
       FIELD(config.defaults.settings.protected_paths),
       "The agent may not publish changes to these."},
      {"draft_until_green", boolean(), "false", FIELD(config.defaults.settings.draft_until_green),
       "Keeps a pull request a draft until its checks pass."},
      {"review_pulls", boolean(), "false", FIELD(config.defaults.settings.review_pulls),
       "Reviews every new pull request, unasked."},
      {"request_reviews", boolean(), "true", FIELD(config.defaults.settings.request_reviews),
       "Asks the requester and the code owners for a review, and reminds them once."},
      {"resolve_threads", boolean(), "false", FIELD(config.defaults.settings.resolve_threads),
       "Resolves a review thread after pushing what it asked for."},
      {"merge", boolean(), "false", FIELD(config.defaults.settings.merge),
       "Merges a green head that an allowed person has approved."},
      {"merge_max_lines", integer(1), "200", FIELD(config.defaults.settings.merge_max_lines),
       "The largest change that the agent merges."},
      {"signing_key", existing_path(), unset, FIELD(setup.options.signing_key),
       "An SSH private key with which commits are signed.", on_restart},
      {"webhook_listen", normalised("host:port", normalise::listen_address), unset,
       FIELD(setup.options.webhook_listen), "Takes webhooks at `POST /github`. Polling goes on.",
       on_restart},
      {"webhook_secret_env", secret_name(), unset, FIELD(setup.webhook_secret),
       "The variable that holds the webhook's secret.", on_restart},
      {"app_id", integer(1, std::numeric_limits<std::int64_t>::max()), unset, FIELD(setup.app.id),
       "Acts as this GitHub App, not as gh's account.", on_restart},
      {"app_key_file", file_text(), unset, FIELD(setup.app.private_key),
       "The App's private key, in PEM.", on_restart},
  });
  const auto read = [read_section = then(keys, finish).read](const Node& node, Config& config) {
    Section section{config};
    return read_section(node, section);
  };
  return {"github", "Work on GitHub.", {keys.shape, read}};
}

}  // namespace superagent::app
