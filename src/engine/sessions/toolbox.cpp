#include "sessions/toolbox.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

bool has_type(const Json& value, const std::string& type) {
  if (type == "integer") return value.is_number_integer();
  return type == value.type_name();
}

// To drop an argument such as `append` or `cwd` would do something else than was meant.
Result<> check_names(const Json& object, const Json& properties, const std::string& prefix) {
  if (!properties.is_object()) return {};
  for (const auto& [name, value] : object.items()) {
    if (properties.contains(name) || value.is_null()) continue;
    std::vector<std::string> names;
    for (const auto& known : properties.items()) names.push_back(known.key());
    return refuse(
        fmt::format("there is no argument `{}{}`, so nothing was done.", prefix, clip(name, 80)),
        names.empty() ? "This tool takes none." : "The arguments are: " + join(names, ", ") + ".");
  }
  return {};
}

// The part of JSON Schema that our tools use. Null counts as left out, as models often send it.
Result<> check(const Json& value, const Json& schema, const std::string& path) {
  const std::string subject = path.empty() ? "the arguments" : "`" + path + "`";
  const std::string type = string_at(schema, "type");
  if (!has_type(value, type)) {
    return refuse(fmt::format("{} must be of type {}, not {}.", subject, type, value.type_name()));
  }
  const Json& choices = member(schema, "enum");
  if (choices.is_array() && std::find(choices.begin(), choices.end(), value) == choices.end()) {
    return refuse(fmt::format("{} must be one of {}.", subject, dump_json(choices)));
  }
  if (value.is_array()) {
    for (std::size_t at = 0; at < value.size(); ++at) {
      auto fits = check(value[at], member(schema, "items"), fmt::format("{}[{}]", path, at));
      if (!fits) return fits;
    }
  }
  if (!value.is_object()) return {};

  const std::string prefix = path.empty() ? "" : path + ".";
  if (auto known = check_names(value, member(schema, "properties"), prefix); !known) return known;
  for (const Json& key : member(schema, "required")) {
    const auto name = key.get<std::string>();
    if (member(value, name).is_null())
      return refuse(fmt::format("`{}{}` is missing.", prefix, name));
  }
  for (const auto& [name, part_schema] : member(schema, "properties").items()) {
    const Json& part = member(value, name);
    if (part.is_null()) continue;
    if (auto fits = check(part, part_schema, prefix + name); !fits) return fits;
  }
  return {};
}

}  // namespace

Toolbox::Toolbox(std::initializer_list<std::string_view> descriptions,
                 std::map<std::string, Tool> tools)
    : descriptions_{descriptions}, tools_{std::move(tools)} {
  for (const std::string_view file : descriptions) {
    for (ToolSpec& spec : parse_tool_specs(file)) {
      if (!tools_.contains(spec.name)) throw std::logic_error{"no code for the tool " + spec.name};
      schemas_[spec.name] = parse_json(spec.parameters);
      specs_.push_back(std::move(spec));
    }
  }
}

Toolbox Toolbox::only(const std::set<std::string>& names) const {
  Toolbox few = *this;
  few.offerings_.clear();
  std::erase_if(few.specs_, [&](const ToolSpec& spec) { return !names.contains(spec.name); });
  std::erase_if(few.schemas_, [&](const auto& schema) { return !names.contains(schema.first); });
  return few;
}

std::shared_ptr<const Toolbox> Toolbox::offering(const Features& features) const {
  if (const auto known = offerings_.find(features); known != offerings_.end()) return known->second;
  auto offer = std::make_shared<Toolbox>(*this);
  offer->offerings_.clear();
  offer->specs_.clear();
  for (const std::string_view file : descriptions_) {
    for (ToolSpec& spec : parse_tool_specs(file, &features)) {
      if (schemas_.contains(spec.name)) offer->specs_.push_back(std::move(spec));
    }
  }
  return offerings_[features] = std::move(offer);
}

Toolbox Toolbox::with(std::vector<ToolSpec> specs, Tool tool) const {
  Toolbox more = *this;
  for (ToolSpec& spec : specs) {
    more.schemas_[spec.name] = {{"type", "object"}};
    more.tools_[spec.name] = tool;
    more.specs_.push_back(std::move(spec));
  }
  return more;
}

Toolbox Toolbox::with(std::string_view description, Tool tool) const {
  Toolbox more = *this;
  more.descriptions_.push_back(description);
  for (ToolSpec& spec : parse_tool_specs(description)) {
    more.schemas_[spec.name] = parse_json(spec.parameters);
    more.tools_[spec.name] = tool;
    more.specs_.push_back(std::move(spec));
  }
  return more;
}

Result<Json> Toolbox::arguments_of(const ToolCall& call) const {
  const auto schema = schemas_.find(call.name);
  if (schema == schemas_.end()) {
    const auto names = std::views::transform(specs_, &ToolSpec::name);
    return refuse(fmt::format("there is no tool `{}`. The tools are: {}.", clip(call.name, 80),
                              join({names.begin(), names.end()}, ", ")));
  }
  Json arguments = trim(call.arguments).empty() ? Json::object() : parse_json(call.arguments);
  if (arguments.is_discarded()) {
    return refuse("the arguments are not valid JSON, so nothing was done.", "Send the call again.");
  }
  if (auto fits = check(arguments, schema->second, ""); !fits) return std::unexpected{fits.error()};
  return arguments;
}

}  // namespace superagent::engine
