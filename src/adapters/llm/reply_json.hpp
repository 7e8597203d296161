#pragma once

#include <algorithm>
#include <span>

#include "superagent/base/json.hpp"

namespace superagent::llm {

// Empty unless the member is an array.
inline std::span<const Json> elements_at(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  if (!value.is_array()) return {};
  return value.get_ref<const Json::array_t&>();
}

// Bounded, so that a server's nonsense can neither refund a budget nor overflow it.
inline std::int64_t tokens_at(const Json& object, std::string_view key) {
  return std::clamp<std::int64_t>(integer_at(object, key), 0, 1'000'000'000);
}

}  // namespace superagent::llm
