#include "schema.hpp"

#include <algorithm>
#include <set>

#include "superagent/base/json.hpp"

namespace superagent::mcp {
namespace {

constexpr std::array combinators{"allOf", "anyOf", "oneOf"};

bool lists(const Json& type, const char* name) {
  return std::find(type.begin(), type.end(), name) != type.end();
}

bool is_type(const Json& type) {
  static const Json names{"object", "array", "string", "number", "integer", "boolean", "null"};
  return !type.empty() && !type.is_object() &&
         std::all_of(type.begin(), type.end(), [](const Json& name) {
           return name.is_string() && lists(names, name.get_ref<const std::string&>().c_str());
         });
}

void mend_required(Json& schema) {
  std::set<std::string> names;
  if (const Json& required = member(schema, "required"); required.is_array()) {
    for (const Json& name : required) {
      if (name.is_string()) names.insert(name.get<std::string>());
    }
  }
  schema.erase("required");
  if (!names.empty()) schema["required"] = names;
}

void mend(Json& schema);

void mend_each(Json& schema, const char* key, Json::value_t kind) {
  if (member(schema, key).type() != kind || schema[key].empty()) {
    schema.erase(key);
    return;
  }
  for (Json& part : schema[key]) mend(part);
}

void mend(Json& schema) {
  if (!schema.is_object()) schema = Json::object();
  schema.erase("$schema");
  if (!is_type(member(schema, "type"))) schema.erase("type");
  if (!member(schema, "description").is_string()) schema.erase("description");
  if (!member(schema, "enum").is_array()) schema.erase("enum");
  mend_required(schema);
  for (const char* key : {"properties", "$defs", "definitions"})
    mend_each(schema, key, Json::value_t::object);
  for (const char* key : combinators) mend_each(schema, key, Json::value_t::array);
  if (schema.contains("items") || lists(member(schema, "type"), "array")) mend(schema["items"]);
  if (member(schema, "additionalProperties").is_object()) mend(schema["additionalProperties"]);
}

}  // namespace

Json portable_schema(const Json& schema) {
  Json root = schema;
  mend(root);
  root["type"] = "object";
  root.emplace("properties", Json::object());
  // The root must be a plain object, so the arguments of all its alternatives become optional ones.
  for (const char* key : combinators) {
    for (const Json& alternative : member(root, key)) {
      for (const auto& [name, property] : member(alternative, "properties").items()) {
        root["properties"].emplace(name, property);
      }
    }
    root.erase(key);
  }
  for (const char* key : {"enum", "const", "not"}) root.erase(key);
  return root;
}

}  // namespace superagent::mcp
