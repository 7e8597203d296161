#pragma once

#include <memory>

#include "fakes/timeline.hpp"

namespace superagent::testing {

// SQLite's file system for as long as it exists: files in memory, which a dead daemon cannot write.
// The daemon may die at "write", "before sync" and "after sync".
class Disk {
 public:
  explicit Disk(Timeline& timeline);
  ~Disk();

  // Every write fails while it is.
  void set_full(bool full);
  // Undoes what was written and not synced. Only while no database is open.
  void lose_power();

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace superagent::testing
