#pragma once

#include <functional>

namespace superagent::os {

// A callback to `method` that does nothing once `object`, which a shared_ptr owns, is gone.
template <class Object, class Argument>
std::function<void(Argument)> weakly(Object* object, void (Object::*method)(Argument)) {
  return [weak = object->weak_from_this(), method](Argument argument) {
    if (const auto alive = weak.lock()) (*alive.*method)(std::move(argument));
  };
}

}  // namespace superagent::os
