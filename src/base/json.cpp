#include "superagent/base/json.hpp"

namespace superagent {
namespace {

bool nests_too_deeply(const Json& value, int depth) {
  if (!value.is_structured()) return false;
  return depth >= max_json_depth || std::ranges::any_of(value, [&](const Json& child) {
           return nests_too_deeply(child, depth + 1);
         });
}

}  // namespace

Json parse_json(std::string_view text) {
  Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (nests_too_deeply(value, 0)) return Json(Json::value_t::discarded);
  return value;
}

std::string dump_json(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

std::string string_at(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : std::string{};
}

std::int64_t integer_at(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

bool flag_at(const Json& object, std::string_view key) { return member(object, key) == true; }

}  // namespace superagent
