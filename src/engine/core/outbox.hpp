#pragma once

#include <string>

#include "core/context.hpp"

namespace superagent::engine {

// Stores a message and queues its sending.
PostId say(Context& context, ThreadId thread, const std::string& text, TicketId ticket = {},
           const std::string& reply_to = {});

}  // namespace superagent::engine
