#include "edit.hpp"

#include <algorithm>
#include <cstring>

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

std::string_view line_end_near(std::string_view text, std::size_t place) {
  auto end = text.find('\n', place);
  if (end == text.npos) end = text.rfind('\n');
  return end != text.npos && end > 0 && text[end - 1] == '\r' ? "\r\n" : "\n";
}

// Unlike string_view::find, linear on repetitive text.
std::size_t locate(std::string_view text, std::string_view part, std::size_t from) {
  const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? text.npos : static_cast<const char*>(found) - text.data();
}

std::string line_number(std::string_view text, std::size_t place) {
  return std::to_string(1 + std::ranges::count(text.substr(0, place), '\n'));
}

}  // namespace

std::expected<std::string, std::string> replace_once(std::string_view content,
                                                     std::string_view old_text,
                                                     std::string_view new_text) {
  if (old_text.empty()) return std::unexpected{"the old text is empty"};
  const auto text = with_line_ends(content, "\n");
  const auto wanted = with_line_ends(old_text, "\n");
  const auto first = locate(text, wanted, 0);
  if (first == text.npos) {
    return std::unexpected{"the old text was not found. Read the file and copy the text exactly"};
  }
  if (const auto second = locate(text, wanted, first + 1); second != text.npos) {
    return std::unexpected{"the old text matches more than once, at lines " +
                           line_number(text, first) + " and " + line_number(text, second) +
                           ". Include more of the lines around it"};
  }
  const auto start = skip(content, 0, first);
  const auto end = skip(content, start, wanted.size());
  return std::string{content.substr(0, start)}
      .append(with_line_ends(new_text, line_end_near(content, start)))
      .append(content.substr(end));
}

}  // namespace superagent::hand
