#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "superagent/base/error.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::testing {

inline constexpr Duration patience = 120s;

inline void run_for(os::Loop& loop, Duration duration) {
  os::Timer timer{loop};
  timer.start(duration, [&] { loop.stop(); });
  loop.run();
}

// Runs the loop until `condition` holds. Fails the test if it does not in time.
inline bool run_until(os::Loop& loop, const std::function<bool()>& condition,
                      Duration timeout = patience) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      ADD_FAILURE() << "The awaited condition never held.";
      return false;
    }
    run_for(loop, 5ms);
  }
  return true;
}

// The result of an asynchronous call:
//   auto exit = await<os::Exit>(loop, [&](auto done) { os::run(loop, command, {}, done); });
template <class T = void>
Result<T> await(os::Loop& loop, const std::function<void(Done<T>)>& start,
                Duration timeout = patience) {
  const auto result = std::make_shared<std::optional<Result<T>>>();
  start([&loop, result](Result<T> value) {
    EXPECT_FALSE(result->has_value()) << "The call ended twice.";
    result->emplace(std::move(value));
    loop.stop();
  });
  EXPECT_FALSE(result->has_value()) << "The call ended before it had returned.";
  if (!run_until(loop, [&] { return result->has_value(); }, timeout)) return refuse("Timed out.");
  return std::move(**result);
}

}  // namespace superagent::testing
