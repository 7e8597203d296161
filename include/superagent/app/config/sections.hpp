#pragma once

#include "superagent/app/config/config.hpp"
#include "superagent/app/config/schema.hpp"

namespace superagent::app {

inline constexpr std::string_view default_state_dir = R"("~/.local/state/superagent")";

namespace sections {

Type<Config> models();
Type<Config> named_models();
// One model of another section, whose keys the manual does not list again.
Type<ModelConfig> model_elsewhere();
Type<Config> agents();
Type<Config> local();
Type<Policy> policy();
Type<Config> machines();
Type<Config> workers();
Type<Config> repositories();
Type<std::map<std::string, CredentialConfig>> credentials();
Type<Config> people();
Type<Config> tool_servers();
Type<Config> skills();
Type<Budget> budget();
Type<Config> schedules();
Type<Prompts> prompts();
Type<Config> timing();
Type<Config> http();
Type<Retention> retention();
Type<WatchdogConfig> watchdog();

}  // namespace sections

// The sections in which repositories are listed: "[github] or [local]".
std::string repository_sections(const Config& config);
// From the two halves of "github:mona".
Result<Account> account_of(const Config& config, std::string_view source, std::string_view login);
// Fails, at the `runs_on` of `node`, unless a machine of the pool has all of `labels`.
Result<> check_runs_on(const Node& node, const std::vector<std::string>& labels,
                       const Settings& settings);
// Fails if `settings` has a cap in dollars and one of `models` has no prices.
Result<> check_prices(const Settings& settings, const std::map<std::string, ModelConfig>& models);
// Fails if a sandbox that sees `mount` would see a secret, the state directory or a whole home.
Result<> check_mount(const Config& config, const std::filesystem::path& mount);
// Fails if every sandbox would see `path`, whatever its mounts.
Result<> check_hidden(const std::filesystem::path& path);

}  // namespace superagent::app
