#include "write_queue.hpp"

#include <algorithm>

#include "superagent/base/async.hpp"

namespace superagent::github {
namespace {

constexpr int max_running = 4;
// A write that hangs holds up the others for no longer than this.
constexpr Duration patience = 3s;

}  // namespace

void WriteQueue::push(bool urgent, Write write) {
  (urgent ? urgent_ : ordinary_).push_back(std::move(write));
  schedule();
}

void WriteQueue::schedule() {
  if ((urgent_.empty() && ordinary_.empty()) || running_ >= max_running) return;
  // The gap counts from a write's end, because only then is it sure to have arrived.
  Time due = ended_at_ + gap_;
  if (running_ > 0 && gap_ > 0ms) due = std::max(due, started_at_ + patience + gap_);
  timer_.start(std::max(due - steady_now(), 0ms), [this] { start_next(); });
}

void WriteQueue::start_next() {
  auto& queue = urgent_.empty() ? ordinary_ : urgent_;
  const Write write = std::move(queue.front());
  queue.pop_front();
  ++running_;
  started_at_ = steady_now();
  write([this](bool sent) {
    --running_;
    if (sent) ended_at_ = steady_now();
    schedule();
  });
  schedule();
}

}  // namespace superagent::github
