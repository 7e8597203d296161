#pragma once

#include "letter.hpp"
#include "superagent/domain/brief.hpp"

namespace superagent::mail {

// The request, then all else that its letter holds. That is marked as a stranger's, since anyone
// may have written what was quoted or attached.
Brief brief_of(const Letter& letter, const Trigger& request);

}  // namespace superagent::mail
