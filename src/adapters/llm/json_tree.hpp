#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "superagent/base/error.hpp"

namespace superagent::llm {

// JSON with its members in their order, since a model writes arguments in its schema's order.
// Json sorts them, its ordered form takes quadratic time on hostile text, and Clang cannot compile
// Debian's RapidJSON documents.
struct JsonTree {
  enum class Kind { literal, text, array, object };

  Kind kind = Kind::literal;
  std::string value;  // A literal's is as written.
  std::string name;   // Of a member.
  std::vector<JsonTree> children;

  // Refuses what is not JSON, nests too deeply or has too many values.
  static Result<JsonTree> parse(std::string_view text);
  std::string dump() const;

  const JsonTree* find(std::string_view member) const;
  void erase(std::string_view member);
  void set(std::string member, JsonTree tree);
};

}  // namespace superagent::llm
