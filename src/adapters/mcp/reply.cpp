#include "reply.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>

#include "superagent/base/encoding.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::mcp {
namespace {

constexpr std::size_t max_images = 4;
constexpr std::size_t max_image_bytes = 5'000'000;  // Of all together, in base64.

// By the bytes, since providers reject an image that is not what it claims to be.
std::string image_type(const std::string& encoded) {
  std::string bytes(encoded.size(), '\0');
  const int count = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                    reinterpret_cast<const unsigned char*>(encoded.data()),
                                    static_cast<int>(encoded.size()));
  return count < 0 ? "" : image_type_of(bytes);
}

class Reading {
 public:
  void take(const Json& block) {
    const std::string type = string_at(block, "type");
    if (type == "text") return take_text(string_at(block, "text"));
    if (type == "resource") return take_resource(member(block, "resource"));
    if (type != "resource_link")
      return take_bytes(string_at(block, "data"), string_at(block, "mimeType"));
    parts_.push_back(fmt::format("[Link to {}] {} {}", string_at(block, "uri"),
                                 string_at(block, "name"), string_at(block, "description")));
  }

  // Servers should repeat it as text, so it is added only if none of the text is the same.
  void take_structured(const Json& value) {
    if (value.is_null()) return;
    const auto says_it = [&](const std::string& text) {
      return parse_json(text) == value ||
             (value.is_object() && value.size() == 1 && value.front() == text);
    };
    if (std::ranges::none_of(parts_, says_it)) parts_.push_back(dump_json(value));
  }

  ToolReply finish(bool failed, std::size_t room) {
    std::string text = head_and_tail(log::redact(join(parts_, "\n")), room);
    if (trim(text).empty()) text = "[No content.]";
    return {failed ? "error: " + text : text, std::move(images_)};
  }

 private:
  void take_text(std::string text) { parts_.push_back(std::move(text)); }

  void take_resource(const Json& resource) {
    parts_.push_back(fmt::format("[Resource {}]", string_at(resource, "uri")));
    if (resource.contains("text")) return take_text(string_at(resource, "text"));
    take_bytes(string_at(resource, "blob"), string_at(resource, "mimeType"));
  }

  void take_bytes(std::string encoded, const std::string& claimed_type) {
    std::erase_if(encoded, [](unsigned char letter) { return std::isspace(letter) != 0; });
    const std::string type = image_type(encoded);
    if (type.empty() || images_.size() == max_images ||
        image_bytes_ + encoded.size() > max_image_bytes) {
      parts_.push_back(fmt::format("[Not shown: about {} bytes of {}.]", encoded.size() / 4 * 3,
                                   claimed_type.empty() ? "an unknown type" : claimed_type));
      return;
    }
    image_bytes_ += encoded.size();
    images_.push_back({type, std::move(encoded)});
    parts_.push_back(fmt::format("[Image {} is attached.]", images_.size()));
  }

  std::vector<std::string> parts_;
  std::vector<Image> images_;
  std::size_t image_bytes_ = 0;
};

}  // namespace

Result<ToolReply> reply_of(const Json& result, std::size_t room) {
  const Json& content = member(result, "content");
  const Json& structured = member(result, "structuredContent");
  if (!content.is_array() && structured.is_null()) return refuse("Its answer has no `content`.");
  Reading reading;
  for (const Json& block : content) reading.take(block);
  reading.take_structured(structured);
  return reading.finish(flag_at(result, "isError"), room);
}

}  // namespace superagent::mcp
