#pragma once

#include <string>
#include <string_view>

namespace superagent {

std::string base64(std::string_view bytes);

// 32 hex digits of SHA-256.
std::string digest(std::string_view bytes);

// The media type of an image that models read, by its first bytes. Empty for anything else.
std::string image_type_of(std::string_view bytes);

}  // namespace superagent
