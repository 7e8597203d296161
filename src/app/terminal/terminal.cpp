#include "superagent/app/terminal/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8cpp/utf8/unchecked.h>

#include <algorithm>
#include <array>
#include <cwchar>
#include <iostream>

#include "superagent/app/config/files.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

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

constexpr auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };

// Only what is not plain ASCII is decoded, which keeps a list of megabytes quick.
template <class Replace>
std::string with_controls_replaced(std::string_view text, Replace replacement_for) {
  std::string result;
  for (auto plain = text.begin(); plain != text.end();) {
    const auto other = std::find_if_not(plain, text.end(), is_plain);
    result.append(plain, other);
    plain = std::find_if(other, text.end(), is_plain);
    for (const char32_t code : characters_of({other, plain})) {
      if (drives_terminal(code)) {
        result += replacement_for(code);
      } else {
        utf8::unchecked::append(code, std::back_inserter(result));
      }
    }
  }
  return result;
}

std::size_t columns_for(char32_t code) {
  return static_cast<std::size_t>(std::abs(wcwidth(static_cast<wchar_t>(code))));
}

bool wants_colour() {
  return isatty(STDOUT_FILENO) && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
}

std::string safe(std::string_view text) { return printable(log::redact(std::string{text})); }

}  // namespace

std::string printable(std::string_view text) {
  return with_controls_replaced(text, [](char32_t code) { return code == '\r' ? "" : "\uFFFD"; });
}

void print_raw(std::string_view bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

bool is_output_terminal() { return isatty(STDOUT_FILENO) != 0; }

bool is_output_closed() { return std::ferror(stdout) != 0; }

void print(std::string_view text, Colour colour) { print_raw(painted(safe(text), colour) + "\n"); }

void print_note(std::string_view text) { std::fputs((safe(text) + "\n").c_str(), stderr); }

std::string relative_time(const std::string& time, Time now) {
  const auto parsed = parse_time(time);
  if (!parsed) return time;
  return *parsed > now ? "in " + format_duration(*parsed - now)
                       : format_duration(now - *parsed) + " ago";
}

bool reads_yes() {
  const auto answer = lowercase(trim(read_line().value_or("")));
  return answer == "y" || answer == "yes";
}

std::optional<std::string> read_line() {
  std::string line;
  if (!std::getline(std::cin, line)) return std::nullopt;
  return line;
}

std::string painted(const std::string& text, Colour colour) {
  constexpr std::array codes{0, 1, 2, 31, 32, 33, 36};
  if (colour == Colour::none || text.empty() || !wants_colour()) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), text);
}

std::size_t width_of(std::string_view text) {
  if (std::ranges::all_of(text, is_plain)) return text.size();
  std::size_t width = 0;
  for (const char32_t code : characters_of(text)) width += columns_for(code);
  return width;
}

std::string_view start_of(std::string_view text, std::size_t width) {
  auto end = text.begin();
  for (std::size_t used = 0; end != text.end();) {
    auto next = end;
    used += columns_for(utf8::unchecked::next(next));
    if (used > width) break;
    end = next;
  }
  return {text.begin(), end};
}

std::size_t columns_of(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::string printable_json(std::string_view json) {
  return with_controls_replaced(json, [](char32_t code) {
    return fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
  });
}

}  // namespace superagent::app
