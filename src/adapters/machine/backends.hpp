#pragma once

#include <list>

#include "remote_host.hpp"
#include "workspace_backend.hpp"

namespace superagent::machine {

// A ticket's workspace on one machine, or its visit there.
struct WorkspaceKey {
  TicketId ticket;
  std::string machine;

  // Its key in the storage's queue.
  std::string name() const { return machine.empty() ? ticket.str() : ticket.str() + "@" + machine; }
  auto operator<=>(const WorkspaceKey&) const = default;
};

// Chooses a workspace's backend by its machine: local, a shared folder, the pool or an instance.
class Backends {
 public:
  explicit Backends(Context& context) : context_{context} {}

  // Fails unless its machine is known and of the right kind. The next two need that.
  Result<> check(const Workspace& workspace) const;
  std::shared_ptr<WorkspaceBackend> of(const Workspace& workspace);
  std::shared_ptr<WorkspaceBackend> throwaway_for(const Workspace& workspace);

  // Null unless the machine keeps workspaces.
  std::shared_ptr<RemoteHost> remote_host_at(const WorkspaceKey& key);
  // In the workspace's queue, deletes all that the ticket has on its machine.
  void remove(const Workspace& workspace, const std::shared_ptr<RemoteHost>& remote_host,
              Done<> done);
  void probe(const std::string& machine, const std::string& image, Done<> done);

 private:
  void probe_instance(const std::string& machine, const std::string& image, Done<> done);

  Context& context_;
  std::map<WorkspaceKey, std::weak_ptr<RemoteHost>> remote_hosts_;
  std::list<std::shared_ptr<RemoteHost>> probes_;
};

}  // namespace superagent::machine
