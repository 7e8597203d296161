#pragma once

#include "rooms.hpp"
#include "superagent/adapters/chat/service.hpp"

namespace superagent::chat {

// Adds to `brief` the files that allowed people sent in `messages`, which are oldest first: those
// of the request, and then the latest. One that cannot be read is named, with the reason.
void add_files(Service& service, const Rooms& rooms, const Trigger& request,
               const Messages& messages, Brief brief, const Done<Brief>& done);

}  // namespace superagent::chat
