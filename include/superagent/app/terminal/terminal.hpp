#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "superagent/base/time.hpp"

// All text for people goes through here, so that nobody's words can drive the terminal.
namespace superagent::app {

enum class Colour { none, bold, dim, red, green, yellow, cyan };

// Keeps line breaks and tabs; other control characters, and those that reorder text, become U+FFFD.
std::string printable(std::string_view text);

// These end the line, and mask secrets.
void print(std::string_view text, Colour colour = Colour::none);
void print_note(std::string_view text);  // To standard error.
// Exactly these bytes.
void print_raw(std::string_view bytes);

bool is_output_terminal();
// Nobody reads standard output any more.
bool is_output_closed();

// "3m ago" or "in 2h", for an RFC 3339 time. Anything else is given back.
std::string relative_time(const std::string& time, Time now = system_now());

// One line of standard input, without its end. Nothing once the input has ended.
std::optional<std::string> read_line();
// Whether that line is "y" or "yes".
bool reads_yes();

// `text` in that colour, if standard output is a terminal that wants any.
std::string painted(const std::string& text, Colour colour);

// On the screen.
std::size_t width_of(std::string_view text);
// The longest start of `text`, which is valid UTF-8, that takes at most `width` columns.
std::string_view start_of(std::string_view text, std::size_t width);
// How many columns a terminal has. Zero for anything else.
std::size_t columns_of(int descriptor);

// The same JSON, with escapes for the characters that `printable` replaces.
std::string printable_json(std::string_view json);

}  // namespace superagent::app
