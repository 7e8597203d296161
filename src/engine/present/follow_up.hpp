#pragma once

#include <string>

#include "superagent/domain/ids.hpp"

namespace superagent::engine {

// A notice of how to look after a pull request. Only the tickets that are woken pay for it.
std::string follow_up_line(TicketId ticket);

}  // namespace superagent::engine
