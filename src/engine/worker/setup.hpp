#pragma once

#include "sessions/behaviour.hpp"

namespace superagent::engine {

// Its worker can run commands and read, and has no tool that reaches people or the forge.
const Behaviour& setup_behaviour();

}  // namespace superagent::engine
