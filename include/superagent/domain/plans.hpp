#pragma once

#include <string_view>

// The words by which a person asks to see a plan before the work, and agrees to it.
namespace superagent {

// "Plan first", as a wish: not negated, quoted or part of a longer phrase.
bool asks_for_plan(std::string_view text);
// The text is an agreement and nothing more, such as "Looks good, go ahead!".
bool is_agreement(std::string_view text);

}  // namespace superagent
