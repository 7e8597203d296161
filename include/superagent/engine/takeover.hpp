#pragma once

#include <optional>
#include <string>
#include <vector>

#include "superagent/domain/settings.hpp"
#include "superagent/store/store.hpp"

// An operator works in a ticket's sandbox between two of Engine's commands:
//   take_over {ticket, mark, message?}   pauses it; `mark` tells this take-over from others
//   give_back {ticket, changes?, message?}   tells the worker, and lets it be what it was before
// In between nothing starts its worker or touches its workspace, and only a stop ends it.
namespace superagent {

struct Takeover {
  Workspace workspace;
  std::string mark;
  bool quiet = false;  // The worker's sandbox has been closed, so another may be opened.
};

// Nothing unless the ticket is taken over.
std::optional<Takeover> takeover_of(Store& store, const Settings& settings, TicketId ticket);
std::vector<TicketId> tickets_taken_over(Store& store);

}  // namespace superagent
