#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "superagent/base/json_fwd.hpp"

namespace superagent {

// Nesting deeper than this is refused, since copying and printing a value recurse.
inline constexpr int max_json_depth = 100;

// A discarded value (`is_discarded()`) if `text` is not JSON or nests too deeply.
Json parse_json(std::string_view text);
// Compact, on one line. Invalid UTF-8 is replaced.
std::string dump_json(const Json& value);

// For other people's JSON: a missing, null or mistyped member reads as null, "", 0 or false.
const Json& member(const Json& object, std::string_view key);
std::string string_at(const Json& object, std::string_view key);
std::int64_t integer_at(const Json& object, std::string_view key);
bool flag_at(const Json& object, std::string_view key);

}  // namespace superagent
