#pragma once

#include <memory>
#include <string>
#include <vector>

#include "prepare_log.hpp"

namespace superagent::machine {

// The making of snapshots for one repository and recipe on one machine. All who need a new one at
// the same time wait for the first.
struct Preparation {
  std::int64_t made = 0;  // How many so far.
  bool is_under_way = false;
  std::string commit;             // The one that it is under way for.
  std::weak_ptr<PrepareLog> log;  // While `prepare` runs.
  // Told of a failure only if `prepare` is at fault.
  std::vector<Done<>> waiters;
};

}  // namespace superagent::machine
