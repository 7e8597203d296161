#include "nearest.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>

#include "text.hpp"

namespace superagent::hand {
namespace {

constexpr std::size_t max_shown_lines = 15;
constexpr std::size_t max_line_bytes = 240;
constexpr std::uint32_t trigram_count = 1 << 24;

using Lines = std::vector<std::string_view>;

// `lines` without the numbers that `read_file` or `grep -n` puts ahead of each, if all have one.
std::optional<std::string> without_numbers(const Lines& lines) {
  std::string text;
  for (const std::string_view line : lines) {
    const auto digits = line.find_first_not_of(' ');
    const auto end = line.find_first_not_of("0123456789", digits);
    if (end == line.npos || end == digits || (line[end] != '\t' && line[end] != ':')) return {};
    text += line.substr(end + 1);
  }
  return text;
}

// Each three bytes in a row, leaving out white space.
template <class Visit>
void for_each_trigram(std::string_view line, Visit visit) {
  std::uint32_t trigram = 0;
  for (const unsigned char byte : line) {
    if (byte <= ' ') continue;
    trigram = (trigram << 8 | byte) % trigram_count;
    visit(trigram);
  }
}

// The first of as many lines as `wanted` has that share the most trigrams with it.
std::optional<std::size_t> most_alike(const Lines& lines, const Lines& wanted) {
  std::vector<bool> is_wanted(trigram_count);
  std::size_t total = 0;
  for (const auto line : wanted) {
    for_each_trigram(line, [&](std::uint32_t trigram) {
      is_wanted[trigram] = true;
      ++total;
    });
  }
  // Running sums, so that each window costs one subtraction.
  std::vector<std::size_t> shared{0};
  std::vector<std::size_t> all{0};
  for (const auto line : lines) {
    shared.push_back(shared.back());
    all.push_back(all.back());
    for_each_trigram(line, [&](std::uint32_t trigram) {
      shared.back() += is_wanted[trigram] ? 1 : 0;
      ++all.back();
    });
  }
  std::optional<std::size_t> best;
  double best_score = 0;
  const auto size = std::min(wanted.size(), lines.size());
  for (std::size_t first = 0; first + size <= lines.size(); ++first) {
    const auto common = std::min(shared[first + size] - shared[first], total);
    const auto score = static_cast<double>(common) /
                       static_cast<double>(1 + total + all[first + size] - all[first]);
    if (2 * common < total || score <= best_score) continue;
    best = first;
    best_score = score;
  }
  return best;
}

// With a line on each side. Of a long passage, the part where it begins to differ.
std::string excerpt(const Lines& lines, std::size_t first, const Lines& wanted) {
  const auto end = std::min(first + wanted.size() + 1, lines.size());
  if (wanted.size() + 2 > max_shown_lines) {
    std::set<std::string_view> known;
    for (const auto line : wanted) known.insert(without_line_end(line));
    auto differing = first + 1;
    while (differing < end && known.contains(without_line_end(lines[differing]))) ++differing;
    if (differing + 1 < end && differing > first + 3) first = differing - 3;
  }
  first -= first > 0 ? 1 : 0;
  std::string text;
  for (auto at = first; at < std::min(end, first + max_shown_lines); ++at) {
    const auto line = without_line_end(lines[at]);
    text += "\n" + numbered(at + 1, cut(line, max_line_bytes));
    if (line.size() > max_line_bytes) text += "…";
  }
  return text;
}

}  // namespace

std::string explain_miss(std::string_view content, std::string_view wanted) {
  const auto bare = without_numbers(lines_of(wanted));
  const Lines wanted_lines = lines_of(bare ? std::string_view{*bare} : wanted);
  const Lines lines = lines_of(content);
  const auto first = most_alike(lines, wanted_lines);
  const std::string hint = bare ? "Leave out the line numbers: they are not in the file. " : "";
  if (!first) return hint + "Nothing in the file is like it";
  return hint + "The nearest text is:" + excerpt(lines, *first, wanted_lines) + "\n";
}

}  // namespace superagent::hand
