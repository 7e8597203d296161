#include "patch.hpp"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <array>
#include <optional>

#include "nearest.hpp"

namespace superagent::hand {
namespace {

using Lines = std::vector<std::string_view>;

// How much two lines may differ and yet match, from the least to the most.
enum Tolerance { exact, space_at_end, space_at_ends, punctuation };
constexpr std::array tolerances{exact, space_at_end, space_at_ends, punctuation};

// Models write these as ASCII.
char32_t plain(char32_t sign) {
  if ((sign >= 0x2010 && sign <= 0x2015) || sign == 0x2212) return '-';
  if (sign >= 0x2018 && sign <= 0x201B) return '\'';
  if (sign >= 0x201C && sign <= 0x201F) return '"';
  const bool is_space = (sign >= 0x2002 && sign <= 0x200A) ||
                        std::u32string_view{U"\u00A0\u202F\u205F\u3000\uFEFF"}.contains(sign);
  return is_space ? U' ' : sign;
}

std::string compared(std::string_view line, Tolerance tolerance) {
  if (tolerance == exact) return std::string{line};
  if (tolerance == space_at_end) return std::string{trim_end(line)};
  if (tolerance == space_at_ends || !is_utf8(line)) return std::string{trim(line)};
  std::string text;
  for (auto at = line.begin(); at != line.end();) {
    utf8::append(plain(utf8::next(at, line.end())), std::back_inserter(text));
  }
  return std::string{trim(text)};
}

// Finds runs of lines in a file, each in linear time.
class Finder {
 public:
  explicit Finder(const Lines& lines) : lines_{lines} {}

  // The first line of the first run at or after `from`.
  std::optional<std::size_t> find(const Lines& run, std::size_t from) {
    for (const Tolerance tolerance : tolerances) {
      std::string wanted = "\n";
      for (const auto line : run) wanted += compared(line, tolerance) + "\n";
      if (const auto found = search(wanted, from, tolerance)) return found;
    }
    return {};
  }

  // An anchor is often only the start of its line, such as "class Name".
  std::optional<std::size_t> find_anchor(std::string_view anchor, std::size_t from) {
    if (const auto found = search("\n" + compared(anchor, punctuation) + "\n", from, punctuation))
      return found;
    return search("\n" + compared(anchor, punctuation), from, punctuation);
  }

 private:
  // All lines as they are compared, each between two "\n".
  struct Index {
    std::string text;
    std::vector<std::size_t> starts;
  };

  std::optional<std::size_t> search(std::string_view wanted, std::size_t from,
                                    Tolerance tolerance) {
    if (from >= lines_.size()) return {};
    auto& [text, starts] = indexes_.at(tolerance);
    if (text.empty()) {
      for (const auto line : lines_) {
        starts.push_back(text.size());
        text += "\n" + compared(without_line_end(line), tolerance);
      }
      text += "\n";
    }
    const auto place = locate(text, wanted, starts[from]);
    if (place == text.npos) return {};
    return std::ranges::lower_bound(starts, place) - starts.begin();
  }

  const Lines& lines_;
  std::array<Index, tolerances.size()> indexes_;
};

// Copies a file's lines to the result, with each hunk's changes.
class Patcher {
 public:
  explicit Patcher(std::string_view content)
      : content_{content}, lines_{lines_of(content)}, finder_{lines_} {}

  Outcome<> apply(const Hunk& hunk) {
    const auto first = place_of(hunk);
    if (!first) return std::unexpected{first.error()};
    while (next_ < *first) add(lines_[next_++]);
    for (const auto& [mark, text] : hunk.lines) {
      if (mark == ' ') add(lines_[next_]);
      if (mark == '+') add(text + std::string{line_end()});
      if (mark != '+') ++next_;
    }
    return {};
  }

  std::string finish() {
    while (next_ < lines_.size()) add(lines_[next_++]);
    // The format cannot say whether the last line has an end, so that stays as it was.
    if (!content_.empty() && !content_.ends_with('\n')) {
      result_.resize(without_line_end(result_).size());
    }
    return std::move(result_);
  }

 private:
  void add(std::string_view line) {
    if (!result_.empty() && !result_.ends_with('\n')) result_ += line_end();
    result_ += line;
  }

  // Of the nearest line before this place that has one.
  std::string_view line_end() const {
    if (lines_.empty()) return "\n";
    auto at = std::max<std::size_t>(next_, 1) - 1;
    if (at > 0 && !lines_[at].ends_with('\n')) --at;
    return lines_[at].ends_with("\r\n") ? "\r\n" : "\n";
  }

  std::unexpected<std::string> miss(const std::string& what, const Lines& run) const {
    std::string wanted;
    for (const auto line : run) wanted.append(line).append("\n");
    return std::unexpected{what + " " + explain_miss(content_, wanted)};
  }

  Outcome<std::size_t> place_of(const Hunk& hunk) {
    auto from = next_;
    for (const std::string& anchor : hunk.anchors) {
      if (const auto found = finder_.find_anchor(anchor, from)) {
        from = *found + 1;
      } else if (!finder_.find_anchor(anchor, 0)) {  // Two hunks may name the same function.
        return miss("has an @@ line that was not found.", {anchor});
      }
    }
    Lines old;
    for (const auto& [mark, text] : hunk.lines) {
      if (mark != '+') old.push_back(text);
    }
    if (old.empty()) return hunk.anchors.empty() || hunk.ends_file ? lines_.size() : from;

    const auto last_place = lines_.size() - std::min(old.size(), lines_.size());
    auto found = hunk.ends_file ? finder_.find(old, std::max(from, last_place)) : std::nullopt;
    if (!found) found = finder_.find(old, from);
    // The anchor may be repeated as the first line.
    if (!found && from > next_) found = finder_.find(old, from - 1);
    if (found) return *found;
    if (const auto earlier = finder_.find(old, 0)) {
      return std::unexpected{"fits at line " + std::to_string(*earlier + 1) +
                             ", which is not after its @@ line and the hunk before it. Put the "
                             "hunks in the file's order, and let none overlap"};
    }
    return miss("has lines that were not found.", old);
  }

  const std::string_view content_;
  const Lines lines_;
  Finder finder_;
  std::size_t next_ = 0;  // The first line that has been neither copied nor removed.
  std::string result_;
};

}  // namespace

Outcome<std::string> apply_hunks(std::string_view content, const std::vector<Hunk>& hunks) {
  std::string all;
  for (const Hunk& hunk : hunks) {
    for (const auto& line : hunk.lines) all += line.text;
  }
  if (const auto fits = check_encoding(content, all); !fits && !hunks.empty()) {
    return std::unexpected{fits.error()};
  }
  Patcher patcher{
      content.substr(content.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)};
  for (const Hunk& hunk : hunks) {
    if (const auto applied = patcher.apply(hunk); !applied) {
      return std::unexpected{"the hunk at line " + std::to_string(hunk.line_in_patch) +
                             " of the patch " + applied.error()};
    }
  }
  return with_mark_of(content, patcher.finish());
}

}  // namespace superagent::hand
