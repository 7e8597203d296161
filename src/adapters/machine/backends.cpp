#include "backends.hpp"

#include <fmt/core.h>

#include "check.hpp"
#include "plan.hpp"
#include "superagent/base/encoding.hpp"

namespace superagent::machine {
namespace {

// A pool machine need not learn the repository's name. Workspaces of format 2 have no owner.
std::string owner_mark(const Workspace& workspace) {
  return workspace.owner.empty() ? "" : digest(workspace.owner);
}

class PoolBackend final : public WorkspaceBackend,
                          public std::enable_shared_from_this<PoolBackend> {
 public:
  PoolBackend(Context& context, std::string name, std::string folder, const Workspace& workspace,
              std::shared_ptr<RemoteHost> remote_host)
      : WorkspaceBackend{std::move(name)},
        context_{context},
        folder_{std::move(folder)},
        mirror_{workspace.mirror},
        owner_{owner_mark(workspace)},
        remote_host_{std::move(remote_host)} {}

  Transport transport() override { return remote_host_->sandbox_transport(folder_, mirror_); }

  Result<wire::Setup> setup(const Workspace& workspace) override {
    return setup_of(workspace.recipe, context_.options);
  }

  void is_built(Done<bool> done) override {
    remote_host_->chore("find the workspace", {"is-built", folder_, owner_},
                        then(done, [done](const std::string& answer) {
                          // Only a clear "no" counts as unbuilt, since that lets the files be
                          // deleted.
                          done(!answer.ends_with("no\n"));
                        }));
  }

  void mark_built(Done<> done) override {
    remote_host_->chore("finish the workspace", {"mark-built", folder_, owner_}, discarding(done));
  }

  void update_mirror(const std::vector<std::string>& commits, Done<> done) override {
    remote_host_->copy_mirror(mirror_, commits, std::move(done));
  }

  void clear(Done<> done) override { clear_down_to(context_.options.disk_reserve_mb, done); }

  void snapshot(SnapshotAction action, const SnapshotKey& key, Done<std::string> done) override {
    queue_chore("use a snapshot",
                {"snapshot", folder_, std::string{name_of(action)},
                 digest(remote_host_->identity() + key.repository), key.recipe, key.commit,
                 std::to_string(context_.options.cache_mb)},
                std::move(done));
  }

  void discard() override {
    if (remote_host_->is_up()) clear_down_to(0, [](const Result<>&) {});
  }

 private:
  void clear_down_to(std::int64_t reserve_mb, const Done<>& done) {
    queue_chore("make room for the workspace", {"clear", folder_, std::to_string(reserve_mb)},
                discarding(done));
  }

  void queue_chore(const char* purpose, RemoteHost::Words words, Done<std::string> done) {
    context_.storage.enqueue(name(), [self = shared_from_this(), purpose, words = std::move(words),
                                      done =
                                          std::move(done)](const os::KeyedQueue::Release& release) {
      self->remote_host_->chore(purpose, words, [release, done](const Result<std::string>& said) {
        release();
        done(said);
      });
    });
  }

  Context& context_;
  std::string folder_;
  std::string mirror_;
  std::string owner_;
  std::shared_ptr<RemoteHost> remote_host_;
};

class InstanceBackend final : public WorkspaceBackend {
 public:
  InstanceBackend(Context& context, std::string name, const Workspace& workspace,
                  const InstanceWish& wish)
      : WorkspaceBackend{std::move(name)},
        context_{context},
        mirror_{workspace.mirror},
        remote_host_{std::make_shared<RemoteHost>(context, workspace.machine, wish)} {}

  Transport transport() override { return remote_host_->sandbox_transport(); }

  Result<wire::Setup> setup(const Workspace& workspace) override {
    if (workspace.recipe.mounts.empty()) return setup_of(workspace.recipe, context_.options);
    return refuse(fmt::format("The machine `{}` cannot mount {}.", workspace.machine,
                              workspace.recipe.mounts.front()),
                  "Put it in the image, and take it out of `mounts`.");
  }

  bool is_ephemeral() const override { return true; }

  void read_variables(Done<std::map<std::string, std::string>> done) override {
    remote_host_->read_variables(std::move(done));
  }

  void is_built(Done<bool> done) override {
    remote_host_->when_up(then(done, [done] { done(false); }));
  }

  void update_mirror(const std::vector<std::string>& commits, Done<> done) override {
    remote_host_->copy_mirror(mirror_, commits, std::move(done));
  }

 private:
  Context& context_;
  std::string mirror_;
  std::shared_ptr<RemoteHost> remote_host_;
};

// Offline, so that its tickets wait for the restart or move on.
std::unexpected<Error> unknown(const std::string& machine) {
  return fail(ErrorKind::offline,
              fmt::format("The daemon was started without the machine `{}`.", machine),
              "If it is in the config, restart the daemon.");
}

}  // namespace

Result<> Backends::check(const Workspace& workspace) const {
  if (workspace.machine.empty()) return {};
  const auto found = context_.options.launchers.find(workspace.machine);
  if (found == context_.options.launchers.end()) return unknown(workspace.machine);
  if (found->second.in_pool != is_visit(workspace)) return {};
  return fail(ErrorKind::needs_operator,
              fmt::format("The machine `{}` was of another kind when the daemon started.",
                          workspace.machine),
              "Restart the daemon.");
}

std::shared_ptr<WorkspaceBackend> Backends::of(const Workspace& workspace) {
  const WorkspaceKey key{workspace.ticket, workspace.machine};
  if (key.machine.empty()) return local_backend(context_, key.name(), workspace);
  if (is_visit(workspace)) return shared_backend(context_, key.name(), key.machine);
  if (context_.is_on_demand(key.machine)) {
    return std::make_shared<InstanceBackend>(
        context_, key.name(), workspace, InstanceWish{key.ticket.str(), workspace.recipe.image});
  }
  return std::make_shared<PoolBackend>(context_, key.name(), "work", workspace,
                                       remote_host_at(key));
}

std::shared_ptr<WorkspaceBackend> Backends::throwaway_for(const Workspace& workspace) {
  if (is_visit(workspace)) return of(workspace);
  const auto name = Storage::throwaway_name();
  if (workspace.machine.empty()) return local_backend(context_, name, workspace);
  // A ticket's several tests take turns where there is room for few.
  if (context_.is_on_demand(workspace.machine)) {
    return std::make_shared<InstanceBackend>(
        context_, name, workspace,
        InstanceWish{workspace.ticket.str() + "-test", workspace.recipe.image,
                     InstanceWish::Patience::while_its_kind_runs});
  }
  return std::make_shared<PoolBackend>(context_, name, name, workspace,
                                       remote_host_at({workspace.ticket, workspace.machine}));
}

std::shared_ptr<RemoteHost> Backends::remote_host_at(const WorkspaceKey& key) {
  const auto found = context_.options.launchers.find(key.machine);
  if (found == context_.options.launchers.end() || !found->second.in_pool ||
      found->second.on_demand)
    return nullptr;
  std::erase_if(remote_hosts_, [](const auto& entry) { return entry.second.expired(); });
  auto remote_host = remote_hosts_[key].lock();
  if (remote_host && remote_host->is_usable()) return remote_host;
  remote_hosts_[key] = remote_host =
      std::make_shared<RemoteHost>(context_, key.machine, key.ticket);
  return remote_host;
}

void Backends::remove(const Workspace& workspace, const std::shared_ptr<RemoteHost>& remote_host,
                      Done<> done) {
  const WorkspaceKey key{workspace.ticket, workspace.machine};
  if (key.machine.empty()) {
    return context_.storage.remove(key.name(), workspace.owner, std::move(done));
  }
  if (!remote_host) return done({});
  // Deleting the folder deletes the hand's lock file, so later calls need a new hand.
  remote_hosts_.erase(key);
  context_.storage.enqueue(key.name(), [remote_host, done, owner = owner_mark(workspace)](
                                           const os::KeyedQueue::Release& release) {
    remote_host->chore("remove the workspace", {"remove", "work", owner},
                       [release, done](const Result<std::string>& removed) {
                         release();
                         discarding(done)(removed);
                       });
  });
}

// It answers once the instance is gone, so that its room is free and `doctor` leaves nothing.
void Backends::probe_instance(const std::string& machine, const std::string& image, Done<> done) {
  const auto entry = probes_.insert(
      probes_.end(),
      std::make_shared<RemoteHost>(context_, machine,
                                   InstanceWish{"probe", image, InstanceWish::Patience::full}));
  const Done<> end = [this, entry, machine, done](const Result<>& result) {
    context_.post<void>(
        [=, this](const Result<>&) {
          probes_.erase(entry);
          context_.provisioners.at(machine)->when_settled([=] { done(result); });
        },
        {});
  };
  (*entry)->when_up(then(end, [this, entry, end] {
    check_transport(context_.loop, (*entry)->sandbox_transport(), wire::one_sandbox,
                    context_.lifetime.guard(end));
  }));
}

void Backends::probe(const std::string& machine, const std::string& image, Done<> done) {
  if (machine.empty()) return check_sandbox(context_.loop, context_.options, std::move(done));
  if (!context_.options.launchers.contains(machine)) return done(unknown(machine));
  if (context_.is_on_demand(machine)) return probe_instance(machine, image, std::move(done));
  const auto remote_host = remote_host_at({.machine = machine});
  if (!remote_host) {
    return check_transport(context_.loop,
                           remote_transport(context_.loop, context_.options, machine),
                           wire::shared_folder, std::move(done));
  }
  // The queue's step owns the host while it starts, so it is freed if the daemon ends first.
  context_.storage.enqueue("probe " + machine, [&loop = context_.loop, remote_host,
                                                done](const os::KeyedQueue::Release& release) {
    remote_host->when_up([&loop, &remote_host, done, release](const Result<>& up) {
      release();
      up ? check_transport(loop, remote_host->sandbox_transport(), wire::one_sandbox, done)
         : done(up);
    });
  });
}

}  // namespace superagent::machine
