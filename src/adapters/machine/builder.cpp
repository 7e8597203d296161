#include "builder.hpp"

#include <fmt/core.h>

#include "git.hpp"
#include "snapshot_git.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

constexpr std::string_view not_repeatable =
    "`prepare` cannot be run a second time with only the listed hosts.";

// Of all that `prepare` starts with, other than files.
SnapshotKey key_of(const Workspace& workspace) {
  const Recipe& recipe = workspace.recipe;
  const std::vector<std::vector<std::string>> settings{
      {recipe.prepare, recipe.image, workspace.author_name, workspace.author_email},
      job_environment(workspace, ProxyUse::always),
      recipe.mounts,
      recipe.network};
  return {digest(workspace.repository), digest(wire::encode(settings)), workspace.trusted_commit};
}

}  // namespace

Builder::Builder(WorkspaceRuntime& runtime, Strictness strictness, Done<std::string> done)
    : runtime_{runtime},
      context_{runtime.context()},
      workspace_{runtime.workspace()},
      backend_{runtime.backend()},
      strictness_{strictness},
      done_{std::move(done)},
      key_{key_of(workspace_)},
      preparation_{
          backend_.is_ephemeral()
              ? own_preparation_
              : context_.preparations[{workspace_.machine, key_.repository + key_.recipe}]},
      progress_timer_{context_.loop} {
  report_progress();
  if (trim(workspace_.recipe.prepare).empty()) {
    plan({&Builder::clear, &Builder::boot_with_listed_hosts, &Builder::clone_own});
  } else if (workspace_.trusted_commit.empty()) {
    plan({&Builder::clear, &Builder::boot_with_listed_hosts, &Builder::clone_own,
          &Builder::prepare_own});
  } else {
    start_over(&Builder::go_to_own);
  }
}

Builder::~Builder() {
  end_preparation({});
  if (!has_shown_progress_) return;
  context_.loop.post(
      context_.lifetime.guard([&options = context_.options, ticket = workspace_.ticket] {
        options.on_progress(ticket, "");
      }));
}

void Builder::plan(std::initializer_list<Step> steps) {
  steps_ = steps;
  next();
}

void Builder::next() {
  if (steps_.empty()) return context_.post(done_, caveat_);
  const auto step = steps_.front();
  steps_.pop_front();
  (this->*step)();
}

Done<> Builder::then_next() {
  return lifetime_.guard([this](const Result<>& result) {
    if (result) return next();
    context_.post(done_, std::unexpected{result.error()});
  });
}

// git refuses an older snapshot whose commits the mirror no longer has. One that lacked a
// submodule or an LFS file is refused once that has come.
Done<> Builder::then_next_or_renew() {
  return lifetime_.guard([this](const Result<>& result) {
    if (result || result.error().kind != ErrorKind::permanent) return then_next()(result);
    renew_snapshot();
  });
}

Done<> Builder::then_fill_in(git::Filling filling, const Done<>& done) {
  return lifetime_.guard(superagent::then(done, [this, filling, done] {
    git::fill_in(runtime_, filling, lifetime_.guard([this, done](const Result<std::string>& said) {
      missing_ = said.value_or("");
      discarding(done)(said);
    }));
  }));
}

Done<> Builder::then_fill_in() { return then_fill_in(git::Filling::exactly, then_next()); }

void Builder::on_snapshot(SnapshotAction action, std::function<void(const std::string&)> then) {
  backend_.snapshot(action, key_, lifetime_.guard([this, then](const Result<std::string>& said) {
    said ? then(*said) : then_next()(std::unexpected{said.error()});
  }));
}

void Builder::prepare(Run run, std::function<void(const Failure&, const Ending&)> then) {
  const auto& options = context_.options;
  const auto on_ended = [this, then,
                         refused = runtime_.watch_refusals()](const Result<Ending>& ending) {
    const auto log = std::exchange(log_, {});
    if (!ending) return then_next()(std::unexpected{ending.error()});
    if (ending->ok()) return then(std::nullopt, *ending);
    runtime_.refuse_missed(*ending, ProxyUse::always);
    // Without the command: this may be posted, and the config is not for a thread's readers.
    auto failure = fmt::format("`prepare` failed: {}.", ending->describe());
    if (!refused->empty()) {
      failure += " It was refused " + join(*refused, ", ") + ", which `network` does not list.";
    }
    if (!missing_.empty()) failure += " " + missing_;
    then(failure + log->keep(), *ending);
  };
  log_ = std::make_shared<PrepareLog>(options.prepare_logs, run == Run::for_snapshot);
  auto command =
      shell_command(workspace_.recipe.prepare, job_environment(workspace_, ProxyUse::always));
  if (run == Run::for_snapshot) {
    preparation_.log = log_;
    command.arguments.insert(command.arguments.begin(), {wire::hand_path, "trace"});
  }
  runtime_.sandbox().run(
      {.run = std::move(command),
       .timeout = options.prepare_timeout,
       .max_output = static_cast<std::size_t>(options.job_output_mb) << 20,
       .on_output = lifetime_.guard([this](std::string_view bytes) { log_->append(bytes); })},
      lifetime_.guard(on_ended));
}

void Builder::end_preparation(const Result<>& outcome) {
  if (!std::exchange(is_making_snapshot_, false)) return;
  preparation_.is_under_way = false;
  for (auto& waiter : std::exchange(preparation_.waiters, {})) context_.post(waiter, outcome);
}

void Builder::report_progress() {
  if (!context_.options.on_progress) return;
  progress_timer_.start(context_.options.progress_interval, [this] {
    report_progress();
    const auto log = log_ ? log_ : preparation_.log.lock();
    if (!log) return;
    has_shown_progress_ = true;
    context_.options.on_progress(workspace_.ticket, log->progress());
  });
}

std::string Builder::fingerprint() const { return key_.recipe + key_.commit; }

void Builder::start_over(Step with_snapshot) {
  with_snapshot_ = with_snapshot;
  plan({&Builder::clear, &Builder::find_snapshot, &Builder::boot_with_listed_hosts,
        &Builder::check_snapshot, with_snapshot});
}

void Builder::clear() {
  runtime_.shut_down();
  backend_.clear(then_next());
}

void Builder::boot_with_any_host() {
  runtime_.boot(WorkspaceRuntime::Reach::any_public_host, then_next());
}

void Builder::boot_with_listed_hosts() {
  runtime_.boot(WorkspaceRuntime::Reach::listed_hosts, then_next());
}

void Builder::clone_own() { git::clone(runtime_, workspace_.commit, then_fill_in()); }

void Builder::find_snapshot() {
  snapshots_seen_ = preparation_.made;
  on_snapshot(std::exchange(choice_, SnapshotAction::start), [this](const std::string& commit) {
    snapshot_commit_ = commit;
    commit.empty() ? renew_snapshot() : next();
  });
}

void Builder::enter_snapshot() { git::enter_snapshot(runtime_, then_next()); }

void Builder::check_snapshot() {
  git::has_same_inputs(runtime_, snapshot_commit_, workspace_.trusted_commit,
                       lifetime_.guard([this](const Result<bool>& same) {
                         if (!same) return then_next_or_renew()(std::unexpected{same.error()});
                         if (!*same) return renew_snapshot();
                         git::enter_snapshot(
                             runtime_, then_fill_in(git::Filling::as_before, then_next_or_renew()));
                       }));
}

void Builder::renew_snapshot() {
  const bool has_missed_one = preparation_.made != snapshots_seen_;
  if (!has_missed_one && !preparation_.is_under_way) return make_snapshot();
  choice_ = SnapshotAction::latest;
  if (has_missed_one) return start_over(with_snapshot_);
  runtime_.shut_down();
  const bool shares_fate = preparation_.commit == workspace_.trusted_commit;
  preparation_.waiters.emplace_back(lifetime_.guard([this, shares_fate](const Result<>& made) {
    !made&& shares_fate ? then_next()(made) : start_over(with_snapshot_);
  }));
}

// Only this sandbox may reach any host. Nothing but the trusted commit's `prepare` runs in it, and
// it is gone before its files are kept.
void Builder::make_snapshot() {
  is_making_snapshot_ = preparation_.is_under_way = true;
  preparation_.commit = workspace_.trusted_commit;
  plan({&Builder::clear, &Builder::seed_caches, &Builder::boot_with_any_host,
        &Builder::clone_trusted, &Builder::leave_branch, &Builder::prepare_trusted,
        &Builder::keep_snapshot, &Builder::boot_with_listed_hosts, &Builder::enter_snapshot,
        with_snapshot_});
}

void Builder::seed_caches() {
  warm_ = false;
  if (!use_caches_) return next();
  on_snapshot(SnapshotAction::seed, [this](const std::string& said) {
    warm_ = !said.empty();
    next();
  });
}

void Builder::clone_trusted() { git::clone(runtime_, workspace_.trusted_commit, then_fill_in()); }

void Builder::leave_branch() { git::leave_branch(runtime_, then_next()); }

void Builder::prepare_trusted() {
  prepare(Run::for_snapshot, [this](const Failure& failure, const Ending& ending) {
    if (!failure) return git::note_changes(runtime_, then_next());
    if (warm_ && ending.exit_code) {
      // The caches may be what is broken.
      use_caches_ = false;
      return make_snapshot();
    }
    end_preparation(refuse(*failure));
    then_next()(refuse(*failure));
  });
}

void Builder::keep_snapshot() {
  runtime_.shut_down();
  on_snapshot(SnapshotAction::keep, [this](const std::string&) {
    snapshot_commit_ = workspace_.trusted_commit;
    ++preparation_.made;
    end_preparation({});
    next();
  });
}

void Builder::go_to_own() { plan({&Builder::move_to_own, &Builder::prepare_if_needed}); }

// A checkout would undo what `prepare` did to the commit's own files.
void Builder::move_to_own() {
  if (workspace_.commit == snapshot_commit_ && !workspace_.partial) return next();
  git::move_to(runtime_, workspace_.commit, then_fill_in());
}

void Builder::prepare_if_needed() {
  if (workspace_.commit == workspace_.trusted_commit) {
    // That is `doctor`, which wants to know whether a second run would work.
    return strictness_ == Strictness::tolerate ? next() : prepare_own();
  }
  git::has_same_inputs(runtime_, snapshot_commit_, workspace_.partial ? "HEAD" : workspace_.commit,
                       lifetime_.guard([this](const Result<bool>& same) {
                         if (!same) return then_next()(std::unexpected{same.error()});
                         if (*same) return next();
                         const bool is_hopeless =
                             context_.unrepeatable[workspace_.repository] == fingerprint();
                         is_hopeless ? settle_for_trusted() : prepare_own();
                       }));
}

// A failed run may have torn down what the first one made, hence the new start.
void Builder::prepare_own() {
  prepare(Run::again, [this](const Failure& failure, const Ending&) {
    if (!failure) return next();
    if (workspace_.trusted_commit.empty()) return then_next()(refuse(*failure));
    own_failure_ = *failure;
    // A new start would give any host to a machine in which this commit's code has run. With no
    // control, a changed commit gets the blame.
    if (backend_.is_ephemeral()) {
      const bool is_blamed =
          strictness_ != Strictness::tolerate && workspace_.commit != workspace_.trusted_commit;
      return is_blamed ? then_next()(refuse(*failure)) : settle_for_trusted();
    }
    start_over(strictness_ == Strictness::tolerate ? &Builder::settle_for_trusted
                                                   : &Builder::prepare_as_control);
  });
}

// The same second run, but on the snapshot's commit, tells whose fault the failure was.
void Builder::prepare_as_control() {
  prepare(Run::again, [this](const Failure& failure, const Ending&) {
    if (!failure) return then_next()(refuse(own_failure_));
    context_.unrepeatable[workspace_.repository] = fingerprint();
    own_failure_ = std::string{not_repeatable} + " " + *failure;
    start_over(&Builder::settle_for_trusted);
  });
}

void Builder::settle_for_trusted() {
  caveat_ = fmt::format("This workspace has what `prepare` made on commit {}, and no more. {}",
                        head(workspace_.trusted_commit, 12),
                        own_failure_.empty() ? not_repeatable : own_failure_);
  move_to_own();
}

}  // namespace superagent::machine
