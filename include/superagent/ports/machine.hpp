#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/message.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent {

struct JobSpec {
  JobId id;
  std::string command;
  Duration timeout{};
  std::size_t inline_bytes = 0;  // The most that JobOutcome::output may hold.
};

struct ReadFile {
  std::string path;
  std::int64_t first_line = 1;
  std::int64_t max_lines = 0;
  std::size_t max_bytes = 0;
};

// Makes missing folders.
struct WriteFile {
  std::string path;
  std::string content;
};

struct Replacement {
  std::string old_text;
  std::string new_text;
  bool all = false;  // If not, `old_text` must match once.
};

// Each works on the result of the one before, and all are made or none. Line ends and mode are
// kept.
struct EditFile {
  std::string path;
  std::vector<Replacement> replacements;
};

// From "*** Begin Patch" to "*** End Patch". All of it is applied or none.
struct ApplyPatch {
  std::string patch;
};

using FileRequest = std::variant<ReadFile, WriteFile, EditFile, ApplyPatch>;

struct FileReply {
  std::string text;  // For the model: the content and how to read on, or what was done.
  std::optional<Image> image;
};

struct Bundle {
  std::string path;         // On the daemon's disk. Empty if the mirror already has `commit`.
  std::string commit;       // The workspace's HEAD.
  std::string uncommitted;  // The start of `git status --short`; empty for a clean tree.
  std::string included;     // The newest commit of the remote's branch that HEAD has ever had.
  std::string lfs_objects;  // Path of a tar file with the new commits' LFS files, if any.
  std::vector<std::string> changed;  // The files that the commits outside origin/* change.
};

// What a worker would else spend its first steps on. What could not be learnt is empty.
struct WorkspaceFacts {
  std::string path;
  std::string system;
  std::vector<std::string> tools;    // Those that bear on the repository: "python3 3.11.2".
  std::string tree;                  // The top of it.
  std::vector<std::string> commits;  // The latest, newest first.
};

struct Unpublished {
  int commits = 0;  // Of HEAD: neither in origin/* nor ancestors of `workspace.commit`.
  int files = 0;    // Changed or untracked, and not ignored.
};

struct OutputPage {
  std::string text;
  std::int64_t next_offset = 0;
  std::int64_t total_bytes = 0;
};

// Where workspaces live and commands run. A call that takes a Workspace first does what `open`
// does, if that is needed. Errors:
//   permanent       this call was refused, or `prepare` or a service failed; the text says which
//   needs_operator  the sandbox cannot start or the disk is low, so nothing ran
//   offline         `workspace.machine` cannot be reached, so nothing ran
//   uncertain       the hand was lost during the call
class Machine {
 public:
  virtual ~Machine() = default;

  // Starts the sandbox and its services. A missing or half-made workspace is built and prepared.
  // If something else had deleted it, the next `run`, `file`, `fetch`, `inspect` or `bundle` is
  // refused, and says so.
  virtual void open(const Workspace& workspace, Done<> done) = 0;
  // Ends the ticket's sandboxes on every machine and all in them, and keeps the files. Running jobs
  // end as "stopped"; other calls in flight fail as `uncertain`. Never fails as `offline`.
  virtual void close(TicketId ticket, Done<> done) = 0;
  // Closes, saves what exists nowhere else, and only then deletes the workspace. The next `open`
  // puts it back. A workspace that cannot be saved, or that another call wants meanwhile, stays.
  // Safe to repeat, and fails only as `offline`.
  virtual void archive(const Workspace& workspace, Done<KeptWork> done) = 0;
  // The start of a patch from `workspace.commit` to the archived files.
  virtual OutputPage archived_diff(const Workspace& workspace, std::size_t max_bytes) = 0;
  virtual void discard_archive(const Workspace& workspace) = 0;
  // Deletes the workspace from `workspace.machine`, whatever it holds. Safe to repeat.
  virtual void discard(const Workspace& workspace, Done<> done) = 0;
  // Succeeds if a hand on `machine` answers; where machines are made on demand, one in `image`.
  virtual void probe(const std::string& machine, const std::string& image, Done<> done) = 0;

  // Runs a shell command in the workspace root. `done` comes when its shell has ended.
  virtual void run(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) = 0;
  // Makes the job end as "stopped", also if it has not begun. An unknown job is ignored.
  virtual void stop(JobId job) = 0;
  virtual void stop_after(JobId job, Duration delay) = 0;
  // Part of a running or ended job's output, as readable text. Empty for an unknown job.
  virtual OutputPage output(JobId job, std::int64_t offset, std::size_t max_bytes) = 0;
  virtual void discard_output(JobId job) = 0;

  // Runs `job` on `workspace.commit` in a new, throwaway workspace that no model has touched. There
  // a failed `prepare` or service is an outcome with no exit code.
  virtual void verify(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) = 0;

  virtual void file(const Workspace& workspace, const FileRequest& request,
                    Done<FileReply> done) = 0;
  // Asks the sandbox about itself and about `workspace.commit`.
  virtual void describe(const Workspace& workspace, Done<WorkspaceFacts> done) = 0;

  // Copies the mirror's branches to origin/*, and gives what changed, for the model.
  virtual void fetch(const Workspace& workspace, Done<std::string> done) = 0;
  virtual void inspect(const Workspace& workspace, Done<Unpublished> done) = 0;
  // Packs the commits of HEAD that are not in origin/*.
  virtual void bundle(const Workspace& workspace, Done<Bundle> done) = 0;
  // If HEAD is `from`, moves it to `to`: the mirror's signed copy, with the same tree.
  virtual void adopt(const Workspace& workspace, const std::string& from, const std::string& to,
                     Done<> done) = 0;
};

}  // namespace superagent
