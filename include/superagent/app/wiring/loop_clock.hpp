#pragma once

#include "superagent/os/loop.hpp"
#include "superagent/ports/clock.hpp"

namespace superagent::app {

class LoopClock final : public Clock {
 public:
  explicit LoopClock(os::Loop& loop) : timer_{loop} {}

  Time now() const override { return system_now(); }
  void wake_after(Duration delay, std::function<void()> wake) override {
    timer_.start(delay, std::move(wake));
  }

 private:
  os::Timer timer_;
};

}  // namespace superagent::app
