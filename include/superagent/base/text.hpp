#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace superagent {

// Replaces invalid UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view bytes);

// At most `max_bytes` from one end of `text`, never splitting a character.
std::string_view head(std::string_view text, std::size_t max_bytes);
std::string_view tail(std::string_view text, std::size_t max_bytes);
// At most `max_bytes`, ending in "…" if it was cut.
std::string clip(std::string_view text, std::size_t max_bytes);
// The same on one line, with runs of white space and control characters made one space.
std::string first_words(std::string_view text, std::size_t max_bytes);
// Both ends of a long text, about `max_bytes` together, and between them how much is missing.
std::string head_and_tail(std::string_view text, std::size_t max_bytes);

// These three know ASCII only.
std::string lowercase(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
std::string_view trim(std::string_view text);

// Leaves out empty parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Lower-case hex digits from the system's random source.
std::string random_hex(std::size_t digits);

}  // namespace superagent
