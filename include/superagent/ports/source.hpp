#pragma once

#include <functional>
#include <string>
#include <vector>

#include "superagent/ports/channel.hpp"
#include "superagent/ports/intake.hpp"

namespace superagent {

// Where triggers come from, other than a forge: a chat, a mailbox, a calendar. Making one contacts
// nothing.
class Source {
 public:
  // One line of `doctor`.
  struct Finding {
    std::string subject;
    Result<std::string> result;
  };

  virtual ~Source() = default;

  // Null if nothing can be said back.
  virtual Channel* channel() = 0;
  // A thread of `channel` that only `login` reads, in which to speak of `topic`, a thread of
  // another source. Nothing if this source cannot start a conversation.
  virtual std::optional<Thread> direct_thread(const std::string& /*login*/,
                                              const Thread& /*topic*/) const {
    return std::nullopt;
  }
  // Listens from now on, through any outage. Calls Intake::ready after the first contact, or once
  // it has reported why there is none.
  virtual void start(Intake& intake) = 0;
  // Tries the credentials and each configured place. Writes nothing, and needs no `start`.
  virtual void diagnose(std::function<void(std::vector<Finding>)> done) = 0;
};

}  // namespace superagent
