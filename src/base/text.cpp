#include "superagent/base/text.hpp"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <random>
#include <ranges>

namespace superagent {
namespace {

constexpr std::string_view ellipsis = "…";

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }
bool is_wide(char byte) { return static_cast<unsigned char>(byte) >= 0x80; }
bool is_blank(char byte) { return static_cast<unsigned char>(byte) <= ' ' || byte == '\x7f'; }
char lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + 32) : byte; }

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  // Each request to a model passes its whole history through here, and most of that is ASCII.
  const auto first_wide =
      std::find_if(bytes.begin(), bytes.end(), [](char byte) { return is_wide(byte); });
  if (utf8::is_valid(first_wide, bytes.end())) return std::string{bytes};
  std::string text;
  utf8::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string_view head(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  for (int step = 0; step < 3 && max_bytes > 0 && continues_character(text[max_bytes]); ++step) {
    --max_bytes;
  }
  return text.substr(0, max_bytes);
}

std::string_view tail(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  text.remove_prefix(text.size() - max_bytes);
  for (int step = 0; step < 3 && !text.empty() && continues_character(text.front()); ++step) {
    text.remove_prefix(1);
  }
  return text;
}

std::string clip(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string{text};
  if (max_bytes < ellipsis.size()) return {};
  return std::string{head(text, max_bytes - ellipsis.size())}.append(ellipsis);
}

std::string first_words(std::string_view text, std::size_t max_bytes) {
  std::string line;
  for (const char byte : trim(text)) {
    if (line.size() > max_bytes) break;
    if (!is_blank(byte)) {
      line += byte;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return clip(line, max_bytes);
}

std::string head_and_tail(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string{text};
  const auto start = head(text, max_bytes / 2);
  const auto end = tail(text, max_bytes / 2);
  return fmt::format("{}\n[… {} bytes left out …]\n{}", start,
                     text.size() - start.size() - end.size(), end);
}

std::string lowercase(std::string_view text) {
  std::string result{text};
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator)) {
    if (!part.empty()) parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string random_hex(std::size_t digits) {
  std::random_device source{"/dev/urandom"};
  std::string text;
  while (text.size() < digits) text += fmt::format("{:08x}", source());
  text.resize(digits);
  return text;
}

}  // namespace superagent
