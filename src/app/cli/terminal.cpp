#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>
#include <array>
#include <cwchar>

#include "config/files.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

constexpr std::size_t max_cell_bytes = 600;

std::u32string characters_of(std::string_view text) {
  const auto valid = valid_utf8(text);
  std::u32string characters;
  utf8::unchecked::utf8to32(valid.begin(), valid.end(), std::back_inserter(characters));
  return characters;
}

bool drives_terminal(char32_t code) {
  const bool control =
      (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0);
  return control || (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char32_t code : characters_of(text)) {
    width += static_cast<std::size_t>(std::abs(wcwidth(static_cast<wchar_t>(code))));
  }
  return width;
}

bool wants_colour() {
  return isatty(STDOUT_FILENO) && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

std::string painted(const std::string& text, Colour colour) {
  constexpr std::array codes{0, 1, 31, 32, 33};
  if (colour == Colour::none) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), text);
}

std::string safe(std::string_view text) { return printable(log::redact(std::string{text})); }

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const char32_t code : characters_of(text)) {
    if (code == '\r') continue;
    utf8::unchecked::append(drives_terminal(code) ? U'\uFFFD' : code, std::back_inserter(result));
  }
  return result;
}

void print_raw(std::string_view bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

void print(std::string_view text, Colour colour) {
  print_raw(painted(safe(text), wants_colour() ? colour : Colour::none) + "\n");
}

void print_note(std::string_view text) { std::fputs((safe(text) + "\n").c_str(), stderr); }

std::string relative_time(const std::string& time, Time now) {
  const auto parsed = parse_time(time);
  if (!parsed) return time;
  return *parsed > now ? "in " + format_duration(*parsed - now)
                       : format_duration(now - *parsed) + " ago";
}

std::string format_table(const std::vector<Row>& rows, bool headed, bool coloured) {
  auto cleaned = rows;
  std::vector<std::size_t> widths;
  for (auto& row : cleaned) {
    for (auto& cell : row)
      cell.text = printable(first_words(log::redact(cell.text), max_cell_bytes));
    while (!row.empty() && row.back().text.empty()) row.pop_back();
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row[i].text));
  }
  std::string table;
  for (const auto& row : cleaned) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto colour = headed && &row == cleaned.data() ? Colour::bold : row[i].colour;
      table += painted(row[i].text, coloured ? colour : Colour::none);
      if (i + 1 < row.size()) table.append(widths[i] - width_of(row[i].text) + 2, ' ');
    }
    table += '\n';
  }
  return table;
}

void print_table(const std::vector<Row>& rows, bool headed) {
  print_raw(format_table(rows, headed, wants_colour()));
}

}  // namespace superagent::app
