#pragma once

#include "letter.hpp"

namespace superagent::mail {

// Whether the topmost Authentication-Results of our own server shows a DMARC pass for the From
// domain. A sender can write any that are lower down.
bool is_authentic(const Letter& letter, std::string_view authserv_id);

}  // namespace superagent::mail
