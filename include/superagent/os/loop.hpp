#pragma once

#include <functional>
#include <memory>

#include "superagent/base/time.hpp"

namespace superagent::os {

// The event loop. It, and everything that takes it, is used from one thread. Objects that take a
// Loop must be destroyed before it; once destroyed they call nothing back.
class Loop {
 public:
  Loop();
  ~Loop();

  // Returns only after `stop`. May be called again.
  void run();
  void stop();
  void post(std::function<void()> task);
  void on_signal(int signal, std::function<void()> handler);

  struct Impl;
  Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

// On a steady clock. Destroying it cancels it; its own task may do that.
class Timer {
 public:
  explicit Timer(Loop& loop);
  ~Timer();

  // Replaces the pending task.
  void start(Duration delay, std::function<void()> task);
  void cancel();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace superagent::os
