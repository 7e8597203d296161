#include "authentication.hpp"

#include <algorithm>
#include <utility>

#include "superagent/base/text.hpp"

namespace superagent::mail {
namespace {

using Clause = std::vector<std::string>;

// The words between semicolons, in lower case, without comments or space around "=". The server
// copies the sender's own text into quotes and comments, so nothing in those separates.
std::vector<Clause> clauses_of(std::string_view header) {
  std::vector<Clause> clauses(1);
  bool quoted = false;
  bool escaped = false;
  bool spaced = true;
  int comments = 0;
  for (const char byte : lowercase(header)) {
    const bool literal = std::exchange(escaped, false);
    Clause& clause = clauses.back();
    if (!literal && byte == '\\') {
      escaped = true;
    } else if (!literal && !quoted && (byte == '(' || (byte == ')' && comments > 0))) {
      comments += byte == '(' ? 1 : -1;
      spaced = true;
    } else if (comments > 0) {
      continue;
    } else if (!literal && byte == '"') {
      quoted = !quoted;
    } else if (!literal && !quoted && std::string_view{"; \t\r\n"}.contains(byte)) {
      if (byte == ';') clauses.emplace_back();
      spaced = true;
    } else {
      if (clause.empty() || (spaced && byte != '=' && !clause.back().ends_with('=')))
        clause.emplace_back();
      clause.back() += byte;
      spaced = false;
    }
  }
  return clauses;
}

}  // namespace

bool is_authentic(const Letter& letter, std::string_view authserv_id) {
  if (letter.from.empty()) return false;
  const std::string checked = "header.from=" + letter.from.substr(letter.from.find('@') + 1);
  for (const std::string& header : letter.authentication_results) {
    auto clauses = clauses_of(header);
    if (clauses[0].empty() || !equal_ignoring_case(clauses[0][0], authserv_id)) continue;
    std::erase_if(clauses, [](const Clause& clause) {
      return clause.empty() || !clause[0].starts_with("dmarc=");
    });
    return clauses.size() == 1 && clauses[0][0] == "dmarc=pass" &&
           std::ranges::count(clauses[0], checked) > 0;
  }
  return false;
}

}  // namespace superagent::mail
