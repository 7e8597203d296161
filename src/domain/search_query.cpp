#include "superagent/domain/search_query.hpp"

#include <algorithm>
#include <array>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

constexpr std::size_t max_query_bytes = 500;
constexpr std::array<std::string_view, 4> places{"repo", "org", "user", "owner"};

// Parted by spaces outside quotes. The quotes stay.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char byte : text) {
    if (byte == '"') quoted = !quoted;
    const bool is_space = static_cast<unsigned char>(byte) <= ' ' || byte == '\\';
    if (is_space && !quoted) {
      words.emplace_back();
    } else {
      words.back() += is_space ? ' ' : byte;
    }
  }
  return words;
}

SearchTerm term_of(std::string_view word) {
  SearchTerm term{.negated = word.starts_with('-') && !word.starts_with("--")};
  if (term.negated) word.remove_prefix(1);
  const std::string lower = lowercase(word);
  const auto end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz-");
  if (end != word.npos && end > 0 && word[end] == ':' && end + 1 < word.size() &&
      word[end + 1] != ':' && word[end + 1] != '/') {
    term.qualifier = lower.substr(0, end);
    word.remove_prefix(end + 1);
  }
  term.value = word;
  std::erase(term.value, '"');
  return term;
}

// So that no server, however it reads quotes, finds a place in the value.
void defuse(std::string& value) {
  const std::string lower = lowercase(value);
  for (auto at = lower.find(':'); at != lower.npos; at = lower.find(':', at + 1)) {
    const auto before = std::string_view{lower}.substr(0, at);
    if (std::ranges::any_of(places, [&](auto place) { return before.ends_with(place); }))
      value[at] = ' ';
  }
}

}  // namespace

std::string SearchTerm::str() const {
  const bool is_plain = value.find_first_of(qualifier.empty() ? " ():" : " ()") == value.npos &&
                        !value.starts_with('-') && value != "OR" && value != "AND" &&
                        value != "NOT";
  return (negated ? "-" : "") + (qualifier.empty() ? "" : qualifier + ":") +
         (is_plain ? value : '"' + value + '"');
}

Result<SearchQuery> parse_search_query(std::string_view text) {
  if (text.size() > max_query_bytes) return refuse("the query is too long.", "Use a few words.");
  SearchQuery query;
  for (const std::string& word : words_of(text)) {
    if (word == "OR" || word == "NOT") {
      return refuse("a query takes no `" + word + "`.",
                    "Make a call for each choice, and put `-` before what to leave out.");
    }
    SearchTerm term = term_of(word);
    if (trim(term.value).empty() || word == "AND") continue;
    const auto is_place = [&](auto place) { return term.qualifier.ends_with(place); };
    if (std::ranges::none_of(places, is_place)) {
      defuse(term.value);
      query.terms.push_back(std::move(term));
    } else if (term.qualifier == "repo" && !term.negated && query.repository.empty()) {
      query.repository = lowercase(term.value);
    } else {
      return refuse("a query searches one repository.", "Name it with one `repo:owner/name`.");
    }
  }
  return query;
}

}  // namespace superagent
