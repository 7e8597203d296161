#pragma once

#include <functional>
#include <string>

#include "superagent/ports/forge_reader.hpp"

namespace superagent::engine {

// Plain text in which each line of anybody's words starts with ">", below a heading that names the
// author. So no text can pose as a heading, or as another author's.
std::string text_of_page(const ForgePage& page,
                         const std::function<bool(const PageEntry&)>& is_withheld);

}  // namespace superagent::engine
