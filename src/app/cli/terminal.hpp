#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "superagent/base/time.hpp"

// All text for people goes through here, so that nobody's words can drive the terminal.
namespace superagent::app {

enum class Colour { none, bold, red, green, yellow };

// Keeps line breaks and tabs; other control characters, and those that reorder text, become U+FFFD.
std::string printable(std::string_view text);

// These end the line, and mask secrets.
void print(std::string_view text, Colour colour = Colour::none);
void print_note(std::string_view text);  // To standard error.
// Exactly these bytes.
void print_raw(std::string_view bytes);

// "3m ago" or "in 2h", for an RFC 3339 time. Anything else is given back.
std::string relative_time(const std::string& time, Time now = system_now());

struct Cell {
  Cell(std::string text, Colour colour = Colour::none) : text{std::move(text)}, colour{colour} {}
  Cell(const char* text) : text{text} {}

  std::string text;
  Colour colour = Colour::none;
};

using Row = std::vector<Cell>;

// Aligned columns, one line a row. The first row is bold if `headed`.
std::string format_table(const std::vector<Row>& rows, bool headed, bool coloured);
void print_table(const std::vector<Row>& rows, bool headed = true);

}  // namespace superagent::app
