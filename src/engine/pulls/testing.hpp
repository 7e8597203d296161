#pragma once

#include "core/attempt.hpp"

// The daemon's own runs of `test` and `lint` on an admitted commit.
namespace superagent::engine {

Next begin_tests(Context& context, CallRef call, const Publication& publication);

}  // namespace superagent::engine
