#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "repositories.hpp"

namespace superagent::github {

// A check run, a commit status, or a run of a workflow.
struct Check {
  // One that is `held` waits for a person: a signature, a label, an approval.
  enum class State { pending, red, cancelled, held, skipped, passed };

  std::string name;
  State state = State::pending;
  std::string attempt;  // Differs each time that it is run.
  Time started_at{};
  Time ended_at{};
  std::string url;
  std::string summary;
  std::int64_t run_id = 0;  // Of a check run. A job of Actions has the same.
  bool of_actions = false;
  bool has_annotations = false;
  std::int64_t suite = 0;
  std::int64_t workflow_run = 0;
  // Of a workflow's run.
  std::int64_t workflow = 0;
  std::string event;
};

// What GitHub lists about one commit.
struct Checks {
  struct List {
    std::string etag;
    std::string digest;                         // Of the entries' states.
    std::optional<std::vector<Check>> entries;  // None if unread, or dropped to save memory.
    // Asking again would cost as much and give as little.
    bool forbidden = false;
    bool absent = false;
  };
  List workflows;
  List statuses;
  List runs;

  std::array<List*, 3> lists() { return {&workflows, &statuses, &runs}; }
  // Those that count now. Superseded runs are left out, and so is the success of what tests
  // nothing, such as a labeler. A workflow's run is there if its jobs do not show its state.
  std::vector<Check> current() const;
  std::vector<Check> in_state(Check::State state) const;
};

std::vector<Check> checks_of_workflow_runs(const Json& runs);
std::vector<Check> checks_of_statuses(const Json& statuses);
std::vector<Check> checks_of_check_runs(const Json& runs);

// Asks only for what differs from `known`, so a list whose entries were dropped may stay so.
void read_checks(Api& api, const RepoPtr& repo, const std::string& commit, Checks known,
                 Done<Checks> done, bool with_workflows = true);

// The commit that `branch` is at; empty if there is no such branch.
void read_tip(Api& api, const RepoPtr& repo, const std::string& branch, Done<std::string> done);

bool is_ignored(const Options& options, const std::string& repository, const Check& check);

}  // namespace superagent::github
