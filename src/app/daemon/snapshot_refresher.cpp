#include "snapshot_refresher.hpp"

#include <algorithm>

#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

constexpr Duration shortest_gap = 5s;
constexpr Duration longest_gap = 10min;
constexpr Duration longest_rest = 7 * 24h;

}  // namespace

void SnapshotRefresher::wake() { look_after(shortest_gap); }

void SnapshotRefresher::look_after(Duration delay) {
  if (steady_now() + delay >= due_) return;
  due_ = steady_now() + delay;
  timer_.start(delay, [this] {
    due_ = Time::max();
    look();
  });
}

void SnapshotRefresher::look() {
  look_after(longest_gap);
  const Time now = system_now();
  auto recents = engine_.recent_workspaces();
  const auto place_of = [this](const RecentWorkspace& recent) -> Place& {
    return places_[{recent.workspace.repository, recent.workspace.machine}];
  };
  // So that a busy repository does not keep the others waiting.
  std::ranges::sort(recents, {}, [&](const auto& recent) { return place_of(recent).asked_at; });
  for (const RecentWorkspace& recent : recents) {
    const Recipe& recipe = recent.workspace.recipe;
    const bool prepares = !recipe.prepare.empty() || !recipe.devcontainer.empty();
    if (!prepares || now - recent.active_at > longest_rest) continue;
    if (busy_machines_.contains(recent.workspace.machine)) continue;
    Place& place = place_of(recent);
    const Duration quiet = now - std::max(recent.active_at, place.moved_at);
    const Time due = place.asked_at + std::clamp(quiet / 4, shortest_gap, longest_gap);
    due <= now ? refresh(recent, place) : look_after(std::max(due - now, shortest_gap));
  }
}

void SnapshotRefresher::refresh(const RecentWorkspace& recent, Place& place) {
  const auto& repository = recent.workspace.repository;
  Forge& forge = adapters_.forge_of(repository);
  busy_machines_.insert(recent.workspace.machine);
  place.asked_at = system_now();
  // The next ticket tries for itself, and tells its requester.
  const Done<> end = lifetime_.guard(
      [this, repository, machine = recent.workspace.machine](const Result<>& result) {
        busy_machines_.erase(machine);
        look_after(0ms);
        if (result) return;
        log::warning("The snapshot of {} was not refreshed. {}", repository,
                     first_words(result.error().cause, 500));
      });
  const auto fetched = [this, recent, &place, end](const Checkout& checkout) {
    const auto commit = checkout.trusted_commit(recent.base_branch);
    const bool is_new = std::exchange(place.commit, commit) != commit;
    if (!is_new || commit == recent.workspace.trusted_commit) return end({});
    place.moved_at = system_now();
    Workspace workspace = recent.workspace;
    workspace.mirror = checkout.mirror;
    workspace.commit = workspace.trusted_commit = commit;
    adapters_.machine().refresh(workspace, end);
  };
  forge.checkout(recent.request, lifetime_.guard(then(end, fetched)));
}

}  // namespace superagent::app
