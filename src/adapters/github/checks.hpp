#pragma once

#include <string>
#include <vector>

#include "repositories.hpp"

namespace superagent::github {

// A check run or a commit status that is not green.
struct Check {
  // One that was cancelled, or waits for a person, is `halted`: nothing to fix, and no pass.
  enum class State { pending, red, halted };

  std::string name;
  State state = State::pending;
  std::string attempt;  // Differs each time that it is run.
  Time ended_at{};
  std::string url;
  std::string summary;
  std::int64_t run_id = 0;  // Zero for a status.
  bool of_actions = false;
};

// The checks of one commit. Green ones are only counted.
struct Checks {
  struct List {
    std::string etag;
    int green = 0;
    std::vector<Check> others;
  };
  List runs;
  List statuses;

  int green() const { return runs.green + statuses.green; }
  std::vector<Check> in_state(Check::State state) const;
};

Checks::List list_of_runs(const Json& runs);
Checks::List list_of_statuses(const Json& statuses);

// Asks only for what differs from `known`.
void read_checks(Api& api, const RepoPtr& repo, const std::string& commit, Checks known,
                 Done<Checks> done);

bool is_ignored(const Options& options, const std::string& repository, const Check& check);

}  // namespace superagent::github
