#pragma once

#include <deque>
#include <functional>

#include "superagent/os/loop.hpp"

namespace superagent::github {

// Keeps writes a least gap apart, as GitHub asks of clients.
class WriteQueue {
 public:
  // Calls `ended` when it is over, saying whether anything was sent.
  using Write = std::function<void(std::function<void(bool sent)> ended)>;

  WriteQueue(os::Loop& loop, Duration gap) : timer_{loop}, gap_{gap} {}

  // `write` starts later, on the loop. Urgent ones pass all others.
  void push(bool urgent, Write write);

 private:
  void schedule();
  void start_next();

  os::Timer timer_;
  Duration gap_;
  std::deque<Write> urgent_;
  std::deque<Write> ordinary_;
  int running_ = 0;
  Time started_at_{};
  Time ended_at_{};
};

}  // namespace superagent::github
