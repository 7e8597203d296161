#include "history.hpp"

#include <fmt/core.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>

#include "body_writer.hpp"
#include "superagent/base/text.hpp"

namespace superagent::llm {
namespace {

constexpr std::size_t max_name_bytes = 64;
constexpr int max_argument_depth = 64;

bool is_allowed(char byte, std::string_view punctuation) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
         (byte >= '0' && byte <= '9') || punctuation.contains(byte);
}

struct StrictHandler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, StrictHandler> {
  int depth = 0;

  bool StartObject() { return ++depth <= max_argument_depth; }
  bool StartArray() { return StartObject(); }
  bool EndObject(rapidjson::SizeType) { return depth-- > 0; }
  bool EndArray(rapidjson::SizeType size) { return EndObject(size); }
  // After decoding, so that half an escaped surrogate pair is caught too.
  static bool String(const char* data, rapidjson::SizeType size, bool) {
    const std::string_view text{data, size};
    return valid_utf8(text) == text;
  }
};

}  // namespace

bool is_json_object(std::string_view text) {
  rapidjson::MemoryStream stream{text.data(), text.size()};
  StrictHandler handler;
  return trim(text).starts_with('{') && !rapidjson::Reader{}.Parse(stream, handler).IsError() &&
         stream.Tell() == text.size();
}

std::string text_of(const Message& message, bool takes_images) {
  std::string text = trim(message.text).empty() ? std::string{no_text} : message.text;
  if (takes_images || message.images.empty()) return text;
  return text + fmt::format("\n[{} image(s) left out: this model does not take images]",
                            message.images.size());
}

std::string data_url(const Image& image) {
  return fmt::format("data:{};base64,{}", image.media_type, image.base64);
}

std::string acceptable_name(const ToolCall& call) {
  std::string name = call.name.empty() ? "unnamed" : call.name.substr(0, max_name_bytes);
  std::ranges::replace_if(name, [](char byte) { return !is_allowed(byte, "_-"); }, '_');
  return name;
}

std::string acceptable_arguments(const ToolCall& call) {
  if (is_json_object(call.arguments)) return call.arguments;
  BodyWriter wrapper;
  wrapper.object([&] { wrapper.text("malformed_arguments", call.arguments); });
  return wrapper.take();
}

std::string CallIds::spell(std::string_view id, std::size_t use) const {
  if (!rule_.unique) use = 1;
  if (use == 1 && id.size() >= rule_.min_bytes && id.size() <= rule_.max_bytes &&
      std::ranges::all_of(id, [&](char byte) { return is_allowed(byte, rule_.punctuation); })) {
    return std::string{id};
  }
  const auto hash = std::hash<std::string>{}(fmt::format("{} {}", use, id));
  return fmt::format("{:016x}", hash).substr(0, rule_.max_bytes);
}

}  // namespace superagent::llm
