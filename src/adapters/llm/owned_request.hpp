#pragma once

#include "superagent/ports/model.hpp"

namespace superagent::llm {

// A copy of a request, for asking again after Model::complete has returned.
class OwnedRequest {
 public:
  explicit OwnedRequest(const ModelRequest& request)
      : system_{request.system},
        tools_{request.tools.begin(), request.tools.end()},
        messages_{request.messages.begin(), request.messages.end()},
        cut_at_{request.cut_at},
        on_waste_{request.on_waste},
        only_cache_{request.only_cache} {}

  ModelRequest view() const {
    return {system_, tools_, messages_, nullptr, cut_at_, on_waste_, only_cache_};
  }
  std::vector<Message>& messages() { return messages_; }

 private:
  std::string system_;
  std::vector<ToolSpec> tools_;
  std::vector<Message> messages_;
  std::int64_t cut_at_;
  decltype(ModelRequest::on_waste) on_waste_;
  bool only_cache_;
};

}  // namespace superagent::llm
