#pragma once

#include "sessions/toolbox.hpp"

// A report's answers to review comments, and the lessons that are kept from those.
namespace superagent::engine {

struct Answer {
  std::string to;
  ThreadId thread;
  std::string reply_to;
  std::string text;
  bool resolves = false;
  std::optional<Memory> lesson;
};

Result<std::vector<Answer>> answers_in(Context& context, const Ticket& ticket, const Call& call);
void post_answers(Context& context, const Ticket& ticket, const std::vector<Answer>& answers);

}  // namespace superagent::engine
