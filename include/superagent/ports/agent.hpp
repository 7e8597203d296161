#pragma once

#include <string>
#include <vector>

#include "superagent/ports/model.hpp"

namespace superagent {

// Another coding agent. It works in a ticket's workspace with tools of its own, and keeps its own
// context, so a request holds only the messages that it has not been given yet.
//
// `complete` starts it if need be, and lets it work for a stretch with at most one model request.
// The reply has that request's usage, or none. It holds one of these:
//   calls of the request's tools, whose results it awaits
//   `goes_on`, and as text a record of what it has done by itself
//   the last words of its turn, which are empty if the turn was cut short
// A `permanent` error means that it crashed, hung or broke the protocol, and is gone. Lines after
// the first of that error are its own output. Other errors are its model's or its machine's.
class Agent : public Model {
 public:
  // Host paths that its sandbox must show.
  virtual std::vector<std::string> mounts() const = 0;
  // If not, it knows nothing of the ticket.
  virtual bool is_running(TicketId ticket) const = 0;

  // Ends the present stretch soon, though not the agent's work. Harmless at any time.
  virtual void hurry(TicketId ticket) = 0;
  // Ends the agent. A stretch that is under way ends too, with what it has spent.
  virtual void dismiss(TicketId ticket) = 0;
};

}  // namespace superagent
