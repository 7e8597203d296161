#include "text.hpp"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cstring>

namespace superagent::hand {
namespace {

constexpr std::string_view white_space = " \t\r\n";

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

}  // namespace

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

bool is_utf16(std::string_view content) {
  using namespace std::string_view_literals;
  return content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff") ||
         content.starts_with("\0\0\xfe\xff"sv);
}

Outcome<> check_encoding(std::string_view content, std::string_view part) {
  const std::string remedy =
      "Use a command that converts it with `iconv`, changes it and converts it back";
  if (is_utf16(content)) return std::unexpected{"it is UTF-16 or UTF-32. " + remedy};
  if (is_ascii(part) || is_utf8(content)) return {};
  return std::unexpected{"it is not UTF-8, so the old and the new text must be plain ASCII. " +
                         remedy};
}

std::string with_mark_of(std::string_view content, std::string text) {
  if (content.starts_with(byte_order_mark) && !text.starts_with(byte_order_mark)) {
    text.insert(0, byte_order_mark);
  }
  return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string_view without_line_end(std::string_view line) {
  line.remove_suffix(line.ends_with("\r\n") ? 2 : line.ends_with('\n') ? 1 : 0);
  return line;
}

std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

std::string_view trim(std::string_view text) {
  return trim_end(text.substr(std::min(text.find_first_not_of(white_space), text.size())));
}

std::size_t locate(std::string_view text, std::string_view part, std::size_t from) {
  if (from >= text.size()) return text.npos;
  const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? text.npos : static_cast<const char*>(found) - text.data();
}

std::string cut(std::string_view text, std::size_t size) {
  // A whole character more, so that the cut is not taken for a fault.
  auto start = utf8::replace_invalid(std::string{text.substr(0, size + 4)});
  start.resize(std::min(start.size(), size));
  start.erase(utf8::find_invalid(start.begin(), start.end()), start.end());
  return start;
}

std::string numbered(std::size_t number, std::string_view line) {
  return std::to_string(number).append("\t").append(line);
}

}  // namespace superagent::hand
