#include "workspace_backend.hpp"

#include "plan.hpp"

namespace superagent::machine {
namespace {

class LocalBackend final : public WorkspaceBackend {
 public:
  LocalBackend(Context& context, std::string name, const Workspace& workspace)
      : WorkspaceBackend{std::move(name)},
        context_{context},
        storage_{context.storage},
        owner_{workspace.owner} {}

  Transport transport() override { return local_transport(context_.loop, context_.options); }

  Result<wire::Setup> setup(const Workspace& workspace) override {
    return local_setup_of(workspace, context_.options, storage_.workspace(name()));
  }

  void is_built(Done<bool> done) override { done(!has_vanished()); }
  bool has_vanished() const override { return !storage_.is_built(name(), owner_); }
  void mark_built(Done<> done) override { done(storage_.mark_built(name(), owner_)); }

  void clear(Done<> done) override {
    storage_.start_empty(name(),
                         then(done, [&storage = storage_, done] { done(storage.check_room()); }));
  }

  void snapshot(SnapshotAction action, const SnapshotKey& key, Done<std::string> done) override {
    storage_.snapshot(action, name(), key, std::move(done));
  }

  void discard() override {
    storage_.remove(name(), owner_, [](const Result<>&) {});
  }

 private:
  Context& context_;
  Storage& storage_;
  std::string owner_;
};

class SharedBackend final : public WorkspaceBackend {
 public:
  SharedBackend(Context& context, std::string name, std::string machine)
      : WorkspaceBackend{std::move(name)}, context_{context}, machine_{std::move(machine)} {}

  Transport transport() override {
    return remote_transport(context_.loop, context_.options, machine_);
  }
  Result<wire::Setup> setup(const Workspace&) override {
    return wire::Setup{.role = wire::shared_folder};
  }

 private:
  Context& context_;
  std::string machine_;
};

}  // namespace

std::shared_ptr<WorkspaceBackend> local_backend(Context& context, std::string name,
                                                const Workspace& workspace) {
  return std::make_shared<LocalBackend>(context, std::move(name), workspace);
}

std::shared_ptr<WorkspaceBackend> shared_backend(Context& context, std::string name,
                                                 std::string machine) {
  return std::make_shared<SharedBackend>(context, std::move(name), std::move(machine));
}

}  // namespace superagent::machine
