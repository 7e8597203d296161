#pragma once

#include <string>

#include "check_watch.hpp"

namespace superagent::github {

// Polls one pull request that a ticket follows: its end, reviews, conflicts and checks.
class PullWatch {
 public:
  PullWatch(Services& services, Intake& intake, std::string repository, int number)
      : services_{services},
        intake_{intake},
        repository_{std::move(repository)},
        number_{number},
        checks_{services} {}

  // A `quiet` poll leaves reviews to the repository's, which sees them too.
  void poll(bool quiet, Done<> done);

  const std::string& head() const { return target_.head; }
  Time active_at() const { return std::max(active_at_, checks_.active_at()); }

 private:
  void on_pull(const BatchPtr& batch, const Reply& pull, bool quiet, const Done<>& done);
  void note(const Batch& batch, const Json& pull);
  void add_conflict(Batch& batch);
  std::string cursor_name() const;
  void recall(const Batch& batch);
  void store(Batch& batch, const Done<>& done) const;

  Services& services_;
  Intake& intake_;
  std::string repository_;
  int number_;
  CheckWatch checks_;
  CheckWatch::Target target_;
  std::string pull_etag_;
  std::string reviews_etag_;
  bool conflicts_ = false;
  bool is_behind_ = false;
  std::optional<Time> conflicts_since_;
  Time updated_at_{};  // By GitHub's clock.
  Time active_at_{};
};

}  // namespace superagent::github
