#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "superagent/adapters/llm/llm.hpp"
#include "superagent/adapters/machine/machine.hpp"
#include "superagent/adapters/proxy/proxy.hpp"
#include "superagent/base/log.hpp"
#include "superagent/domain/settings.hpp"

namespace superagent::app {

// The environment variable that holds a secret.
struct SecretName {
  std::string variable;  // Empty if there is no secret.
  std::string place;     // Where the config names it.
};

struct ModelConfig {
  std::string provider;
  llm::Options options;
  SecretName key;
  std::int64_t context_tokens = 0;
  bool states_window = false;  // `context_tokens` is the operator's own.
  bool priced = false;
  std::vector<ModelConfig> fallback;  // At most one.
  std::optional<bool> patches;
  ModelTraits traits;  // Only what the operator has written.
};

struct RepositoryConfig {
  RepositorySettings settings;
  std::vector<std::string> ignore_checks;
};

struct CredentialConfig {
  proxy::Credential credential;
  SecretName secret;
};

struct ChannelSetup;
struct ForgeSetup;
struct ToolServersSetup;
struct AgentsSetup;

// The section of a hosted forge, which is in use if it lists a repository.
struct ForgeConfig {
  std::string source;                     // Its key in Ports::forges and Ports::channels.
  std::string title;                      // For people.
  std::vector<std::string> repositories;  // "owner/name" or "owner/*".
  std::vector<SecretName> secrets;
  std::shared_ptr<const ForgeSetup> setup;

  bool holds(std::string_view repository) const;
};

struct WatchdogConfig {
  Duration interval{};
  Duration hung_after{};
  Duration stalled_after{};
  std::int64_t daily_requests = 0;
  std::string alert_thread;
  std::string heartbeat_url;
};

// The config file, checked. Secrets' fields are empty until `load_secrets`.
struct Config {
  std::filesystem::path file;
  std::filesystem::path state_dir;
  log::Level log_level = log::Level::info;
  Settings settings;
  std::map<std::string, ModelConfig> models;  // "router", "worker" and "watchdog".
  Duration model_stall{};
  std::vector<ForgeConfig> forges;
  // By repository, "owner/*" or "*".
  std::map<std::string, std::vector<std::string>> ignore_checks;
  std::map<std::string, std::filesystem::path> local_repositories;
  RepositoryConfig defaults;
  machine::Options machine;
  std::map<std::string, CredentialConfig> credentials;
  std::vector<std::shared_ptr<const ChannelSetup>> channels;
  std::map<std::string, std::string> source_secrets;  // By variable.
  std::shared_ptr<ToolServersSetup> tool_servers;     // Null if there are none.
  std::shared_ptr<AgentsSetup> agents;                // Likewise.
  std::string http_listen;
  WatchdogConfig watchdog;
  std::vector<std::filesystem::path> secret_files;  // No mount may expose them.
  std::map<std::string, std::string> fixed_values;  // Of keys that only a restart applies.

  // Of a forge or a channel. Empty if the variable is not named or not set.
  std::string secret(const SecretName& name) const;
};

// For reaching a daemon whose config has been given a mistake since it started.
std::optional<std::filesystem::path> state_dir_despite_errors(const std::filesystem::path& file);

// As the config lists them, so some may be "owner/*".
std::vector<std::string> forge_repositories(const Config& config);
std::vector<std::string> all_repositories(const Config& config);

std::string local_name(const std::filesystem::path& folder);
// Fails unless the config lets the agent work in `repository`, or in part of "owner/*".
Result<> check_repository(const Config& config, const std::string& repository);
// Fails if the live part of `edited` would be unsafe beside the part of `running` that stays.
Result<> check_reloadable(const Config& running, const Config& edited);
// The keys whose change from `running` to `edited` only a restart applies.
std::vector<std::string> keys_needing_restart(const Config& running, const Config& edited);

}  // namespace superagent::app
