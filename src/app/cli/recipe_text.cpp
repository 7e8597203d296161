#include "recipe_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "superagent/app/config/node.hpp"
#include "superagent/app/config/normalise.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

using Keys = std::vector<std::string>;

constexpr std::array recipe_keys{"image",   "devcontainer", "prepare", "test",    "lint",
                                 "network", "mounts",       "env",     "services"};

std::string list_of(Keys values) {
  for (auto& value : values) value = in_quotes(value);
  return "[" + join(values, ", ") + "]";
}

void add_env(const std::map<std::string, std::string>& env, Keys& assignments) {
  for (const auto& [name, value] : env) {
    const auto key = normalise::variable(name) ? name : in_quotes(name);
    assignments.push_back(fmt::format("env.{} = {}", key, in_quotes(value)));
  }
}

void add_texts(std::initializer_list<std::pair<const char*, std::string>> texts,
               Keys& assignments) {
  for (const auto& [key, text] : texts) {
    if (!text.empty()) assignments.push_back(fmt::format("{} = {}", key, in_quotes(text)));
  }
}

std::string lines_of(const Recipe& recipe) {
  Keys lines;
  add_texts({{"image", recipe.image},
             {"devcontainer", recipe.devcontainer},
             {"prepare", recipe.prepare},
             {"test", recipe.test},
             {"lint", recipe.lint}},
            lines);
  if (!recipe.network.empty()) lines.push_back("network = " + list_of(recipe.network));
  if (!recipe.mounts.empty()) lines.push_back("mounts = " + list_of(recipe.mounts));
  add_env(recipe.env, lines);
  std::string services;
  for (const auto& service : recipe.services) {
    Keys parts;
    add_texts({{"name", service.name},
               {"image", service.image},
               {"command", service.command},
               {"ready", service.ready}},
              parts);
    add_env(service.env, parts);
    services += "  { " + join(parts, ", ") + " },\n";
  }
  if (!services.empty()) lines.push_back("services = [\n" + services + "]");
  return lines.empty() ? "" : join(lines, "\n") + "\n";
}

// A header, an assignment, or a line with neither.
struct Statement {
  std::string text;
  Keys keys;

  bool is_header() const { return trim(text).starts_with('['); }
};

// The parser does not say where a value ends: that is after the fewest lines that parse.
std::vector<Statement> statements_of(std::string_view config) {
  std::vector<Statement> statements;
  std::string text;
  while (!config.empty()) {
    const auto line = config.substr(0, config.find('\n'));
    config.remove_prefix(std::min(line.size() + 1, config.size()));
    text.append(line).append("\n");
    const auto root = parse_toml(text, "");
    if (!root) continue;
    Keys keys;
    for (const Node* node = &*root; node->kind == NodeKind::table && node->children.size() == 1;) {
      node = &node->children.front();
      keys.push_back(node->key);
    }
    statements.push_back({std::exchange(text, {}), keys});
  }
  return statements;
}

}  // namespace

std::string recipe_table(const std::string& repository, const Recipe& recipe) {
  return fmt::format("[repositories.{}]\n{}", in_quotes(repository), lines_of(recipe));
}

Result<std::string> with_recipe(const std::string& config, const std::filesystem::path& file,
                                const std::string& repository, const Recipe& recipe) {
  if (const auto whole = parse_toml(config, file); !whole) return std::unexpected{whole.error()};
  std::string edited;
  bool placed = false;
  Keys table;
  for (const auto& statement : statements_of(config)) {
    if (statement.is_header()) table.clear();
    Keys keys = table;
    keys.insert(keys.end(), statement.keys.begin(), statement.keys.end());
    if (statement.is_header()) table = keys;
    const bool is_ours = !statement.keys.empty() && keys.size() >= 2 && keys[0] == "repositories" &&
                         normalise::repository(keys[1]).value_or("") == repository;
    if (is_ours && keys.size() > 2 && std::ranges::count(recipe_keys, keys[2]) > 0) continue;
    edited += statement.text;
    if (!is_ours || !statement.is_header() || keys.size() > 2) continue;
    edited += lines_of(recipe);
    placed = true;
  }
  if (!placed) edited += "\n" + recipe_table(repository, recipe);
  if (parse_toml(edited, file)) return edited;
  return refuse(
      fmt::format("{} has {} in a form that cannot be edited.", file.string(), repository),
      fmt::format("Give it a table of its own: [repositories.{}].", in_quotes(repository)));
}

}  // namespace superagent::app
