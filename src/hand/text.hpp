// What the file tools share about lines and encodings.
#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <vector>

namespace superagent::hand {

// A failure is its cause, for the model. It ends with no full stop, or else with a line end.
template <class T = void>
using Outcome = std::expected<T, std::string>;

inline constexpr std::size_t max_file_bytes = std::size_t{32} << 20;  // Of one that is changed.
inline constexpr std::string_view byte_order_mark = "\uFEFF";

bool is_utf8(std::string_view text);
// Or UTF-32, by its byte order mark.
bool is_utf16(std::string_view content);
// Refuses to look for or put `part` in `content` if their encodings may differ.
Outcome<> check_encoding(std::string_view content, std::string_view part);
// `text`, with the byte order mark of `content` if that has one.
std::string with_mark_of(std::string_view content, std::string text);

// Each with its line end, if it has one.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view without_line_end(std::string_view line);
std::string_view trim_end(std::string_view text);
std::string_view trim(std::string_view text);
// Unlike string_view::find, linear on repetitive text.
std::size_t locate(std::string_view text, std::string_view part, std::size_t from = 0);

// At most `size` bytes, as valid UTF-8.
std::string cut(std::string_view text, std::size_t size);
// A line as models are shown it.
std::string numbered(std::size_t number, std::string_view line);

}  // namespace superagent::hand
