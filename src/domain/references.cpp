#include "superagent/domain/references.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

constexpr std::size_t scanned_bytes = 20'000;
constexpr std::size_t max_found = 50;
constexpr std::size_t max_digits = 9;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_word(char byte) {
  return is_digit(byte) || byte == '_' || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
}
bool is_of_name(char byte) { return is_word(byte) || std::string_view{"-./"}.contains(byte); }

std::string_view address_at(std::string_view text) {
  const auto* end = std::find_if(text.begin(), text.end(), [](signed char byte) {
    // Bytes beyond ASCII are negative: Chinese follows a link with no space.
    return byte <= ' ' || std::string_view{"<>|)]\"'`,;"}.contains(byte);
  });
  const std::string_view url{text.begin(), end};
  return url.substr(0, url.find_last_not_of(".!?:*") + 1);
}

// `text[at]` is a "#". Empty if that is none, as in a colour or an HTML entity.
std::string_view number_at(std::string_view text, std::size_t at) {
  std::size_t end = at + 1;
  while (end < text.size() && is_digit(text[end])) ++end;
  if (end == at + 1 || end - at > max_digits + 1 || text[at + 1] == '0' ||
      (end < text.size() && is_word(text[end]))) {
    return {};
  }
  std::size_t start = at;
  while (start > 0 && is_of_name(text[start - 1])) --start;
  const auto name = text.substr(start, at - start);
  if (std::ranges::count(name, '/') == 1 && !name.starts_with('/') && !name.ends_with('/'))
    return text.substr(start, end - start);
  return at > 0 && (is_word(text[at - 1]) || text[at - 1] == '&') ? "" : text.substr(at, end - at);
}

// Each is a part of `text`.
std::vector<std::string_view> find_references(std::string_view text) {
  text = head(text, scanned_bytes);
  std::vector<std::string_view> found;
  std::size_t open_ticks = 0;  // Stack traces number their frames as issues are numbered.
  for (std::size_t at = 0; at < text.size() && found.size() < max_found;) {
    const auto rest = text.substr(at);
    std::size_t length = 1;
    if (rest.front() == '`') {
      length = std::min(rest.size(), rest.find_first_not_of('`'));
      open_ticks = open_ticks == 0 ? length : open_ticks == length ? 0 : open_ticks;
    } else if (rest.front() == '\n' && open_ticks < 3) {
      open_ticks = 0;
    } else if (rest.starts_with("http://") || rest.starts_with("https://")) {
      length = found.emplace_back(address_at(rest)).size();
    } else if (rest.front() == '#' && open_ticks == 0) {
      if (const auto name = number_at(text, at); !name.empty()) found.emplace_back(name);
    }
    at += length;
  }
  return found;
}

bool ends_with_closing_word(std::string_view text) {
  constexpr std::array words{"close", "closes",  "closed",   "fix",     "fixes",
                             "fixed", "resolve", "resolves", "resolved"};
  text = text.substr(0, text.find_last_not_of(" :") + 1);
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_word).base();
  return std::ranges::count(words, lowercase({start, text.end()})) > 0;
}

}  // namespace

std::vector<std::string> references_in(std::string_view text) {
  const auto found = find_references(text);
  return {found.begin(), found.end()};
}

std::vector<int> issues_closed_by(std::string_view text, std::string_view repository) {
  std::vector<int> numbers;
  const std::string own = lowercase(repository);
  for (const std::string_view reference : find_references(text)) {
    const auto digits = reference.find_last_not_of("0123456789") + 1;
    const std::string place = lowercase(reference.substr(0, digits));
    int number = 0;
    std::from_chars(reference.begin() + digits, reference.end(), number);
    if (number > 0 && ends_with_closing_word({text.begin(), reference.begin()}) &&
        (place == "#" || place == own + "#" || place.ends_with("/" + own + "/issues/"))) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

int pull_merged_by(std::string_view message) {
  constexpr std::string_view merge = "Merge pull request #";
  auto subject = trim(message.substr(0, message.find('\n')));
  if (subject.starts_with(merge)) {
    subject.remove_prefix(merge.size());
  } else if (subject.ends_with(')') && subject.contains("(#")) {
    subject.remove_prefix(subject.rfind("(#") + 2);
  } else {
    return 0;
  }
  int number = 0;
  std::from_chars(subject.begin(), subject.end(), number);
  return number;
}

// git names the commit, in full or in short. GitHub's button writes "Reverts owner/name#12", and a
// squash may keep only its title, which quotes the subject that is undone.
bool reverts(std::string_view message, std::string_view repository, int pull,
             const std::vector<std::string>& commits) {
  constexpr std::string_view by_commit = "this reverts commit ";
  constexpr std::string_view by_title = "revert \"";
  constexpr std::size_t least_digits = 7;
  const std::string number = "#" + std::to_string(pull);
  for (const std::string& whole : split(lowercase(head(message, scanned_bytes)), '\n')) {
    const std::string_view line = trim(whole);
    if (line == "reverts " + lowercase(repository) + number) return true;
    if (line.starts_with(by_title)) {
      const auto title = line.substr(by_title.size(), line.rfind('"') - by_title.size());
      if (!title.starts_with(by_title) && pull_merged_by(title) == pull) return true;
    }
    if (!line.starts_with(by_commit)) continue;
    const auto rest = line.substr(by_commit.size());
    const auto id = rest.substr(0, rest.find_first_not_of("0123456789abcdef"));
    const auto is_named = [&](const std::string& commit) { return commit.starts_with(id); };
    if (id.size() >= least_digits && std::ranges::any_of(commits, is_named)) return true;
  }
  return false;
}

}  // namespace superagent
