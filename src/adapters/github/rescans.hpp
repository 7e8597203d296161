#pragma once

#include <map>
#include <optional>

#include "batch.hpp"

namespace superagent::github {

// The issues and pull requests of a repository whose scan has failed. They hold up no feed, and are
// scanned again, ever more seldom. A cursor lists them, so that a restart forgets none.
class Rescans {
 public:
  Rescans(Services& services, Intake& intake) : services_{services}, intake_{intake} {}

  void recall(const Batch& batch);
  // A callback for the scan of `number`, which sets that aside if it fails.
  Done<> catching(const BatchPtr& batch, std::int64_t number, const Done<>& done);
  // Whether `batch` must be committed for a number's sake, even if it has no trigger.
  bool any() const { return !failed_.empty(); }
  void scan_due(const RepoPtr& repo, Done<> done);
  // Of one that keeps failing.
  std::optional<Error> problem() const;

 private:
  struct Failed {
    int times = 0;
    Time due_at{};
    Error error;
  };

  void scan(const RepoPtr& repo, std::int64_t number, const Done<>& done);
  void note(std::int64_t number, const Error& error);
  void store(Batch& batch, std::int64_t without = 0) const;

  Services& services_;
  Intake& intake_;
  std::map<std::int64_t, Failed> failed_;
};

}  // namespace superagent::github
