#include "superagent/domain/attachments.hpp"

#include <string>
#include <utility>

#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"

namespace superagent {

bool is_text(std::string_view bytes) {
  return !bytes.starts_with("%PDF") && !bytes.substr(0, 8000).contains('\0') &&
         image_type_of(bytes).empty();
}

void attach(Brief& brief, AttachedFile file, bool of_request, std::string_view bytes,
            std::size_t text_bytes) {
  std::string& text = file.note.text;
  const std::string type = image_type_of(bytes);
  if (type.empty()) {
    text = is_text(bytes) ? valid_utf8(head_and_tail(bytes, text_bytes))
                          : "(Not read: it is neither text nor an image.)";
  } else if (file.note.role != Role::allowed) {
    text = "(Not read: only images from those who may ask are shown.)";
  } else if (bytes.size() > max_image_bytes) {
    text = "(Not read: the image is too large.)";
  } else if (brief.images.size() + brief.other_images.size() == max_images) {
    text = "(Not read: there are too many images.)";
  } else {
    return (of_request ? brief.images : brief.other_images).push_back({type, base64(bytes)});
  }
  brief.attachments.push_back(std::move(file));
}

}  // namespace superagent
