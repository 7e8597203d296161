#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "superagent/base/enum.hpp"

namespace superagent {

struct Image {
  std::string media_type;  // image/png, image/jpeg, image/gif or image/webp.
  std::string base64;
};

struct ToolCall {
  std::string id;
  std::string name;
  std::string arguments;  // As the model wrote them, so not always JSON.
};

BOOST_DEFINE_ENUM_CLASS(Speaker, user, assistant, tool)

// One message of a session, in no provider's format.
struct Message {
  Speaker speaker = Speaker::user;
  std::string text;             // A tool's starts with "error:" if the call was refused.
  std::vector<ToolCall> calls;  // Of an assistant.
  std::string call_id;          // Of a tool.
  std::string reasoning;        // Of an assistant; only the model adapter reads it.
  std::vector<Image> images;    // Of a user or a tool.
};

struct Usage {
  std::int64_t input = 0;  // Includes the cached tokens.
  std::int64_t cached = 0;
  std::int64_t output = 0;
};

}  // namespace superagent
