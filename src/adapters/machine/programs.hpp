#pragma once

#include "enclosure.hpp"
#include "superagent/adapters/machine/attach.hpp"

namespace superagent::machine {

// As Host::attach, in a sandbox that stands.
void attach_program(Enclosure& enclosure, Program program, Done<std::shared_ptr<Attachment>> done);

}  // namespace superagent::machine
