#pragma once

#include "plan.hpp"
#include "sandbox.hpp"
#include "workspace_backend.hpp"

namespace superagent::machine {

// A workspace's current sandbox and its network: starts and stops it, and routes its connections.
class WorkspaceRuntime : public std::enable_shared_from_this<WorkspaceRuntime> {
 public:
  // What a sandbox may reach, for as long as it runs.
  enum class Reach { listed_hosts, any_public_host };
  // Grows while it is held.
  using Refusals = std::shared_ptr<const std::vector<std::string>>;

  WorkspaceRuntime(Context& context, Workspace workspace, std::shared_ptr<WorkspaceBackend> backend)
      : context_{context}, workspace_{std::move(workspace)}, backend_{std::move(backend)} {}

  // What its sandboxes get besides the recipe. Each may be empty.
  struct Additions {
    std::function<void(wire::Setup&)> to_setup;
    // Takes the connections to the listeners that `to_setup` adds.
    std::function<void(const wire::Listener&, const os::StreamPtr&)> serve;
    std::function<void()> on_shut_down;
  };
  // These two come before `boot`.
  void set_additions(Additions additions) { additions_ = std::move(additions); }
  void set_recipe(Recipe recipe) { workspace_.recipe = std::move(recipe); }

  // Once that has been published.
  void set_commit(std::string commit) { workspace_.commit = std::move(commit); }

  // Both run in the workspace's queue. Tasks that `shut_down` ends still get their callbacks.
  void boot(Reach reach, Done<> done);
  void shut_down();

  bool is_up() const { return sandbox_ && sandbox_->is_up(); }
  // Only after `boot`.
  Sandbox& sandbox() { return *sandbox_; }
  // Holds for new connections from now on.
  void set_network(const std::vector<std::string>& network);
  // Takes the connections to a port of the sandbox's 127.0.0.1 for as long as it is held.
  using PortHandler = std::shared_ptr<const std::function<void(os::StreamPtr)>>;
  Result<> listen_on_port(std::uint16_t port, const PortHandler& handler);
  // Counts as refused what a task missed for want of an entry in `network`.
  void refuse_missed(const Ending& ending, ProxyUse proxy);
  // The hosts that the proxy refuses from now on.
  Refusals watch_refusals();

  struct Answer {
    Ending ending;
    std::string output;
  };
  // Runs one of the daemon's own programs, whose output is short.
  void ask(wire::Run run, Duration timeout, Done<Answer> done);

  Context& context() { return context_; }
  const Workspace& workspace() const { return workspace_; }
  WorkspaceBackend& backend() { return *backend_; }
  const std::string& name() const { return backend_->name(); }

 private:
  Recipe recipe_for(Reach reach) const;
  void start_sandbox(Reach reach, const Done<>& done);
  void serve(const Route& route, Reach reach, const std::shared_ptr<Connection>& client);
  void on_refusal(const std::string& host);

  Context& context_;
  Workspace workspace_;
  const std::shared_ptr<WorkspaceBackend> backend_;
  std::shared_ptr<Sandbox> sandbox_;
  std::vector<Route> routes_;  // By listener. Those no longer listed stay until the next start.
  std::vector<std::weak_ptr<std::vector<std::string>>> watchers_;
  std::map<std::int64_t, PortHandler::weak_type> port_handlers_;
  Additions additions_;
  int generation_ = 0;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
