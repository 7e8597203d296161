#include "brief.hpp"

#include <fmt/core.h>

#include "quoting.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/attachments.hpp"

namespace superagent::mail {
namespace {

constexpr std::size_t max_note_bytes = 100'000;
constexpr std::size_t max_attached_text_bytes = 300'000;

// Logs and patches often come as application/octet-stream, so few types rule a file out.
bool is_readable(const Attachment& file) {
  const bool is_picture = file.type.starts_with("image/") && file.type != "image/svg+xml";
  return !is_picture && file.type != "application/pdf" && is_text(file.content);
}

}  // namespace

Brief brief_of(const Email& email, const Trigger& request) {
  Brief brief{.title = email.subject};
  brief.notes.push_back(
      {.item = request.item, .author = request.sender, .role = request.role, .text = request.text});
  const auto add = [&](const std::string& author, std::string_view text) {
    if (trim(text).empty()) return;
    brief.notes.push_back({.item = fmt::format("{}/{}", request.item, brief.notes.size()),
                           .author = author,
                           .text = head_and_tail(text, max_note_bytes)});
  };
  add("quoted text and signature", email.invitation ? email.text : separate(email.text).rest);

  std::vector<std::string> names;
  std::size_t text_bytes = 0;
  for (const Attachment& file : email.attachments) {
    const std::string image = image_type_of(file.content);
    const bool is_whole = !email.cut || &file != &email.attachments.back();
    std::string_view fate;
    if (!image.empty() && is_whole && file.content.size() <= max_image_bytes &&
        brief.images.size() < max_images) {
      brief.images.push_back({image, base64(file.content)});
    } else if (text_bytes < max_attached_text_bytes && is_readable(file)) {
      add("attachment " + file.name, valid_utf8(file.content));
      text_bytes += std::min(file.content.size(), max_note_bytes);
    } else {
      fate = ", not read";
    }
    names.push_back(
        fmt::format("{} ({}, {} bytes{})", file.name, file.type, file.content.size(), fate));
  }
  if (email.cut) names.emplace_back("The mail is too large, so its end was not read.");
  add("list of attachments", join(names, "\n"));
  return brief;
}

}  // namespace superagent::mail
