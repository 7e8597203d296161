#pragma once

#include <string>
#include <vector>

#include "superagent/ports/model.hpp"

namespace superagent {

struct ToolReply {
  std::string text;  // Starts with "error:" if the tool says that it failed.
  std::vector<Image> images;
};

// The operator's tool servers. Their tools are named SERVER__TOOL.
class Tools {
 public:
  virtual ~Tools() = default;

  // An error of any kind ends the call, which is never tried again.
  virtual void call(const std::string& repository, const ToolCall& call, Done<ToolReply> done) = 0;
};

}  // namespace superagent
