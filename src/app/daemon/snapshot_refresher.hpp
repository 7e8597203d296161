#pragma once

#include <map>
#include <set>

#include "superagent/app/wiring/adapters.hpp"
#include "superagent/base/async.hpp"
#include "superagent/engine/engine.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::app {

// Keeps snapshots up with the default branch, wherever a ticket worked in the last week. It asks
// with `git fetch`, which no forge counts against its API's limit, and less often the longer
// nothing has happened.
class SnapshotRefresher {
 public:
  SnapshotRefresher(os::Loop& loop, Adapters& adapters, Engine& engine)
      : adapters_{adapters}, engine_{engine}, timer_{loop} {}

  // Looks soon at what is due. Call it when there may be a new place to keep fresh.
  void wake();

 private:
  struct Place {
    std::string commit;  // The last that was tried.
    Time moved_at{};
    Time asked_at{};
  };

  void look_after(Duration delay);
  void look();
  void refresh(const RecentWorkspace& recent, Place& place);

  Adapters& adapters_;
  Engine& engine_;
  os::Timer timer_;
  Time due_ = Time::max();
  std::map<std::pair<std::string, std::string>, Place> places_;  // By repository and machine.
  std::set<std::string> busy_machines_;
  Lifetime lifetime_;
};

}  // namespace superagent::app
