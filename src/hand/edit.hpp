#pragma once

#include <string>
#include <string_view>

#include "superagent/wire/messages.hpp"
#include "text.hpp"

namespace superagent::hand {

struct Edited {
  std::string content;
  std::size_t places = 0;
};

// `content` after each of the `replacements` in turn. LF and CRLF match each other, and new text
// gets the line ends of the place where it goes.
Outcome<Edited> replace(std::string_view content,
                        const std::vector<wire::Replacement>& replacements);

// `new_text` with the byte order mark and CRLF line ends of the `content` that it replaces, unless
// that would lose something.
Outcome<std::string> replace_whole(std::string_view content, std::string_view new_text);

}  // namespace superagent::hand
