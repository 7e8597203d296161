#pragma once

#include <string>
#include <string_view>

namespace superagent::hand {

// What to tell a model that looked for `wanted` in `content` in vain, so that its next try needs no
// read: that it copied line numbers, or the lines that are most like it.
std::string explain_miss(std::string_view content, std::string_view wanted);

}  // namespace superagent::hand
