#pragma once

#include <string>

#include "core/targets.hpp"
#include "superagent/ports/tracker.hpp"

// What a worker may do to issues, by what allowed people themselves have written to it.
namespace superagent::engine {

class Authority {
 public:
  Authority(Context& context, Ticket ticket);

  // Whether they named the issue or wrote in it, or it is the ticket's own.
  bool covers(const Target& target) const;
  bool has_named(const std::string& label) const;
  // Those who have an account on the repository's forge.
  std::vector<std::string> logins_in(const std::string& repository) const;

  static void note_opened(Context& context, TicketId ticket, const Target& issue);

 private:
  Context& context_;
  Ticket ticket_;
  std::vector<TriggerRecord> words_;
};

}  // namespace superagent::engine
