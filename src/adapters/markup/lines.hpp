#pragma once

#include <string>
#include <string_view>
#include <vector>

// Markdown reduced to what every channel can show.
namespace superagent::markup {

struct Style {
  bool bold = false;
  bool italic = false;
  bool struck = false;
  bool code = false;
  std::string link;  // A web or mail address.

  bool operator==(const Style&) const = default;
};

struct Span {
  std::string text;
  Style style;

  // Whether a link shows nothing but its own address.
  bool is_bare_link() const { return style.link == text || style.link == "mailto:" + text; }
};

struct Line {
  bool quoted = false;
  std::string indent;  // With the bullet or number, on a list item's first line.
  std::vector<Span> spans;
  bool is_code_block = false;  // Then its one span holds several lines.
};

// An empty line stands between paragraphs.
std::vector<Line> lines_of(std::string_view markdown);

}  // namespace superagent::markup
