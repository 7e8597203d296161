#pragma once

#include <poll.h>

#include "keeper.hpp"
#include "lookout.hpp"
#include "processes.hpp"
#include "uplink.hpp"

namespace superagent::hand {

// A program and its descendants. The daemon hears of its end when the program's own process has
// ended; what that left in the background goes on, unheard but still watched.
class Job {
 public:
  Job(Keeper keeper, Outflow outflow) : keeper_{std::move(keeper)}, outflow_{outflow} {}

  void grant(std::size_t bytes) { outflow_.grant(bytes); }
  // Asks its processes to end, and dooms them a moment later.
  void stop();
  void doom(const std::string& reason);

  pollfd output_interest() const;
  pollfd report_interest() const { return {keeper_.reports.get(), POLLIN, 0}; }
  void on_output();
  void on_report();
  // Tells the daemon of the end, if it is time.
  void settle(Lookout& lookout);
  // Keeps background processes from blocking on a full pipe, at a pace that costs nothing.
  void discard_late_output();

  // 0 once the keeper is gone.
  pid_t keeper() const { return keeper_.reports ? keeper_.id : 0; }
  bool ending() const { return doomed_at_ && keeper() != 0; }
  bool doomed() const { return ending() && Clock::now() >= *doomed_at_; }
  bool announced() const { return announced_; }
  bool over() const { return announced_ && keeper() == 0; }
  // The keeper was killed, so its descendants may now be children of process 1.
  bool left_orphans() const { return keeper() == 0 && !all_ended_; }

 private:
  bool finished() const;
  wire::Ended outcome() const;

  Keeper keeper_;
  Outflow outflow_;
  Clock::time_point started_at_ = Clock::now();
  std::optional<int> status_;
  std::string reason_;
  std::optional<Clock::time_point> doomed_at_;
  std::optional<std::size_t> unsent_;  // What the pipe still holds of the finished job's output.
  bool all_ended_ = false;
  bool announced_ = false;
};

}  // namespace superagent::hand
