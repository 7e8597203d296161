#pragma once

#include <string>
#include <string_view>

namespace superagent::mail {

// As a mail program would write the same in plain text, with "> " before quotes and "-- " before a
// signature. `html` is UTF-8, whatever it says of itself.
std::string html_to_text(std::string_view html);

}  // namespace superagent::mail
