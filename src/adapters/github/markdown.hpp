#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "superagent/domain/trigger.hpp"

namespace superagent::github {

// Whom `text` mentions outside code, links, quotes and comments. `handle` is the agent's.
Addressee addressee_of(std::string_view text, std::string_view handle);
// A short `text` less its mention of `handle`; empty for a long one.
std::string words_to(std::string_view text, std::string_view handle);

std::vector<std::string> image_urls(std::string_view text);

inline constexpr std::size_t max_body_characters = 65'536;

// `text` as it may be published: within the limit, pinging no team or crowd, and ending in our
// hidden `marker`, if one is given, and in no other.
std::string publishable(std::string_view text, std::string_view marker = {});
// The same, followed by a short `footer` that no construct left open in `text` can swallow.
std::string with_footer(std::string_view text, std::string_view footer);
bool has_marker(std::string_view body, std::string_view marker);
std::string without_markers(std::string_view text);

}  // namespace superagent::github
