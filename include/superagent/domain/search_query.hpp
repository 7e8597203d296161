#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "superagent/base/error.hpp"

namespace superagent {

// One word, phrase or `qualifier:value` of a search. It names no place to search in.
struct SearchTerm {
  bool negated = false;
  std::string qualifier;  // In lower case.
  std::string value;      // Without quotes or backslashes.

  // In GitHub's syntax, quoted so that it is read as this one term.
  std::string str() const;
};

struct SearchQuery {
  std::string repository;  // From `repo:`, in lower case; else empty.
  std::vector<SearchTerm> terms;
};

// Reads GitHub's syntax for searching issues. Refuses what could reach beyond one repository.
Result<SearchQuery> parse_search_query(std::string_view text);

}  // namespace superagent
