#pragma once

#include <span>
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
// Of its images, and then of its links.
std::vector<std::string> linked_urls(std::string_view text);

inline constexpr std::size_t max_body_characters = 65'536;
inline constexpr std::string_view marker_start = "<!-- superagent:";

// `text` as it may be published: within the limit, pinging no team or crowd, and with no hidden
// markers but ours: one for each of the latest requests that it has `answered`, then `marker`.
std::string publishable(std::string_view text, std::string_view marker = {},
                        std::span<const std::string> answered = {});
// The same, with room for `following` characters that nothing left open in `text` can swallow.
std::string publishable_above(std::string_view text, std::size_t following);
bool fits(std::string_view body);
// Without what a server or its web editor may change: line ends, and white space at both ends.
std::string as_stored(std::string_view body);

std::string hidden(std::string_view marker);
bool has_marker(std::string_view body, std::string_view marker);
// `request` is a trigger's key.
bool answers(std::string_view body, std::string_view request);
std::string without_markers(std::string_view text);

}  // namespace superagent::github
