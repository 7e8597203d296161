#include "edit.hpp"

#include <algorithm>
#include <utility>

#include "nearest.hpp"

namespace superagent::hand {
namespace {

bool crlf_at(std::string_view text, std::size_t place) {
  return text[place] == '\r' && place + 1 < text.size() && text[place + 1] == '\n';
}

std::string with_line_ends(std::string_view text, std::string_view line_end) {
  std::string result;
  for (std::size_t place = 0; place < text.size(); ++place) {
    if (text[place] == '\n') {
      result += line_end;
    } else if (!crlf_at(text, place)) {
      result += text[place];
    }
  }
  return result;
}

// The place `count` characters after `place`, where CRLF is one character.
std::size_t skip(std::string_view text, std::size_t place, std::size_t count) {
  for (; count > 0; --count) place += crlf_at(text, place) ? 2 : 1;
  return place;
}

// Of the line whose "\n" is at `end`, or of the last one if there is none.
std::string_view line_end_at(std::string_view text, std::size_t end) {
  if (end == text.npos) end = text.rfind('\n');
  return end != text.npos && end > 0 && text[end - 1] == '\r' ? "\r\n" : "\n";
}

std::string line_number(std::string_view text, std::size_t place) {
  return std::to_string(1 + std::ranges::count(text.substr(0, place), '\n'));
}

Outcome<Edited> replace_one(std::string_view content, const wire::Replacement& replacement) {
  if (replacement.old_text.empty()) return std::unexpected{"the old text is empty"};
  if (auto fits = check_encoding(content, replacement.old_text + replacement.new_text); !fits) {
    return std::unexpected{fits.error()};
  }
  const auto text = with_line_ends(content, "\n");
  const auto wanted = with_line_ends(replacement.old_text, "\n");
  auto match = locate(text, wanted);
  if (match == text.npos) {
    return std::unexpected{"the old text was not found. " + explain_miss(text, wanted)};
  }
  if (const auto second = locate(text, wanted, match + 1);
      second != text.npos && !replacement.all) {
    return std::unexpected{"the old text matches more than once, at lines " +
                           line_number(text, match) + " and " + line_number(text, second) +
                           ". Include more of the lines around it, or set `all`"};
  }
  Edited edited;
  // How far `text` and `content` have been copied, and the next line end in `content`.
  std::size_t in_text = 0;
  std::size_t in_content = 0;
  std::size_t line_feed = content.find('\n');
  std::string_view line_end = line_end_at(content, line_feed);
  for (; match != text.npos; match = locate(text, wanted, in_text), ++edited.places) {
    const auto start = skip(content, in_content, match - in_text);
    if (line_feed < start) {
      line_feed = content.find('\n', start);
      line_end = line_end_at(content, line_feed);
    }
    edited.content += content.substr(in_content, start - in_content);
    edited.content += with_line_ends(replacement.new_text, line_end);
    if (edited.content.size() > max_file_bytes) {
      return std::unexpected{"it would grow past 32 MB. Change it with a command"};
    }
    in_text = match + wanted.size();
    in_content = skip(content, start, wanted.size());
  }
  edited.content = with_mark_of(content, edited.content.append(content.substr(in_content)));
  return edited;
}

}  // namespace

Outcome<Edited> replace(std::string_view content,
                        const std::vector<wire::Replacement>& replacements) {
  Edited edited{std::string{content}};
  for (std::size_t at = 0; at < replacements.size(); ++at) {
    auto next = replace_one(edited.content, replacements[at]);
    if (!next && replacements.size() == 1) return next;
    if (!next) return std::unexpected{"in edit " + std::to_string(at + 1) + ", " + next.error()};
    edited = {std::move(next->content), edited.places + next->places};
  }
  return edited;
}

Outcome<std::string> replace_whole(std::string_view content, std::string_view new_text) {
  if (!is_utf8(content) || content.contains('\0')) {
    return std::unexpected{
        "it is not UTF-8 text, and would lose its encoding. Use `edit_file`, which keeps the other "
        "bytes, or a command with `iconv`. To replace it all the same, remove it first"};
  }
  const auto crlf_lines = content.size() - with_line_ends(content, "\n").size();
  const bool is_mixed = std::cmp_less(crlf_lines, std::ranges::count(content, '\n'));
  if (crlf_lines > 0 && is_mixed && !new_text.contains("\r\n")) {
    return std::unexpected{
        "it has both CRLF and LF line ends, which would be lost. Use `edit_file`, which keeps "
        "them. To replace it all the same, remove it first"};
  }
  return with_mark_of(content, crlf_lines > 0 && !is_mixed ? with_line_ends(new_text, "\r\n")
                                                           : std::string{new_text});
}

}  // namespace superagent::hand
