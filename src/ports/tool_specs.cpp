#include "superagent/ports/tool_specs.hpp"

#include <algorithm>

#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent {
namespace {

// Ordered, since a model tends to write arguments in the order that it was shown.
using Described = nlohmann::ordered_json;

bool is_offered(const Described& described, const Features* features) {
  return !features || meets(*features, described.value("needs", ""));
}

Described offered_part(Described schema, const Features* features) {
  schema.erase("needs");
  if (schema.contains("items")) schema["items"] = offered_part(schema["items"], features);
  if (!schema.contains("properties")) return schema;
  Described properties = Described::object();
  for (const auto& [name, property] : schema["properties"].items()) {
    if (is_offered(property, features)) properties[name] = offered_part(property, features);
  }
  schema["properties"] = properties;
  return schema;
}

}  // namespace

bool meets(const Features& features, std::string_view needs) {
  return std::ranges::all_of(split(needs, ' '), [&](std::string_view need) {
    return need.empty() ||
           (need.starts_with('!') ? !features.contains(need.substr(1)) : features.contains(need));
  });
}

std::vector<ToolSpec> parse_tool_specs(std::string_view json, const Features* features) {
  std::vector<ToolSpec> tools;
  for (const auto& tool : Described::parse(json)) {
    if (!is_offered(tool, features)) continue;
    tools.push_back({tool.at("name"), tool.at("description"),
                     offered_part(tool.at("parameters"), features).dump()});
  }
  return tools;
}

}  // namespace superagent
