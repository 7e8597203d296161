#include "description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "markdown.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr auto npos = std::string::npos;
constexpr std::string_view rule = "\n\n---\n";
// For the record, and for what people add.
constexpr std::size_t spare_characters = 2000;

std::string fingerprint(std::string_view text) {
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return std::to_string(sum.checksum());
}

// It stands right after the words, as "words-SIZE-FINGERPRINT" and a fingerprint for each line of
// the footer.
struct Record {
  std::size_t size = 0;
  std::string words = "unknown";
  std::vector<std::string> lines;

  std::string str() const {
    return hidden(fmt::format("words-{}-{}-{}", size, words, join(lines, "-")));
  }
};

Record record_of(std::string_view words, std::string_view footer) {
  Record record{words.size(), fingerprint(words)};
  for (const auto& line : split(footer, '\n')) record.lines.push_back(fingerprint(line));
  return record;
}

// A body, cut at its record. One that has none is all `below`.
struct Parts {
  std::string above;
  std::optional<Record> record;
  std::string below;
};

Parts parts_of(const std::string& body) {
  const auto start = body.find(std::string{marker_start} + "words-");
  const auto end = body.find(" -->", start);
  if (end == npos) return {.below = body};
  const auto marker = body.substr(start, end + 4 - start);
  const auto fields = split(body.substr(start, end - start).substr(marker_start.size()), '-');
  // With its end deleted, it would reach to the end of somebody's own comment.
  if (fields.size() < 3 || !without_markers(marker).empty()) return {.below = body};
  return {body.substr(0, start),
          Record{static_cast<std::size_t>(leading_number(fields[1])),
                 fields[2],
                 {fields.begin() + 3, fields.end()}},
          body.substr(end + 4)};
}

std::string paragraph(const std::string& words) { return words.empty() ? "" : words + "\n\n"; }

// Where the words that we wrote begin, if they are as we left them.
std::size_t start_of_words(std::string_view above, const Record& record) {
  if (above.ends_with("\n\n") && record.size > 0) above.remove_suffix(2);
  if (above.size() < record.size) return npos;
  const auto start = above.size() - record.size;
  const bool starts_line = start == 0 || above[start - 1] == '\n';
  return starts_line && fingerprint(above.substr(start)) == record.words ? start : npos;
}

// A test result that is not known to be ours alone may hold a person's words, so it stays.
void date_results(std::string& text) {
  for (const std::string label : {"Tests passed", "Tests failed", "Lint passed", "Lint failed"}) {
    boost::replace_all(text, "**" + label + ":**", "**" + label + " in an earlier run:**");
  }
  boost::replace_all(text, "**Tests:** tests not run", "**Tests of an earlier commit:** not run");
  boost::replace_all(text, "**Tests:** superagent", "**Tests of an earlier commit:** superagent");
  boost::replace_all(text, "**Proof:**", "**Proof of an earlier commit:**");
  boost::replace_all(text, "**Tests to check:**", "**Tests to check in an earlier commit:**");
}

// `text` with the new lines of `footer` in the place of those that we wrote `before`. A line that a
// person has removed or changed does not come back.
std::string with_footer(std::string_view text, const std::vector<std::string>& before,
                        std::string_view footer) {
  const auto wanted = split(footer, '\n');
  const auto is_wanted = [&](std::string_view line) {
    return std::ranges::count(wanted, line) > 0;
  };
  const auto was_ours = [&](std::string_view line) {
    return std::ranges::count(before, fingerprint(line)) > 0;
  };
  const std::string framed = fmt::format("\n{}\n", text);
  auto fresh = wanted;
  std::erase_if(fresh, [&](const std::string& line) {
    return was_ours(line) || framed.contains("\n" + line + "\n");
  });
  const bool has_news = !fresh.empty();
  std::string result;
  while (!text.empty()) {
    std::string line{text.substr(0, text.find('\n'))};
    text.remove_prefix(line.size());
    if (line.empty() || is_wanted(line)) {
      result += line;
    } else if (was_ours(line)) {
      result += join(std::exchange(fresh, {}), "\n\n");
    } else {
      if (has_news && line.contains("**Tests")) date_results(line);
      result += line;
    }
    if (text.empty()) break;
    result += '\n';
    text.remove_prefix(1);
  }
  return fresh.empty() ? result : result + "\n\n" + join(fresh, "\n\n");
}

std::string words_above(std::string_view words, std::string_view footer) {
  return as_stored(publishable_above(as_stored(words), footer.size() + spare_characters));
}

std::string assembled(const std::string& words, const std::string& footer) {
  return paragraph(words) + record_of(words, footer).str() +
         (footer.empty() ? "" : std::string{rule} + footer);
}

}  // namespace

std::string describe(std::string_view words, std::string_view footer) {
  const auto end = as_stored(publishable(footer));
  return assembled(words_above(words, end), end);
}

Description describe_again(std::string_view body, std::string_view new_words,
                           std::string_view new_footer) {
  const auto footer = as_stored(publishable(new_footer));
  const auto words = words_above(new_words, footer);
  const auto fresh = assembled(words, footer);
  const Parts parts = parts_of(as_stored(body));
  const Record before = parts.record.value_or(Record{});
  const auto start = start_of_words(parts.above, before);
  const auto below = with_footer(parts.below, before.lines, footer);

  Record after = record_of(words, footer);
  if (start != npos) {
    const auto whole =
        as_stored(parts.above.substr(0, start) + paragraph(words) + after.str() + below);
    if (fits(whole)) return {whole, false, whole != fresh};
  }
  after.size = before.size;
  after.words = before.words;
  // A lost record is made anew, above all that may hold a footer.
  const auto whole = as_stored(parts.above + after.str() + (parts.record ? "" : "\n\n") + below);
  if (fits(whole)) return {whole, true, true};
  // Text that people added leaves no room for the test result, so it is left out.
  return {as_stored(parts.above + with_footer(parts.below, before.lines, "")), true, true};
}

std::string with_footer_line(const std::string& body, const std::string& line) {
  Parts parts = parts_of(body);
  if (body.contains(line) ||
      (parts.record && std::ranges::count(parts.record->lines, fingerprint(line)) > 0))
    return body;
  if (parts.record) parts.record->lines.push_back(fingerprint(line));
  const auto whole =
      parts.above + (parts.record ? parts.record->str() : "") + parts.below + "\n\n" + line;
  return fits(whole) ? whole : body;
}

}  // namespace superagent::github
