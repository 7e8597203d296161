#pragma once

#include "active_workspace.hpp"
#include "job_log.hpp"

namespace superagent::machine {

// The jobs that have been asked for and have not ended.
class Jobs {
 public:
  explicit Jobs(Context& context) : context_{context} {}

  // Fails if `job` cannot be run whatever the workspace.
  Result<> check(const JobSpec& job) const;
  void run(TicketId ticket, const std::shared_ptr<ActiveWorkspace>& active, const JobSpec& job,
           Done<JobOutcome> done);
  void stop(JobId job);
  void stop_after(JobId job, Duration delay);
  // Before a ticket's sandboxes are closed, which ends the rest.
  void stop_waiting(TicketId ticket);

  OutputPage output(JobId job, std::int64_t offset, std::size_t max_bytes) const;
  void discard_output(JobId job);

 private:
  struct Job {
    TicketId ticket;
    std::weak_ptr<ActiveWorkspace> active;
    JobSpec spec;
    Done<JobOutcome> done;
    JobLog log;
    std::weak_ptr<WorkspaceRuntime> runtime;
    Sandbox::TaskId task = 0;  // 0 until it has begun.
    WorkspaceRuntime::Refusals refusals;
    std::string exit_note;  // What its exit code does not show.
    bool discarded = false;
    std::unique_ptr<os::Timer> deadline;
  };

  void begin(const std::shared_ptr<Job>& job, const Result<WorkspaceRuntime*>& opened);
  void end(const std::shared_ptr<Job>& job, const Result<Ending>& ending);

  Context& context_;
  std::map<JobId, std::shared_ptr<Job>> jobs_;
};

}  // namespace superagent::machine
