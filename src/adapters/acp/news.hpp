#pragma once

#include "superagent/ports/model.hpp"

namespace superagent::acp {

// What a request's messages have to tell an agent, as one prompt.
struct News {
  std::string text;
  std::vector<Image> images;
};

// Tools' results become inputs of the type `result`. What the agent itself said is left out.
News news_in(std::span<const Message> messages);

}  // namespace superagent::acp
