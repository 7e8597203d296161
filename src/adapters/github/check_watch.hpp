#pragma once

#include <string>

#include "batch.hpp"
#include "checks.hpp"

namespace superagent::github {

// Follows the checks of a pull request's head, and makes one trigger of each attempt.
class CheckWatch {
 public:
  struct Target {
    Thread thread;
    std::string head;
    std::string base;  // A commit, which lags behind `base_branch`.
    std::string base_branch;
    bool draft = false;
  };

  explicit CheckWatch(Services& services) : services_{services} {}

  // A `quiet` look at checks that have all ended leaves out the workflows: their jobs show too.
  void look(const BatchPtr& batch, const Target& target, bool quiet, Done<> done);
  // Says that what `look` added is durable.
  void delivered();
  // Once all checks have ended, their lists' ETags, in a form to store.
  Json seen() const;
  void recall(const std::string& head, const Json& seen);
  // When a check last started or ended.
  Time active_at() const { return active_at_; }

 private:
  struct Report;
  // The states, as digests, of which all has been told.
  struct Progress {
    std::string red;
    std::string all;
  };

  void read(const BatchPtr& batch, const Target& target, bool with_workflows, const Done<>& done);
  void judge(const BatchPtr& batch, const Target& target, const Done<>& done);
  void judge_the_rest(const Report& report);
  bool has_lasted(Duration time);
  void read_base(const std::shared_ptr<Report>& report, const Done<>& done);
  void tell_of_red(const std::shared_ptr<Report>& report, const Done<>& done);

  Services& services_;
  std::string head_;
  Checks checks_;
  std::string state_;  // A digest of the head, the draft switch and the checks, as last read.
  Progress judged_;
  Progress stored_;
  Time changed_at_{};
  Time active_at_{};
  int log_failures_ = 0;
};

}  // namespace superagent::github
