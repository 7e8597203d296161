#pragma once

#include "superagent/ports/model.hpp"

namespace superagent::llm {

// A copy of a request, for asking again after Model::complete has returned.
class OwnedRequest {
 public:
  explicit OwnedRequest(const ModelRequest& request)
      : system_{request.system},
        tools_{request.tools.begin(), request.tools.end()},
        messages_{request.messages.begin(), request.messages.end()} {}

  ModelRequest view() const { return {system_, tools_, messages_}; }

 private:
  std::string system_;
  std::vector<ToolSpec> tools_;
  std::vector<Message> messages_;
};

}  // namespace superagent::llm
