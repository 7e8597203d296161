#pragma once

#include <memory>
#include <utility>

namespace superagent::machine {

// A member of an object whose callbacks may come after its end.
class Lifetime {
 public:
  Lifetime() = default;
  Lifetime(const Lifetime&) = delete;

  // `callback`, made to do nothing once this is destroyed.
  template <class Callback>
  auto guard(Callback callback) const {
    return [alive = std::weak_ptr{token_}, callback = std::move(callback)](auto&&... arguments) {
      if (!alive.expired()) callback(std::forward<decltype(arguments)>(arguments)...);
    };
  }

 private:
  std::shared_ptr<char> token_ = std::make_shared<char>();
};

}  // namespace superagent::machine
