#pragma once

#include <cstddef>
#include <string_view>

#include "superagent/domain/brief.hpp"

namespace superagent {

inline constexpr std::size_t max_images = 4;
// 5 MB in base64, the least limit of a provider.
inline constexpr std::size_t max_image_bytes = 3'750'000;
// GitHub's own limit.
inline constexpr std::size_t max_attachment_bytes = std::size_t{25} << 20;

// By its first bytes, since logs and patches often come as application/octet-stream.
bool is_text(std::string_view bytes);

// Adds `file` as an image, or as a text of which about `text_bytes` are kept, or says why it is
// neither. An image cannot be marked untrusted, so only an allowed person's is taken.
void attach(Brief& brief, AttachedFile file, bool of_request, std::string_view bytes,
            std::size_t text_bytes);

}  // namespace superagent
