#include "catalog.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "schema.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::mcp {
namespace {

constexpr std::size_t max_name_bytes = 64;
constexpr std::size_t max_server_name_bytes = 24;
constexpr std::size_t digest_digits = 8;
constexpr std::size_t max_description_bytes = 4000;
constexpr std::size_t max_schema_bytes = 20'000;
constexpr std::size_t max_catalog_bytes = 120'000;
constexpr std::size_t max_flaws = 5;

bool matches(const std::string& pattern, const std::string& name) {
  return !name.contains('\0') && ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::string in_safe_letters(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

// A name that needs no change always keeps its place; another gives way to it.
std::string shown_name(const std::string& prefix, const std::string& own,
                       const std::multiset<std::string>& safe_names) {
  const std::string safe = in_safe_letters(own);
  const std::string name = prefix + safe;
  if (name.size() <= max_name_bytes && (safe == own || safe_names.count(safe) == 1)) return name;
  return name.substr(0, max_name_bytes - digest_digits - 1) + "_" +
         digest(own).substr(0, digest_digits);
}

Result<Tool> tool_of(const Json& listed, std::string name, const ServerOptions& options) {
  const Json& schema = member(listed, "inputSchema");
  auto mirrored = options.url.empty() ? Mirrored{} : mirrored_arguments(schema);
  if (!mirrored) return std::unexpected{mirrored.error()};
  const Json parameters = parse_json(log::redact(dump_json(portable_schema(schema))));
  if (!parameters.is_object()) return refuse("its schema cannot be read");
  std::string description = string_at(listed, "description");
  if (description.empty()) description = string_at(listed, "title");
  Tool tool{{std::move(name), clip(log::redact(description), max_description_bytes),
             dump_json(parameters)},
            string_at(listed, "name"),
            std::move(*mirrored)};
  if (tool.spec.parameters.size() <= max_schema_bytes) return tool;
  return refuse(fmt::format("its schema is over {} bytes", max_schema_bytes));
}

// By the server's own name.
std::map<std::string, const Json*> allowed_tools(const ServerOptions& options, const Json& listed) {
  std::map<std::string, const Json*> allowed;
  for (const Json& tool : listed) {
    const std::string name = string_at(tool, "name");
    // Such a tool cannot be called in the plain way.
    const bool is_task = string_at(member(tool, "execution"), "taskSupport") == "required";
    if (name.empty() || is_task) continue;
    if (std::ranges::any_of(options.allow,
                            [&](const auto& pattern) { return matches(pattern, name); })) {
      allowed.emplace(name, &tool);
    }
  }
  return allowed;
}

}  // namespace

Result<> check_server_name(std::string_view name) {
  if (!name.empty() && name.size() <= max_server_name_bytes &&
      std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
      in_safe_letters(std::string{name}) == name && !name.contains("__") && !name.ends_with('_')) {
    return {};
  }
  return refuse(
      "This cannot begin a tool's name.",
      fmt::format("Use at most {} characters, with a letter first, no \"__\", and no \"_\" last.",
                  max_server_name_bytes));
}

Catalog make_catalog(const std::string& server, const ServerOptions& options, const Json& listed) {
  const auto allowed = allowed_tools(options, listed);
  std::multiset<std::string> safe_names;
  for (const auto& entry : allowed) safe_names.insert(in_safe_letters(entry.first));

  Catalog catalog;
  std::set<std::string> taken;
  std::size_t bytes = 0;
  for (const auto& [own, entry] : allowed) {
    auto tool = tool_of(*entry, shown_name(server + "__", own, safe_names), options);
    if (tool && !taken.insert(tool->spec.name).second) tool = refuse("its name is taken");
    if (!tool) {
      if (catalog.flaws.size() < max_flaws) {
        catalog.flaws.push_back(
            fmt::format("`{}` is left out: {}.", first_words(own, 64), tool.error().cause));
      }
      continue;
    }
    bytes += tool->spec.description.size() + tool->spec.parameters.size();
    if (catalog.tools.size() == max_tools || bytes > max_catalog_bytes) {
      catalog.flaws.push_back(
          fmt::format("Only {} of its {} tools fit in a model's request; choose with `allow`.",
                      catalog.tools.size(), allowed.size()));
      break;
    }
    catalog.tools.push_back(std::move(*tool));
  }
  for (const std::string& pattern : options.allow) {
    if (std::ranges::none_of(allowed,
                             [&](const auto& entry) { return matches(pattern, entry.first); })) {
      catalog.flaws.push_back(fmt::format("None of its tools matches \"{}\" in `allow`.", pattern));
    }
  }
  return catalog;
}

}  // namespace superagent::mcp
