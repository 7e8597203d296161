#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"

namespace superagent {

template <class Next, class U>
void call_with_value(Next& next, Result<U>& result) {
  if constexpr (std::is_void_v<U>) {
    next();
  } else {
    next(std::move(*result));
  }
}

// A callback that hands a failure to `done`, and a value to `next`.
template <class T, class Next>
auto then(Done<T> done, Next next) {
  return [done = std::move(done), next = std::move(next)]<class U>(Result<U> result) mutable {
    if (!result) return done(std::unexpected{std::move(result.error())});
    call_with_value(next, result);
  };
}

// A callback that tells `done` only whether the call succeeded.
inline auto discarding(const Done<>& done) {
  return then(done, [done](const auto&) { done({}); });
}

using Step = std::function<void(Done<>)>;

// Runs one step after another, up to the first failure.
void in_turn(std::vector<Step> steps, Done<> done);
// The same, but goes on after a failure. Gives the first one.
void each_in_turn(std::vector<Step> steps, Done<> done);

// Callbacks that pass through `guard` do nothing once this object is gone.
class Lifetime {
 public:
  Lifetime() = default;
  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;

  template <class Callback>
  auto guard(Callback callback) const {
    return [alive = std::weak_ptr{alive_}, callback = std::move(callback)](auto&&... args) mutable {
      if (!alive.expired()) callback(std::forward<decltype(args)>(args)...);
    };
  }

 private:
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

// Lets all who want the same thing at the same time share one call.
template <class T>
class SharedCalls {
 public:
  template <class Call>
  void join(const std::string& key, Done<T> done, Call call) {
    auto& waiting = waiting_[key];
    waiting.push_back(std::move(done));
    if (waiting.size() > 1) return;
    call(Done<T>{[this, key](Result<T> result) {
      const auto ended = waiting_.extract(key);
      for (const auto& waiter : ended.mapped()) waiter(result);
    }});
  }

 private:
  std::map<std::string, std::vector<Done<T>>> waiting_;
};

// For measuring waits: it starts at the system's time, and never jumps.
Time steady_now();

}  // namespace superagent
