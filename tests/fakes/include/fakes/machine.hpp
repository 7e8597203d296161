#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "fakes/forge.hpp"
#include "superagent/ports/machine.hpp"

namespace superagent::testing {

// Workspaces that outlive the daemon, and jobs that do not. A command's first words say what it
// does: "git commit", "git merge" and "git rebase" (the remote branch), "git squash", "sleep
// SECONDS", "print BYTES", "false".
class FakeMachine final : public Machine {
 public:
  FakeMachine(Timeline& timeline, FakeForge& forge) : timeline_{timeline}, forge_{forge} {}

  // The daemon has died, and its sandboxes with it.
  void drop_jobs() { running_.clear(); }
  std::size_t running_jobs() const { return running_.size(); }

  void open(const Workspace& workspace, Done<> done) override;
  void close(TicketId ticket, Done<> done) override;
  void archive(const Workspace& workspace, Done<KeptWork> done) override;
  OutputPage archived_diff(const Workspace& workspace, std::size_t max_bytes) override;
  void discard_archive(const Workspace& workspace) override;
  void discard(const Workspace& workspace, Done<> done) override;
  void probe(const std::string& machine, const std::string& image, Done<> done) override;
  void run(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) override;
  void stop(JobId job) override;
  void stop_after(JobId job, Duration delay) override;
  OutputPage output(JobId job, std::int64_t offset, std::size_t max_bytes) override;
  void discard_output(JobId job) override;
  void verify(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) override;
  void file(const Workspace& workspace, const FileRequest& request, Done<FileReply> done) override;
  void describe(const Workspace& workspace, Done<WorkspaceFacts> done) override;
  void fetch(const Workspace& workspace, Done<std::string> done) override;
  void inspect(const Workspace& workspace, Done<Unpublished> done) override;
  void bundle(const Workspace& workspace, Done<Bundle> done) override;
  void adopt(const Workspace& workspace, const std::string& from, const std::string& to,
             Done<> done) override;

  std::map<TicketId, std::string> workspaces;            // Their HEADs.
  std::map<TicketId, std::set<std::string>> dirty;       // Written or edited since the last commit.
  std::map<TicketId, std::vector<std::string>> commits;  // All that their workers ever made.
  struct Archive {
    std::string head;
    std::set<std::string> dirty;
    KeptWork kept;
  };
  std::map<TicketId, Archive> archives;
  bool archiving_fails = false;  // Workspaces are then kept whole.
  std::map<JobId, std::string> outputs;
  std::vector<std::string> commands;  // That began; test runs are not among them.
  std::vector<std::string> edits;     // The new texts.
  std::vector<std::string> tested;    // Commits.
  std::string scratch;                // The commit of the last scratch workspace.
  std::vector<std::string> changed;   // The files that every bundle changes.
  bool tests_pass = true;
  // How a test run ends, by its command, or by "proof" or "control" if it is on the base. One with
  // no exit code runs until it is stopped.
  std::map<std::string, JobOutcome> verdicts{{"proof", {.exit_code = 1}},
                                             {"control", {.exit_code = 0}}};
  std::vector<std::string> verified;  // Those names, of the runs that began.
  std::set<std::string> passed;       // Commits.
  std::set<std::string>
      overtaken;  // Commands that were still running when another began: "OLD, NEW".
  std::set<std::string> offline;          // Machines.
  std::map<TicketId, std::string> homes;  // The machines that hold the workspaces.
  std::vector<std::string> visits;        // "MACHINE: COMMAND", on people's own computers.

 private:
  struct Running {
    TicketId ticket;
    Done<JobOutcome> done;
    std::string command;
  };

  // Unlike a remote service, a machine acts at once and in the order of the calls.
  template <class T = void, class Act>
  void call(const std::string& name, const std::string& machine, Act act, Done<T> done);
  std::string& head_of(const Workspace& workspace);
  Unpublished unpublished(const Workspace& workspace);
  JobOutcome execute(const Workspace& workspace, const JobSpec& job);
  void end_job(JobId job, const Result<JobOutcome>& outcome);
  void end_jobs_of(TicketId ticket);

  Timeline& timeline_;
  FakeForge& forge_;
  std::map<JobId, Running> running_;
  std::map<TicketId, std::vector<std::string>> reflogs_;
  std::string shared_folder_;
};

}  // namespace superagent::testing
