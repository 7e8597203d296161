#include "active_workspace.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "archiving.hpp"
#include "git.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

constexpr int max_losses = 3;

// 0 if there is none.
ino_t inode_of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

ActiveWorkspace::ActiveWorkspace(Context& context, const Workspace& workspace,
                                 std::shared_ptr<WorkspaceBackend> backend, Purpose purpose)
    : context_{context},
      purpose_{purpose},
      runtime_{std::make_shared<WorkspaceRuntime>(context, workspace, std::move(backend))} {}

void ActiveWorkspace::when_open(Done<WorkspaceRuntime*> done) {
  if (state_ == State::closed) return context_.post(std::move(done), closed_meanwhile());
  waiters_.push_back(std::move(done));
  if (state_ == State::opening) return;
  if (std::exchange(state_, State::opening) == State::open) {
    const bool any_died =
        services_ && (services_->any_died() || environment_.containers().any_died());
    return any_died ? revive_services() : on_open();
  }
  // Wait until any earlier sandbox or deletion has finished before asking if it is built.
  context_.storage.enqueue(
      runtime_->name(), [open = then([this] { open(); })](const os::KeyedQueue::Release& release) {
        open({});
        release();
      });
}

void ActiveWorkspace::close() {
  state_ = State::closed;
  give_up(closed_meanwhile().error());
}

void ActiveWorkspace::discard() {
  close();
  runtime_->backend().discard();
}

WorkspaceRuntime* ActiveWorkspace::runtime_if_open() const {
  return state_ == State::open ? runtime_.get() : nullptr;
}

bool ActiveWorkspace::is_usable() const {
  if (state_ != State::open) return state_ != State::closed;
  return runtime_->is_up() && !runtime_->backend().has_vanished() &&
         inode_of(runtime_->workspace().mirror) == mirror_inode_;
}

std::optional<Error> ActiveWorkspace::take_loss() {
  const Workspace& workspace = runtime_->workspace();
  if (purpose_ != Purpose::work || !context_.archives.take_loss(workspace)) return {};
  return refuse(
             fmt::format("This call was not run. The workspace had been deleted from outside, "
                         "with all that was not published. It has been built again at commit {}.",
                         head(workspace.commit, 12)),
             "See what is there, and redo what is missing.")
      .error();
}

Done<> ActiveWorkspace::then(std::function<void()> step) {
  return lifetime_.guard([this, step = std::move(step)](const Result<>& result) {
    if (state_ != State::opening) return;
    if (!result) return give_up(result.error());
    step();
  });
}

void ActiveWorkspace::open() {
  if (is_visit(runtime_->workspace())) {
    return runtime_->boot(WorkspaceRuntime::Reach::listed_hosts, then([this] { on_open(); }));
  }
  runtime_->backend().is_built(lifetime_.guard([this](const Result<bool>& built) {
    then([&] { open_or_build(*built); })(built ? Result<>{} : std::unexpected{built.error()});
  }));
}

void ActiveWorkspace::open_or_build(bool built) {
  reached_ = true;
  missing_ = !built && purpose_ == Purpose::inspect;
  if (missing_) return give_up(refuse("There is no such workspace.").error());
  const auto& workspace = runtime_->workspace();
  const bool is_gone =
      !built && purpose_ == Purpose::work && context_.archives.is_in_use(workspace);
  if (is_gone && runtime_->backend().is_ephemeral()) {
    add_caveat(
        "This is a new sandbox. Commits and files are as your last finished command left them, "
        "unless you were told that they could not be saved. "
        "Processes, files that git ignores, and anything outside the tree are as after a fresh "
        "setup.");
  } else if (is_gone && !context_.archives.find(workspace)) {
    context_.archives.record_loss(workspace);
  }
  // A built workspace has its commits, even if the daemon's mirror has lost them.
  auto commits =
      built ? std::vector<std::string>{} : std::vector{workspace.commit, workspace.trusted_commit};
  std::erase_if(commits, [&](const auto& commit) { return git::is_held(workspace, commit); });
  ensure_mirror(built, [this, built, commits] {
    mirror_inode_ = inode_of(runtime_->workspace().mirror);
    const auto resolved = then([this, built] { built ? reopen() : build(); });
    const auto updated = then([this, resolved] { environment_.resolve(resolved); });
    if (built || purpose_ != Purpose::work)
      return runtime_->backend().update_mirror(commits, updated);
    find_borrowed(context_, runtime_->workspace(),
                  lifetime_.guard([=, this](const Result<std::vector<std::string>>& borrowed) {
                    auto all = borrowed.value_or(std::vector<std::string>{});
                    all.insert(all.end(), commits.begin(), commits.end());
                    then([&] { runtime_->backend().update_mirror(all, updated); })({});
                  }));
  });
}

// A workspace borrows the mirror's objects, and has them again once they are fetched again.
void ActiveWorkspace::ensure_mirror(bool built, std::function<void()> next) {
  const Workspace& workspace = runtime_->workspace();
  if (!context_.options.fetch_mirror || purpose_ == Purpose::verify ||
      purpose_ == Purpose::refresh || git::is_held(workspace, workspace.commit))
    return next();
  const auto fetched = [this, built, go_on = then(next)](const Result<>& result) {
    // A forge may refuse a pull request's old head after it has given all else.
    const bool is_usable = result || (result.error().kind == ErrorKind::permanent &&
                                      is_there(runtime_->workspace().mirror));
    if (built) {
      add_caveat(
          "The daemon's copy of the repository lacked commits and was fetched again. The "
          "sandbox was restarted, with its files kept.");
    }
    go_on(is_usable ? Result<>{} : result);
  };
  const auto looked = [this, fetched, go_on = then(next)](const Result<os::Exit>& exit) {
    if (exit && exit->ok()) return go_on({});
    context_.options.fetch_mirror(runtime_->workspace(), lifetime_.guard(fetched));
  };
  os::run(context_.loop,
          bare_command({"git", "--git-dir", workspace.mirror, "cat-file", "-e", workspace.commit}),
          {}, lifetime_.guard(looked));
}

void ActiveWorkspace::build() {
  const auto on_built = [this](const Result<std::string>& caveat) {
    if (builder_) add_caveat(builder_->missing());
    builder_.reset();
    if (state_ != State::opening) return;
    if (!caveat) return give_up(environment_.explain(caveat.error()));
    add_caveat(environment_.unsupported());
    if (purpose_ == Purpose::refresh) return on_open();
    if (context_.options.on_built) context_.options.on_built();
    add_caveat(*caveat);
    if (!caveat->empty()) prepared_on_ = runtime_->workspace().trusted_commit;
    finish_building();
  };
  builder_ = std::make_unique<Builder>(*runtime_,
                                       purpose_ == Purpose::verify
                                           ? Builder::Strictness::fail_if_the_commit_is_at_fault
                                           : Builder::Strictness::tolerate,
                                       lifetime_.guard(on_built));
}

// Until it is marked as built, a crash leaves the archive as the one copy that counts.
void ActiveWorkspace::finish_building() {
  const auto mark =
      then([this] { runtime_->backend().mark_built(then([this] { start_services(1); })); });
  if (purpose_ != Purpose::work || !context_.archives.find(runtime_->workspace())) return mark({});
  restore_work(*runtime_, mark);
}

void ActiveWorkspace::reopen() {
  // A stale pid file may name a process of the first attempt, but none of the second.
  const auto unlocked =
      then([this] { purpose_ == Purpose::inspect ? on_open() : start_services(2); });
  runtime_->boot(WorkspaceRuntime::Reach::listed_hosts,
                 then([this, unlocked] { git::unlock(*runtime_, unlocked); }));
}

void ActiveWorkspace::start_services(int attempts) {
  if (purpose_ == Purpose::work) {
    if (!runtime_->backend().is_ephemeral()) context_.archives.discard(runtime_->workspace());
    context_.archives.set_in_use(runtime_->workspace(), true);
  }
  services_ = std::make_unique<Services>(*runtime_);
  environment_.containers().start(then(
      [this, attempts] { services_->start(attempts, then([this] { run_start_command(); })); }));
}

void ActiveWorkspace::run_start_command() {
  environment_.run_start_command(lifetime_.guard([this](const Result<std::string>& caveat) {
    add_caveat(caveat.value_or(""));
    then([this] { on_open(); })(caveat ? Result<>{} : std::unexpected{caveat.error()});
  }));
}

// Jobs may run meanwhile, and the next one may be the repair, so a failure closes nothing.
void ActiveWorkspace::revive_services() {
  const Done<> revived = lifetime_.guard([this](const Result<>& result) {
    add_caveat(result ? "A service had ended and was started again." : result.error().cause);
    then([this] { on_open(); })({});
  });
  environment_.containers().start(lifetime_.guard([this, revived](const Result<>& result) {
    result ? services_->start(1, revived) : revived(result);
  }));
}

void ActiveWorkspace::add_caveat(const std::string& text) {
  if (!text.empty()) caveats_ += "[superagent: " + text + "]\n";
}

void ActiveWorkspace::on_open() {
  state_ = State::open;
  context_.losses.erase(key_of_losses());
  for (const auto& waiter : std::exchange(waiters_, {})) admit(waiter);
}

void ActiveWorkspace::admit(const Done<WorkspaceRuntime*>& done) {
  context_.loop.post(context_.lifetime.guard([weak = weak_from_this(), done] {
    const auto self = weak.lock();
    if (!self || self->state_ == State::closed) return done(closed_meanwhile());
    done(self->runtime_.get());
  }));
}

std::pair<TicketId, bool> ActiveWorkspace::key_of_losses() const {
  return {runtime_->workspace().ticket, purpose_ == Purpose::verify};
}

// One lost hand may be the network. Several in a row mean that the opening itself kills it.
Error ActiveWorkspace::classify_loss(Error error) {
  if (reached_ && ++context_.losses[key_of_losses()] >= max_losses) {
    context_.losses.erase(key_of_losses());
    return {ErrorKind::permanent,
            fmt::format("The workspace was lost {} times in a row while it was being set up. {}",
                        max_losses, error.cause),
            "Check that `prepare` and the services fit in the machine's memory and time limits."};
  }
  // Nothing that the waiters asked for has begun.
  if (!runtime_->workspace().machine.empty()) error.kind = ErrorKind::offline;
  return error;
}

void ActiveWorkspace::give_up(Error error) {
  const bool lost = error.kind == ErrorKind::uncertain || error.kind == ErrorKind::offline;
  if (state_ == State::opening && lost) error = classify_loss(std::move(error));
  state_ = State::closed;
  builder_.reset();
  services_.reset();
  runtime_->shut_down();
  for (auto& waiter : std::exchange(waiters_, {})) {
    context_.post(std::move(waiter), std::unexpected{error});
  }
}

}  // namespace superagent::machine
