#pragma once

#include "superagent/adapters/machine/machine.hpp"
#include "superagent/base/enum.hpp"
#include "superagent/os/keyed_queue.hpp"

namespace superagent::machine {

bool is_there(const std::filesystem::path& path);
// Empty if it cannot be read.
std::string content_of(const std::filesystem::path& file);
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// As in wire/snapshots.hpp.
BOOST_DEFINE_ENUM_CLASS(SnapshotAction, start, latest, seed, keep)
struct SnapshotKey {
  std::string repository;  // A digest.
  std::string recipe;      // A digest.
  std::string commit;      // The trusted one.
};

// The machine's folders. A workspace is known by its folder's name; what lies in its tree/, home/
// and tmp/ is touched only by child processes that follow no link, and only while no sandbox runs.
class Storage {
 public:
  // Deletes what the last run left unfinished.
  Storage(os::Loop& loop, const Options& options);
  ~Storage();

  static std::string throwaway_name();
  // Tells this daemon's folders on a pool machine from another's, whose tickets have the same
  // names.
  Result<std::string> identity() const;
  std::filesystem::path workspace(const std::string& name) const;
  std::filesystem::path output(JobId job) const;
  std::filesystem::path bundles(const std::string& name) const;

  // Fails with `needs_operator` if the disk is low.
  Result<> check_room() const;

  // A built workspace may hold work; any other was never given to a worker.
  bool is_built(const std::string& name, const std::string& owner) const;
  Result<> mark_built(const std::string& name, const std::string& owner) const;

  // Everything that starts, ends or touches a workspace goes through its queue, as the calls below
  // do.
  void enqueue(const std::string& name, os::KeyedQueue::Step step) {
    queue_.enqueue(name, std::move(step));
  }

  // For when `owner`'s work is saved or given up. The name is free before the deleting is done.
  void remove(const std::string& name, const std::string& owner, Done<> done);
  void start_empty(const std::string& name, Done<> done);
  // Gives what the action prints.
  void snapshot(SnapshotAction action, const std::string& name, const SnapshotKey& key,
                Done<std::string> done);

  const std::filesystem::path& root() const { return options_.directory; }
  // What is left there is deleted at the next start.
  std::filesystem::path new_trash() const;
  void discard_or_warn(const std::filesystem::path& path);
  // Moves what may be another ticket's work to unclaimed/, where nothing deletes it.
  Result<> set_aside(const std::filesystem::path& path) const;
  void run_script(const std::string& script, const std::vector<std::string>& arguments,
                  Done<> done);

 private:
  void sweep();
  void collect_snapshots();
  void run_for_output(const std::string& script, const std::vector<std::string>& arguments,
                      Done<std::string> done);
  bool may_hold_work(const std::string& name) const;
  Result<> take_away(const std::string& name, const std::optional<std::string>& released_by = {},
                     Done<> deleted = {});
  Result<> discard(const std::filesystem::path& path, Done<> deleted = {});
  void purge(const std::filesystem::path& trash, Done<> deleted);

  os::Loop& loop_;
  const Options& options_;
  int lock_ = -1;
  os::KeyedQueue queue_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
