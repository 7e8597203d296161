#pragma once

#include "context.hpp"
#include "superagent/wire/messages.hpp"
#include "transport.hpp"

namespace superagent::machine {

// Where a workspace's folder lies and its sandboxes start. The defaults suit a folder that is not
// ours to build. A callback may come before its call has returned.
class WorkspaceBackend {
 public:
  explicit WorkspaceBackend(std::string name) : name_{std::move(name)} {}
  virtual ~WorkspaceBackend() = default;

  // The workspace's key in the storage's queue.
  const std::string& name() const { return name_; }

  virtual Transport transport() = 0;
  virtual Result<wire::Setup> setup(const Workspace& workspace) = 0;

  // It starts empty, keeps no snapshot, and is gone once nobody holds it.
  virtual bool is_ephemeral() const { return false; }
  // Of such a one's image.
  virtual void read_variables(Done<std::map<std::string, std::string>> done) { done({}); }

  virtual void is_built(Done<bool> done) { done(true); }
  // Whether a workspace that was built has been deleted, as far as can be told at once.
  virtual bool has_vanished() const { return false; }
  virtual void mark_built(Done<> done) { done({}); }
  // Brings what sandboxes see as the mirror up to date, `commits` included.
  virtual void update_mirror(const std::vector<std::string>& /*commits*/, Done<> done) { done({}); }

  // These run in the workspace's queue.
  // Empties it. Fails if the disk is low.
  virtual void clear(Done<> done) { done({}); }
  // Gives what the action prints.
  virtual void snapshot(SnapshotAction, const SnapshotKey&, Done<std::string> done) { done(""); }
  // Deletes a throwaway workspace, if that takes no new start of a hand.
  virtual void discard() {}

 private:
  std::string name_;
};

// On the daemon's own machine, in the folder `name`.
std::shared_ptr<WorkspaceBackend> local_backend(Context& context, std::string name,
                                                const Workspace& workspace);
// The folder that the owner of `machine` shares.
std::shared_ptr<WorkspaceBackend> shared_backend(Context& context, std::string name,
                                                 std::string machine);

}  // namespace superagent::machine
