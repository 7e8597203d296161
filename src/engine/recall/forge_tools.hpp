#pragma once

#include <string>
#include <vector>

#include "core/attempt.hpp"
#include "sessions/toolbox.hpp"

namespace superagent::engine {

struct Shown {
  std::string text;
  std::vector<Image> images;
};

// Carries out a `view` or a `list`, within what the call's session may see. May call `done` at
// once.
void read_forge(Context& context, const Attempt& attempt, const Call& call,
                const Done<Shown>& done);

}  // namespace superagent::engine
