#include "superagent/domain/plans.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

using Words = std::vector<std::string>;

// "t" is the end of "don't".
constexpr std::array negations{"no", "not", "t", "dont", "never", "skip", "without"};
constexpr std::array continuations{"please", "and", "then", "before", "so", "for", "on"};
constexpr std::array agreements{"yes",  "yep",    "ok",       "okay",  "lgtm",    "good",
                                "fine", "agreed", "approved", "ahead", "proceed", "同意"};
constexpr std::array fillers{"go",     "do",     "it",    "looks", "sounds", "to",   "me",
                             "please", "the",    "that",  "plan",  "is",     "with", "s",
                             "all",    "thanks", "thank", "you",   "great"};

bool is_among(std::span<const char* const> words, const std::string& word) {
  return std::ranges::count(words, word) > 0;
}

// The words of each clause, without quoted lines and mentions.
std::vector<Words> clauses_of(std::string_view text) {
  std::vector<Words> clauses;
  for (std::string line : split(lowercase(text), '\n')) {
    if (trim(line).starts_with('>')) continue;
    for (std::size_t at = 0; (at = line.find("’")) != line.npos;) line.replace(at, 3, " ");
    bool in_mention = false;
    for (char& byte : line) {
      in_mention = byte == '@' || (in_mention && byte != ' ');
      if (!in_mention && std::string_view{".,;:!()"}.contains(byte)) byte = '\n';
      if (in_mention || std::string_view{"'\"*_-\t\r"}.contains(byte)) byte = ' ';
    }
    for (const std::string& clause : split(line, '\n')) clauses.push_back(split(clause, ' '));
  }
  return clauses;
}

}  // namespace

bool asks_for_plan(std::string_view text) {
  const Words phrase{"plan", "first"};
  return std::ranges::any_of(clauses_of(text), [&](const Words& words) {
    const auto [start, end] = std::ranges::search(words, phrase);
    return start != end && (end == words.end() || is_among(continuations, *end)) &&
           std::none_of(words.begin(), start, std::bind_front(is_among, std::span{negations}));
  });
}

bool is_agreement(std::string_view text) {
  bool agrees = false;
  for (const Words& words : clauses_of(text)) {
    for (const std::string& word : words) {
      if (!is_among(agreements, word) && !is_among(fillers, word)) return false;
      agrees = agrees || is_among(agreements, word) || words == Words{"do", "it"};
    }
  }
  return agrees;
}

}  // namespace superagent
