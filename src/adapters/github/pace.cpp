#include "pace.hpp"

#include <algorithm>

namespace superagent::github {
namespace {

// At the default interval, 720 requests a minute: GitHub's secondary limit is 900.
constexpr std::int64_t least_requests_per_round = 60;
constexpr std::int64_t requests_per_second = 12;
constexpr std::int64_t requests_per_poll = 4;
constexpr Duration lately = 10min;
// Leaves room to be a few rounds late and still within 15 minutes.
constexpr Duration longest_wait = 13min;
constexpr std::int64_t handful = 10;
constexpr int max_failure_rounds = 12;

// `peers` is how many of its kind share the budget. Up to a handful never back off.
Duration wait_of(const Pace& pace, std::int64_t peers, Time now, Duration poll_interval) {
  const Duration idle = now - pace.active_at;
  if (pace.is_new || idle < lately) return poll_interval;
  const Duration crowded = poll_interval * peers * peers / (handful * handful);
  return std::max(poll_interval, std::min({idle / 20, crowded, longest_wait}));
}

struct Due {
  Turn turn;
  double urgency = 0;
};

}  // namespace

std::vector<Turn> choose_turns(std::span<const Pace> paces, Time now, Duration poll_interval) {
  const auto repositories = std::ranges::count_if(paces, &Pace::is_repository);
  const auto pulls = std::ssize(paces) - repositories;
  std::vector<Due> due;
  for (std::size_t i = 0; i < paces.size(); ++i) {
    const Pace& pace = paces[i];
    const Duration usual =
        wait_of(pace, pace.is_repository ? repositories : pulls, now, poll_interval);
    const Duration retry = poll_interval * std::min(pace.failures, max_failure_rounds);
    // A failed poll is made up for soon, unless the failure lasts.
    const Duration wait = pace.failures == 0                   ? usual
                          : pace.failures < max_failure_rounds ? retry
                                                               : std::max(usual, retry);
    const Duration waited = now - pace.polled_at.value_or(pace.added_at.value_or(now) - wait);
    if (waited + poll_interval / 2 < wait) continue;
    // Requests come through repositories, so those go ahead of pull requests.
    const double weight = pace.is_repository ? 4 : 1;
    due.push_back({{i, usual > poll_interval},
                   weight * static_cast<double>(waited.count()) /
                       static_cast<double>(std::max(wait, 1ms).count())});
  }
  std::ranges::stable_sort(due, std::greater{}, &Due::urgency);

  // Each side may use what the other leaves, so neither can starve the other.
  const auto room = std::max(least_requests_per_round, poll_interval * requests_per_second / 1s) /
                    requests_per_poll;
  const auto quiet = std::ranges::count_if(due, [](const Due& one) { return one.turn.quiet; });
  auto active_room = std::min(std::ssize(due) - quiet, room - std::min(quiet, room / 2));
  auto quiet_room = room - active_room;
  std::vector<Turn> turns;
  for (const Due& one : due) {
    if ((one.turn.quiet ? quiet_room : active_room)-- > 0) turns.push_back(one.turn);
  }
  return turns;
}

}  // namespace superagent::github
