#pragma once

#include <functional>

#include "superagent/base/time.hpp"

namespace superagent {

class Clock {
 public:
  virtual ~Clock() = default;

  virtual Time now() const = 0;
  // Runs `wake` on the loop after `delay`, never inside this call. Replaces the earlier request.
  virtual void wake_after(Duration delay, std::function<void()> wake) = 0;
};

}  // namespace superagent
