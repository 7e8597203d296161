#include "quoting.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <vector>

#include "superagent/base/text.hpp"

namespace superagent::mail {
namespace {

using Lines = std::span<const std::string_view>;
using Phrases = std::initializer_list<std::string_view>;

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(text, '\n'))
    lines.emplace_back(line.begin(), line.end());
  return lines;
}

bool has_any(std::string_view line, Phrases phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return line.contains(phrase); });
}

bool starts_with_any(std::string_view line, Phrases phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return line.starts_with(phrase); });
}

bool is_blank(std::string_view line) { return trim(line).empty(); }
bool is_quote(std::string_view line) { return line.starts_with('>'); }

// "On Monday, Mona wrote:".
bool is_attribution(std::string_view line) {
  line = trim(line);
  return (line.ends_with(':') || line.ends_with("：")) &&
         has_any(line, {"wrote", "schrieb", "écrit", "escribió", "写道", "寫道", "@"});
}

// Whether all from the first of `lines` on is a signature, or history that has no quote marks.
bool ends_own_words(Lines lines) {
  const std::string_view line = trim(lines.front());
  if (lines.front() == "-- " || lines.front() == "--") return true;
  if (starts_with_any(
          line, {"Begin forwarded message:", "Sent from my iP", "Get Outlook for ", "发自我的i"})) {
    return true;
  }
  if (line.starts_with("--")) {
    return has_any(lowercase(line),
                   {"original message", "forwarded message", "原始邮件", "原邮件", "转发的邮件"});
  }
  if (line.starts_with("________") && lines.size() > 1) lines = lines.subspan(1);
  return lines.size() > 1 && starts_with_any(lines[0], {"From: ", "Von: ", "De :", "发件人"}) &&
         starts_with_any(lines[1], {"Sent: ", "Date: ", "Gesendet: ", "Envoyé", "发送时间"});
}

// Where the attribution starts that leads up to the quote at `quote`, or else `quote` itself.
std::size_t attribution_before(Lines lines, std::size_t quote) {
  std::size_t at = quote;
  while (at > 0 && is_blank(lines[at - 1])) --at;
  if (at == 0 || is_quote(lines[at - 1]) || !is_attribution(lines[at - 1])) return quote;
  const bool wrapped =
      at > 1 && !lines[at - 1].starts_with("On ") && lines[at - 2].starts_with("On ");
  return at - (wrapped ? 2 : 1);
}

std::string tidy(const std::string& text) {
  const auto start = text.find_first_not_of('\n');
  if (start == text.npos) return {};
  return text.substr(start, text.find_last_not_of('\n') + 1 - start);
}

}  // namespace

Words separate(std::string_view text) {
  const std::vector<std::string_view> all = lines_of(text);
  std::size_t end = 0;
  while (end < all.size() && !ends_own_words(Lines{all}.subspan(end))) ++end;
  std::size_t last_words = end;
  while (last_words > 0 && (is_blank(all[last_words - 1]) || is_quote(all[last_words - 1])))
    --last_words;

  // Pasted prompts also start with ">", so history starts only at an attribution or at the end.
  std::vector<bool> is_own(end, true);
  bool in_history = false;
  for (std::size_t at = 0; at < end; ++at) {
    if (!is_quote(all[at])) continue;
    const std::size_t start = attribution_before(all, at);
    in_history |=
        start < at || is_attribution(all[at]) || (at >= last_words && !all[at].starts_with(">>> "));
    for (std::size_t line = start; in_history && line <= at; ++line) is_own[line] = false;
  }

  Words words;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const bool own = at < end && is_own[at];
    // A quote that is taken out leaves one blank line.
    if (own && in_history && is_blank(all[at]) && words.own.ends_with("\n\n")) continue;
    (own ? words.own : words.rest)
        .append(all[at].substr(0, all[at].find_last_not_of(" \t") + 1))
        .append("\n");
  }
  return {tidy(words.own), tidy(words.rest)};
}

std::string unflow(std::string_view text, bool delete_space) {
  std::string joined;
  std::size_t open_depth = text.npos;  // Of the line before, if it goes on.
  for (std::string_view line : lines_of(text)) {
    const std::size_t depth = std::min(line.find_first_not_of('>'), line.size());
    line.remove_prefix(depth);
    if (line.starts_with(' ')) line.remove_prefix(1);
    if (depth != open_depth) {
      if (open_depth != text.npos) joined += '\n';
      if (depth > 0) joined.append(depth, '>') += ' ';
    }
    const bool goes_on = line.ends_with(' ') && line != "-- ";
    joined += line.substr(0, line.size() - (goes_on && delete_space ? 1 : 0));
    if (!goes_on) joined += '\n';
    open_depth = goes_on ? depth : text.npos;
  }
  return joined;
}

}  // namespace superagent::mail
