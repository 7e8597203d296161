#pragma once

#include <optional>
#include <span>
#include <vector>

#include "superagent/base/time.hpp"

namespace superagent::github {

// What the poll budget needs to know about a repository or a pull request.
struct PollState {
  bool is_repository = false;
  bool is_new = false;  // A repository before its first contact.
  Time active_at{};
  std::optional<Time> polled_at;
  std::optional<Time> added_at;  // It is due from then on, until its first poll.
  int failures = 0;              // In a row.
};

// How GitHub has taken our requests lately.
struct Load {
  Duration response_time{};  // A moving average.
  int refusals = 0;          // For a secondary limit.

  void note(Duration taken);
};

struct DuePoll {
  std::size_t index = 0;
  bool quiet = false;  // It has backed off.
};

// Those to poll in the round at `now`. Rounds are `poll_interval` apart.
std::vector<DuePoll> choose_due_polls(std::span<const PollState> poll_states, Time now,
                                      Duration poll_interval, Load load = {});

}  // namespace superagent::github
