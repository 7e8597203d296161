#pragma once

#include "active_workspace.hpp"
#include "superagent/os/keyed_queue.hpp"

namespace superagent::machine {

// Keeps the archive of an ephemeral workspace up to date, since that can vanish at any time.
class Checkpoints {
 public:
  explicit Checkpoints(Context& context) : queue_{context.loop} {}

  // Saves its work if that has changed. Gives a warning for its worker, if that cannot be done.
  // Fails as `uncertain` if it was lost first.
  void save(TicketId ticket, const std::weak_ptr<ActiveWorkspace>& active, Done<std::string> done);
  void forget(TicketId ticket) { saved_.erase(ticket); }

 private:
  os::KeyedQueue queue_;
  std::map<TicketId, std::string> saved_;  // The fingerprint at the last try.
  Lifetime lifetime_;
};

}  // namespace superagent::machine
