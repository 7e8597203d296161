#pragma once

#include <string>

#include "core/context.hpp"

namespace superagent::engine {

// For text that no Router has shortened: as many whole sentences as the thread's channel takes, and
// where the `whole` is.
std::string fitted(Context& context, ThreadId thread, const std::string& text,
                   const std::string& whole);

// Stores a message and queues its sending.
PostId say(Context& context, ThreadId thread, const std::string& text, TicketId ticket = {},
           const std::string& reply_to = {});

}  // namespace superagent::engine
