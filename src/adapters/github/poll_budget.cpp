#include "poll_budget.hpp"

#include <algorithm>
#include <utility>

namespace superagent::github {
namespace {

// At the default interval, 720 requests a minute: GitHub's secondary limit is 900.
constexpr std::int64_t least_requests_per_round = 60;
constexpr std::int64_t requests_per_second = 12;
// GitHub allows 90 seconds of its processors a minute, and says to count response times as that.
constexpr Duration time_per_request = 100ms;
constexpr int max_halvings = 3;
constexpr Duration lately = 10min;
// Leaves room to be a few rounds late and still within 15 minutes.
constexpr Duration longest_wait = 13min;
constexpr std::int64_t handful = 10;
constexpr int max_failure_rounds = 12;

// `peers` is how many of its kind share the budget. Up to a handful never back off.
Duration wait_of(const PollState& poll_state, std::int64_t peers, Time now,
                 Duration poll_interval) {
  const Duration idle = now - poll_state.active_at;
  if (poll_state.is_new || idle < lately) return poll_interval;
  const Duration crowded = poll_interval * peers * peers / (handful * handful);
  return std::max(poll_interval, std::min({idle / 20, crowded, longest_wait}));
}

struct Due {
  DuePoll turn;
  double urgency = 0;
  std::int64_t requests = 0;
};

std::int64_t requests_per_round(Duration poll_interval, Load load) {
  const auto most = std::max(least_requests_per_round, poll_interval * requests_per_second / 1s);
  const auto in_time = most * time_per_request / std::max(load.response_time, time_per_request);
  return in_time >> std::min(load.refusals, max_halvings);
}

}  // namespace

void Load::note(Duration taken) {
  // GitHub gives up on a request after ten seconds.
  response_time = (response_time * 15 + std::min<Duration>(taken, 10s)) / 16;
}

std::vector<DuePoll> choose_due_polls(std::span<const PollState> poll_states, Time now,
                                      Duration poll_interval, Load load) {
  const auto repositories = std::ranges::count_if(poll_states, &PollState::is_repository);
  const auto pulls = std::ssize(poll_states) - repositories;
  std::vector<Due> due;
  for (std::size_t i = 0; i < poll_states.size(); ++i) {
    const PollState& poll_state = poll_states[i];
    const Duration usual =
        wait_of(poll_state, poll_state.is_repository ? repositories : pulls, now, poll_interval);
    const Duration retry = poll_interval * std::min(poll_state.failures, max_failure_rounds);
    // A failed poll is made up for soon, unless the failure lasts.
    const Duration wait = poll_state.failures == 0                   ? usual
                          : poll_state.failures < max_failure_rounds ? retry
                                                                     : std::max(usual, retry);
    const Duration waited =
        now - poll_state.polled_at.value_or(poll_state.added_at.value_or(now) - wait);
    if (waited + poll_interval / 2 < wait) continue;
    // Requests come through repositories, so those go ahead of pull requests.
    const double weight = poll_state.is_repository ? 4 : 1;
    const bool quiet = usual > poll_interval;
    due.push_back({{i, quiet},
                   weight * static_cast<double>(waited.count()) /
                       static_cast<double>(std::max(wait, 1ms).count()),
                   poll_state.is_repository || quiet ? 4 : 5});
  }
  std::ranges::stable_sort(due, std::greater{}, &Due::urgency);

  // Each side may use what the other leaves, so neither can starve the other.
  const auto room = requests_per_round(poll_interval, load);
  std::int64_t of_quiet = 0;
  for (const Due& one : due) of_quiet += one.turn.quiet ? one.requests : 0;
  std::vector<DuePoll> turns;
  std::int64_t spent = 0;
  const auto choose = [&](bool quiet, std::int64_t limit) {
    bool is_first = true;  // However little room there is, each side moves on.
    for (const Due& one : due) {
      if (one.turn.quiet != quiet) continue;
      if (!std::exchange(is_first, false) && spent + one.requests > limit) return;
      spent += one.requests;
      turns.push_back(one.turn);
    }
  };
  choose(false, room - std::min(of_quiet, room / 2));
  choose(true, room);
  return turns;
}

}  // namespace superagent::github
