#pragma once

#include "ground.hpp"
#include "plan.hpp"
#include "sandbox.hpp"

namespace superagent::machine {

// A workspace's folder and the sandbox that stands around it at the moment, with its way out.
class Enclosure : public std::enable_shared_from_this<Enclosure> {
 public:
  // What a sandbox may reach, for as long as it stands.
  enum class Reach { listed_hosts, any_public_host };
  // Grows while it is held.
  using Refusals = std::shared_ptr<const std::vector<std::string>>;

  Enclosure(Site& site, Workspace workspace, std::shared_ptr<Ground> ground)
      : site_{site}, workspace_{std::move(workspace)}, ground_{std::move(ground)} {}

  // Both wait for the workspace's turn. Tasks that `shut` ends still get their callbacks.
  void boot(Reach reach, Done<> done);
  void shut();

  bool is_up() const { return sandbox_ && sandbox_->is_up(); }
  // Only after `boot`.
  Sandbox& sandbox() { return *sandbox_; }
  // Holds for new connections from now on.
  void set_network(const std::vector<std::string>& network);
  // Takes the connections to a port of the sandbox's 127.0.0.1 for as long as it is held.
  using Door = std::shared_ptr<const std::function<void(os::StreamPtr)>>;
  Result<> open_door(std::uint16_t port, const Door& door);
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

  Site& site() { return site_; }
  const Workspace& workspace() const { return workspace_; }
  Ground& ground() { return *ground_; }
  const std::string& name() const { return ground_->name(); }

 private:
  void start_sandbox(Reach reach, const Done<>& done);
  void serve(const Route& route, Reach reach, const std::shared_ptr<Connection>& client);
  void on_refusal(const std::string& host);

  Site& site_;
  Workspace workspace_;
  const std::shared_ptr<Ground> ground_;
  std::shared_ptr<Sandbox> sandbox_;
  std::vector<Route> routes_;  // By listener. Those no longer listed stay until the next start.
  std::vector<std::weak_ptr<std::vector<std::string>>> watchers_;
  std::map<std::int64_t, Door::weak_type> doors_;
  int generation_ = 0;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
