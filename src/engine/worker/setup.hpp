#pragma once

#include "sessions/behaviour.hpp"

namespace superagent::engine {

// Its worker can run commands and read, and has no tool that reaches people or the forge.
TicketId open_setup_ticket(Context& context, const std::string& repository,
                           const std::string& mandate);

const Behaviour& setup_behaviour();

}  // namespace superagent::engine
