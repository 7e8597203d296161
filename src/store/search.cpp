#include <utf8cpp/utf8.h>

#include <algorithm>

#include "database.hpp"
#include "superagent/base/text.hpp"
#include "superagent/store/store.hpp"

namespace superagent {
namespace {

constexpr std::size_t max_indexed_bytes = std::size_t{256} << 10;
constexpr std::size_t max_query_bytes = 1000;
constexpr std::size_t max_query_words = 24;

// The kind sits above the number, so each kind is one range of rowids, in order of age.
std::int64_t rowid_of(Searchable kind, std::int64_t id) {
  return (static_cast<std::int64_t>(kind) << 48) + id;
}

// Scripts that are written without spaces: Han and kana, and Hangul with its attached endings.
bool stands_alone(std::uint32_t point) {
  return (point >= 0x2E80 && point <= 0xD7AF) || (point >= 0xF900 && point <= 0xFAFF) ||
         (point >= 0x20000 && point <= 0x323AF);
}

// Makes each such character a token, so that any run of them can be found as a phrase.
std::string spaced(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](char byte) { return (byte & 0x80) == 0; })) {
    return std::string{bytes};
  }
  const std::string text = valid_utf8(bytes);
  std::string result;
  result.reserve(2 * text.size());
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const bool alone = stands_alone(utf8::unchecked::next(next));
    if (alone) result += ' ';
    result.append(std::string_view{start, next});
    if (alone) result += ' ';
  }
  return result;
}

// Each word as a quoted phrase, so nothing in it is FTS syntax.
std::string match_expression(std::string_view query, bool any_word) {
  std::vector<std::string> phrases;
  for (auto& word : split(first_words(query, max_query_bytes), ' ')) {
    std::ranges::replace(word, '"', ' ');
    const std::string tokens = spaced(word);
    const auto parts = split(tokens, ' ');
    if (any_word && parts.size() > 2) {
      // An unspaced sentence holds several words; its pairs of characters stand in for them.
      for (std::size_t at = 1; at < parts.size(); ++at) {
        phrases.push_back('"' + parts[at - 1] + ' ' + parts[at] + '"');
      }
    } else {
      phrases.push_back('"' + tokens + '"');
    }
  }
  if (phrases.size() > max_query_words) phrases.resize(max_query_words);
  // Unlike AND, a space passes over a phrase that is only punctuation.
  return join(phrases, any_word ? " OR " : " ");
}

}  // namespace

void Store::index(Searchable kind, std::int64_t id, std::string_view text) {
  unindexed_.emplace_back(rowid_of(kind, id), spaced(head(text, max_indexed_bytes)));
}

void Store::unindex(Searchable kind, std::int64_t id, std::string_view text) {
  Statement statement =
      database_->prepare("INSERT INTO search (search, rowid, body) VALUES ('delete', ?, ?)");
  statement.bind_integer(rowid_of(kind, id));
  statement.bind_text(spaced(head(text, max_indexed_bytes)), true);
  statement.step();
}

void Store::write_index() {
  // FTS5 also starts a new segment whenever a rowid goes down.
  std::ranges::sort(unindexed_);
  for (const auto& [rowid, body] : std::exchange(unindexed_, {})) {
    Statement statement = database_->prepare("INSERT INTO search (rowid, body) VALUES (?, ?)");
    statement.bind_integer(rowid);
    statement.bind_text(body);
    statement.step();
  }
}

std::vector<std::int64_t> Store::search(Searchable kind, std::string_view query, bool any_word,
                                        int limit) {
  const std::string expression = match_expression(query, any_word);
  if (expression.empty()) return {};
  Statement statement = database_->prepare(
      "SELECT rowid - ?1 FROM search WHERE search MATCH ?2 AND rowid > ?1 AND rowid < ?3"
      " ORDER BY rowid DESC LIMIT ?4");
  statement.bind_integer(rowid_of(kind, 0));
  statement.bind_text(expression);
  statement.bind_integer(rowid_of(kind, std::int64_t{1} << 48));
  statement.bind_integer(limit);
  std::vector<std::int64_t> ids;
  while (statement.step()) ids.push_back(statement.next_integer());
  return ids;
}

}  // namespace superagent
