#include "present/forge_page.hpp"

#include <algorithm>
#include <array>

#include "present/describe.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t heading_bytes = 600;
// All that a reader may take for the end of a line.
constexpr std::array<std::string_view, 8> line_ends{"\r\n", "\n",     "\r",     "\v",
                                                    "\f",   "\u0085", "\u2028", "\u2029"};

std::string with_line_ends(std::string_view text, std::string_view replacement) {
  std::string result;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const auto* end =
        byte >= ' ' && byte < 0x80
            ? line_ends.end()
            : std::ranges::find_if(line_ends, [&](auto one) { return text.starts_with(one); });
    result += end == line_ends.end() ? text.substr(0, 1) : replacement;
    text.remove_prefix(end == line_ends.end() ? 1 : end->size());
  }
  return result;
}

// The mark comes first, ahead of any name in the heading.
std::string heading_of(const PageEntry& entry) {
  const Note& note = entry.note;
  const std::string author = note.role == Role::self ? "you" : note.author;
  const std::string line = (is_untrusted(note.role) ? "[untrusted] " : "") +
                           (author.empty() ? "" : author + ": ") + entry.heading;
  return first_words(with_line_ends(line, " "), heading_bytes);
}

}  // namespace

std::string text_of_page(const ForgePage& page,
                         const std::function<bool(const PageEntry&)>& is_withheld) {
  std::vector<std::string> lines;
  for (const PageEntry& entry : page.entries) {
    lines.push_back(heading_of(entry));
    if (is_withheld(entry)) {
      lines.back() += " (withheld: written or changed since the request)";
      continue;
    }
    std::string text = valid_utf8(entry.note.text);
    text.resize(text.find_last_not_of("\r\n") + 1);
    if (!text.empty()) lines.push_back("> " + with_line_ends(text, "\n> "));
  }
  if (!page.footer.empty()) lines.push_back(with_line_ends(page.footer, " "));
  return join(lines, "\n");
}

}  // namespace superagent::engine
