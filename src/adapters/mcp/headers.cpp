#include "headers.hpp"

#include <algorithm>

#include "superagent/base/encoding.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::mcp {
namespace {

constexpr const char* mark = "x-mcp-header";

bool is_token(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"!#$%&'*+-.^_`|~"}.contains(static_cast<char>(letter));
  });
}

std::size_t count_marks(const Json& value) {
  if (!value.is_structured()) return 0;
  std::size_t count = member(value, mark).is_string() ? 1 : 0;
  for (const Json& child : value) count += count_marks(child);
  return count;
}

// Takes only the marks that are in order.
void collect(const Json& schema, const Json::json_pointer& path, Mirrored& found) {
  const Json& properties = member(schema, "properties");
  if (!properties.is_object()) return;
  for (const auto& [key, property] : properties.items()) {
    const std::string name = string_at(property, mark);
    const std::string type = string_at(property, "type");
    if (is_token(name) && (type == "string" || type == "integer" || type == "boolean")) {
      found.emplace(lowercase(name), (path / key).to_string());
    }
    collect(property, path / key, found);
  }
}

}  // namespace

std::string header_value(const std::string& text) {
  const bool plain =
      !text.empty() && trim(text) == text &&
      std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }) &&
      !(text.starts_with("=?base64?") && text.ends_with("?="));
  return plain ? text : "=?base64?" + base64(text) + "?=";
}

Result<Mirrored> mirrored_arguments(const Json& schema) {
  Mirrored found;
  collect(schema, Json::json_pointer{}, found);
  if (found.size() != count_marks(schema)) return refuse("its schema misuses `x-mcp-header`");
  return found;
}

os::Headers argument_headers(const Mirrored& mirrored, const Json& arguments) {
  os::Headers headers;
  for (const auto& [name, pointer] : mirrored) {
    const Json::json_pointer path{pointer};
    if (!arguments.contains(path)) continue;
    const Json& value = arguments.at(path);
    if (value.is_null() || value.is_structured()) continue;
    headers["Mcp-Param-" + name] =
        header_value(value.is_string() ? value.get<std::string>() : dump_json(value));
  }
  return headers;
}

}  // namespace superagent::mcp
