#pragma once

#include "sessions/toolbox.hpp"

namespace superagent::engine {

// Gets the session the instructions for the paths that a file tool's call or a command names. A
// command's words are only a guess at its paths; `publish` catches what that misses.
void note_touched_paths(Context& context, const Call& call);

}  // namespace superagent::engine
