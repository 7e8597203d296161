#include "draft.hpp"

#include <fmt/core.h>

#include "recipe_text.hpp"
#include "superagent/app/config/node.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

std::string line(std::string_view key, std::string_view value) {
  return value.empty() ? "" : fmt::format("{} = {}\n", key, value);
}

std::string text(std::string_view key, const std::string& value) {
  return value.empty() ? "" : line(key, in_quotes(value));
}

std::string list(std::string_view key, std::vector<std::string> values) {
  for (auto& value : values) value = in_quotes(value);
  return values.empty() ? "" : line(key, "[" + join(values, ", ") + "]");
}

std::string section(std::string_view name, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("\n[{}]\n{}", name, lines);
}

}  // namespace

std::string to_toml(const Draft& draft) {
  const auto model =
      text("provider", draft.provider) + text("api", draft.api) + text("base_url", draft.base_url) +
      text("name", draft.model) + text("api_key_env", draft.api_key_env) +
      line("context_tokens", draft.context_tokens) +
      line("max_output_tokens", draft.max_output_tokens) + line("prices", draft.prices);
  auto toml = "# docs/configuration.md lists every key. `superagent doctor` checks this file.\n" +
              text("state_dir", draft.state_dir) + section("models.router", model) +
              section("models.worker", model) +
              section("github", list("repositories", draft.github_repositories) +
                                    text("api_url", draft.github_api_url) +
                                    text("cli", draft.github_cli) + line("app_id", draft.app_id) +
                                    text("app_key_file", draft.app_key_file)) +
              section("local", list("repositories", draft.local_repositories)) +
              section("workers", line("max", draft.max_workers)) +
              section("budget", line("daily_usd", draft.daily_usd)) +
              section("http", text("listen", draft.listen)) +
              section("watchdog", text("alert_thread", draft.alert_thread));
  for (const auto& [name, values] : draft.channels) {
    std::string lines;
    for (const auto& [key, value] : values) lines += line(key, value);
    toml += section(name, lines);
  }
  for (const auto& [repository, recipe] : draft.recipes)
    toml += "\n" + recipe_table(repository, recipe);
  return toml;
}

}  // namespace superagent::app
