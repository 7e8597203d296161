#pragma once

#include <map>
#include <string>
#include <vector>

#include "fakes/tracker.hpp"
#include "world.hpp"

namespace superagent::testing {

bool is_member(const std::string& sender);
std::vector<std::string> tags_in(const std::string& text);
// A subagent's mandate has its job's id.
std::optional<TicketId> ticket_behind(Store& store, const std::string& mandate);

// The invariants. Who asked for what, and what was done, is taken from the world, not the store.
class Judge {
 public:
  // Watches each model request from now on.
  explicit Judge(World& world);

  // These hold at any moment.
  void check_nothing_twice();
  void check_standing();
  void check_order();
  void check_words();
  void check_acts();
  void check_rewrites();
  void check_plans();
  void check_lessons();
  void check_reminders();
  // These hold once faults have stopped and the daemon is idle.
  void check_drained();
  void check_answered();
  void check_accounts();
  void check_work_is_kept();
  void check_deeds_stand();

  void object(const std::string& violation);
  const std::vector<std::string>& violations() const { return violations_; }

 private:
  void watch_router(const Prompt& prompt);
  void watch_worker(const Prompt& prompt);
  void watch_spending();

  void check_post(const Posted& post, const FakeChannel& channel,
                  const std::vector<Ticket>& tickets);
  void check_forge();
  void check_claim(const Posted& post, const std::string& mandate);
  void check_consent(const FakePull& pull);
  void check_act(const Deed& deed);
  bool was_agreed(const Deed& deed) const;
  void check_answer(const Trigger& request);

  std::vector<Trigger> requests() const;
  bool is_request(const std::string& key) const;
  bool was_asked_for(const Ticket& ticket);
  bool may_speculate(const Ticket& ticket) const;
  bool may_show(const Ticket& ticket);

  World& world_;
  std::vector<std::string> violations_;
  std::map<std::string, Time> read_at_;  // When a worker last read each trigger for the first time.
  std::set<std::string> read_;           // "TICKET TRIGGER".
};

}  // namespace superagent::testing
