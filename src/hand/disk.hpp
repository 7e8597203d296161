#pragma once

#include "processes.hpp"

namespace superagent::hand {

// The size that a new job's files may have: the room above the reserve, or a little if there is
// none.
std::int64_t max_file_bytes(std::int64_t reserve_mb);

// Tells who is eating into the reserve of the disk, which all sandboxes share.
class DiskWatch {
 public:
  explicit DiskWatch(std::int64_t reserve_mb) : reserve_{reserve_mb << 20} {}

  // Forgets what happened while nothing ran here.
  void reset();
  void look();
  // As of the last look.
  bool blames(const Family& family);

 private:
  std::int64_t reserve_;
  std::int64_t free_ = 0;
  std::int64_t high_mark_ = 0;
  bool falling_ = false;
  bool nearly_full_ = false;
  std::map<pid_t, std::int64_t> written_before_;  // By family, when the space became short.
};

}  // namespace superagent::hand
