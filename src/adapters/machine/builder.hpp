#pragma once

#include <deque>

#include "linked.hpp"
#include "workspace_runtime.hpp"

namespace superagent::machine {

// Makes a workspace from a snapshot, and first that snapshot if there is no good one, as
// docs/sandbox.md describes. It leaves a sandbox running that reaches only the listed hosts.
class Builder {
 public:
  // What it means if `prepare` works on the trusted commit but not on the workspace's own.
  enum class Strictness { tolerate, fail_if_the_commit_is_at_fault };

  // `done` gets nothing, or why the workspace has only what `prepare` made of the trusted commit.
  // It may destroy this.
  Builder(WorkspaceRuntime& runtime, Strictness strictness, Done<std::string> done);
  ~Builder();

  // The submodules and LFS files that could not be had, in words.
  const std::string& missing() const { return missing_; }

 private:
  using Step = void (Builder::*)();
  // Why `prepare` failed, with the failing part of its output.
  using Failure = std::optional<std::string>;
  enum class Run { for_snapshot, again };

  void plan(std::initializer_list<Step> steps);
  void next();
  Done<> then_next();
  Done<> then_next_or_renew();
  Done<> then_fill_in(git::Filling filling, const Done<>& done);
  Done<> then_fill_in();
  void on_snapshot(SnapshotAction action, std::function<void(const std::string&)> then);
  void prepare(Run run, std::function<void(const Failure&, const Ending&)> then);
  void end_preparation(const Result<>& outcome);
  void report_progress();
  std::string fingerprint() const;
  void start_over(Step with_snapshot);

  void clear();
  void boot_with_any_host();
  void boot_with_listed_hosts();
  void clone_own();

  void find_snapshot();
  void enter_snapshot();
  void check_snapshot();
  void renew_snapshot();
  void make_snapshot();
  void seed_caches();
  void clone_trusted();
  void leave_branch();
  void prepare_trusted();
  void keep_snapshot();

  void go_to_own();
  void move_to_own();
  void prepare_if_needed();
  void prepare_own();
  void prepare_as_control();
  void settle_for_trusted();

  WorkspaceRuntime& runtime_;
  Context& context_;
  const Workspace& workspace_;
  WorkspaceBackend& backend_;
  Strictness strictness_;
  Done<std::string> done_;
  const SnapshotKey key_;
  Preparation own_preparation_;  // Where no snapshot is shared.
  Preparation& preparation_;
  std::deque<Step> steps_;
  Step with_snapshot_ = &Builder::go_to_own;  // Follows once the workspace is on a good one.
  std::string snapshot_commit_;
  std::int64_t snapshots_seen_ = 0;
  SnapshotAction choice_ = SnapshotAction::start;
  bool is_making_snapshot_ = false;
  bool use_caches_ = true;
  bool warm_ = false;
  std::shared_ptr<PrepareLog> log_;
  os::Timer progress_timer_;
  bool has_shown_progress_ = false;
  std::string own_failure_;
  std::string caveat_;
  std::string missing_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
