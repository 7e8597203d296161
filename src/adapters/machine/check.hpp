#pragma once

#include "superagent/wire/messages.hpp"
#include "way.hpp"

namespace superagent::machine {

// As check_sandbox, wherever `way` leads.
void check_way(os::Loop& loop, const Way& way, wire::Role role, Done<> done);

}  // namespace superagent::machine
