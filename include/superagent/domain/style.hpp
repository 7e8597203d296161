#pragma once

#include <string>
#include <string_view>

namespace superagent {

// Chinese and Japanese have no spaces; there three characters count as two words.
int count_words(std::string_view text);

// The whole sentences at the start of `text` that fit `max_words`. Empty if the first does not.
std::string first_sentences(std::string_view text, int max_words);

}  // namespace superagent
