// The Machine port. Each call finds the workspace's ActiveWorkspace, which opens a WorkspaceRuntime
// on a WorkspaceBackend. The runtime's Sandbox talks to the hand over a Transport.
#include <set>

#include "archiving.hpp"
#include "backends.hpp"
#include "checkpoints.hpp"
#include "facts.hpp"
#include "files.hpp"
#include "git.hpp"
#include "jobs.hpp"
#include "programs.hpp"
#include "superagent/base/log.hpp"

namespace superagent::machine {
namespace {

using Purpose = ActiveWorkspace::Purpose;

// Names the folders of a refresh.
constexpr TicketId no_ticket{-1};

class Machines final : public Host {
 public:
  Machines(os::Loop& loop, proxy::Proxy& proxy, Options options)
      : context_{loop, proxy, std::move(options)},
        backends_{context_},
        jobs_{context_},
        checkpoints_{context_},
        file_queue_{loop} {}

  void open(const Workspace& workspace, Done<> done) override {
    inside<void>(
        workspace, std::move(done),
        [](WorkspaceRuntime& runtime, const Done<>& done) {
          if (!is_visit(runtime.workspace())) return done({});
          // Ping first: if the computer is asleep the call can be retried, whereas a job lost
          // mid-run has an unknown outcome.
          runtime.ask({.arguments = {wire::hand_path, "--version"}}, {},
                      [done](const auto& answer) {
                        done(answer ? Result<>{} : fail(ErrorKind::offline, answer.error().cause));
                      });
        },
        Caller::daemon);
  }

  // A job in the background, or the operator's shell, may have changed an instance's files.
  void close(TicketId ticket, Done<> done) override {
    for (auto entry = active_workspaces_.lower_bound({ticket, ""});
         entry != active_workspaces_.end() && entry->first.ticket == ticket; ++entry) {
      if (!context_.is_on_demand(entry->first.machine)) continue;
      checkpoints_.forget(ticket);
      return checkpoints_.save(ticket, entry->second,
                               [=, this](const auto&) { close_now(ticket, done); });
    }
    close_now(ticket, std::move(done));
  }

  void probe(const std::string& machine, const std::string& image, Done<> done) override {
    backends_.probe(machine, image, later(std::move(done)));
  }

  void archive(const Workspace& workspace, Done<KeptWork> done) override {
    if (context_.is_on_demand(workspace.machine))
      return archive_instance(workspace, std::move(done));
    const auto known = backends_.check(workspace);
    if (!known && context_.archives.is_in_use(workspace)) {
      return keep_whole(workspace, known.error(), done);
    }
    if (!known || workspace.mirror.empty()) {
      return close(workspace.ticket, then(done, [done, left = left_of(workspace)] { done(left); }));
    }
    // A mount or a credential that has left the config must not keep the sandbox from starting.
    Workspace bare = workspace;
    bare.recipe = {};
    const WorkspaceKey key{workspace.ticket, workspace.machine};
    const auto active =
        std::make_shared<ActiveWorkspace>(context_, bare, backends_.of(bare), Purpose::inspect);
    retire(workspace.ticket);
    active_workspaces_[key] = active;
    const auto decide = [this, key, bare, weak = std::weak_ptr{active},
                         done](const Result<KeptWork>& saved) {
      // A later call for the ticket has replaced this one, so the folder is still needed.
      if (weak.expired() || !active_workspaces_.contains(key) ||
          active_workspaces_[key] != weak.lock()) {
        return context_.post(done, KeptWork{KeptAs::folder});
      }
      if (!saved) return keep_whole(bare, saved.error(), done);
      discard(bare, [done, saved](const Result<>& removed) {
        if (removed) return done(saved);
        if (removed.error().kind == ErrorKind::offline)
          return done(std::unexpected{removed.error()});
        log::warning("{}", removed.error().message());
        done(KeptWork{KeptAs::folder});
      });
    };
    active->when_open([this, bare, decide,
                       weak = std::weak_ptr{active}](const Result<WorkspaceRuntime*>& opened) {
      if (opened) return save_work(**opened, decide);
      if (!weak.expired() && weak.lock()->is_missing()) return decide(left_of(bare));
      decide(std::unexpected{opened.error()});
    });
  }

  OutputPage archived_diff(const Workspace& workspace, std::size_t max_bytes) override {
    if (!context_.archives.find(workspace)) return {};
    return read_page(context_.archives.folder(workspace) / Archives::diff_name, {}, 0, max_bytes);
  }

  void discard_archive(const Workspace& workspace) override {
    context_.archives.discard(workspace);
  }

  void discard(const Workspace& workspace, Done<> done) override {
    const WorkspaceKey key{workspace.ticket, workspace.machine};
    // Held before closing, so that the connection is reused for the deletion.
    const auto remote_host = backends_.remote_host_at(key);
    if (const auto active = active_workspaces_.extract(key)) active.mapped()->close();
    context_.archives.set_in_use(workspace, false);
    context_.archives.take_loss(workspace);
    if (workspace.machine.empty()) context_.images.release(workspace);
    // Bundles lie here wherever the workspace does.
    context_.storage.discard_or_warn(context_.storage.bundles(workspace.ticket.str()));
    backends_.remove(workspace, remote_host, later(std::move(done)));
  }

  void run(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) override {
    if (refused(jobs_.check(job), done) || refused(backends_.check(workspace), done)) return;
    const auto active = activate(workspace);
    jobs_.run(workspace.ticket, active, job, saving(workspace, active, std::move(done)));
  }

  void stop(JobId job) override { jobs_.stop(job); }

  void stop_after(JobId job, Duration delay) override { jobs_.stop_after(job, delay); }

  OutputPage output(JobId job, std::int64_t offset, std::size_t max_bytes) override {
    return jobs_.output(job, offset, max_bytes);
  }

  void discard_output(JobId job) override { jobs_.discard_output(job); }

  void verify(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) override {
    if (refused(jobs_.check(job), done) || refused(backends_.check(workspace), done)) return;
    run_apart(workspace, job, [=, this](Result<JobOutcome> outcome) {
      if (outcome || outcome.error().kind != ErrorKind::offline ||
          !context_.is_on_demand(workspace.machine))
        return done(std::move(outcome));
      // Its own instance may be what takes the room.
      give_back(workspace,
                later<void>([=, this](const auto&) { run_apart(workspace, job, done); }));
    });
  }

  // One at a time, so that two edits of one file both last.
  void file(const Workspace& workspace, const FileRequest& request, Done<FileReply> done) override {
    inside<FileReply>(
        workspace, std::move(done), [this, request](WorkspaceRuntime& runtime, auto done) {
          file_queue_.enqueue(runtime.name(), [weak = runtime.weak_from_this(), request,
                                               done](const os::KeyedQueue::Release& release) {
            const auto finish = [release, done](Result<FileReply> reply) {
              release();
              done(std::move(reply));
            };
            if (weak.expired()) return finish(closed_meanwhile());
            call_file_tool(*weak.lock(), request, finish);
          });
        });
  }

  void describe(const Workspace& workspace, Done<WorkspaceFacts> done) override {
    inside<WorkspaceFacts>(
        workspace, std::move(done),
        [commit = workspace.commit](WorkspaceRuntime& runtime, Done<WorkspaceFacts> done) {
          find_facts(runtime, commit, std::move(done));
        },
        Caller::daemon);
  }

  void fetch(const Workspace& workspace, Done<std::string> done) override {
    with_mirror<std::string>(workspace, {}, std::move(done), git::fetch_and_fill_in);
  }

  void inspect(const Workspace& workspace, Done<Unpublished> done) override {
    inside<Unpublished>(
        workspace, std::move(done),
        [commit = workspace.commit](WorkspaceRuntime& runtime, Done<Unpublished> done) {
          git::inspect(runtime, commit, std::move(done));
        });
  }

  void bundle(const Workspace& workspace, Done<Bundle> done) override {
    with_mirror<Bundle>(workspace, {}, std::move(done), git::bundle);
  }

  void adopt(const Workspace& workspace, const std::string& from, const std::string& to,
             Done<> done) override {
    const auto commits = git::is_held(workspace, to) ? std::vector<std::string>{} : std::vector{to};
    with_mirror<void>(
        workspace, commits, std::move(done),
        [from, to](WorkspaceRuntime& runtime, Done<> done) {
          git::adopt(runtime, from, to, std::move(done));
        },
        Caller::daemon);
  }

  void attach(const Workspace& workspace, Program program,
              Done<std::shared_ptr<Attachment>> done) override {
    inside<std::shared_ptr<Attachment>>(
        workspace, std::move(done),
        [program](WorkspaceRuntime& runtime, auto done) {
          attach_program(runtime, program, std::move(done));
        },
        Caller::daemon);
  }

  void refresh(const Workspace& wanted, Done<> done) override {
    if (context_.is_on_demand(wanted.machine)) return context_.post(done, {});
    Workspace workspace = wanted;
    workspace.ticket = no_ticket;
    workspace.branch = "superagent-refresh";
    if (refused(backends_.check(workspace), done)) return;
    auto& active = active_workspaces_[{workspace.ticket, workspace.machine}];
    active = std::make_shared<ActiveWorkspace>(context_, workspace, backends_.of(workspace),
                                               Purpose::refresh);
    active->when_open([this, workspace, done](const Result<WorkspaceRuntime*>& opened) {
      const auto outcome = opened ? Result<>{} : std::unexpected{opened.error()};
      discard(workspace, [done, outcome](const Result<>&) { done(outcome); });
    });
  }

 private:
  template <class T>
  using Action = std::function<void(WorkspaceRuntime&, Done<T>)>;

  template <class T>
  Done<T> later(Done<T> done) {
    return context_.lifetime.guard([this, done = std::move(done)](Result<T> result) {
      context_.post(done, std::move(result));
    });
  }

  template <class T>
  bool refused(const Result<>& check, const Done<T>& done) {
    if (!check) context_.post(done, std::unexpected{check.error()});
    return !check;
  }

  const std::shared_ptr<ActiveWorkspace>& activate(const Workspace& workspace) {
    if (workspace.scratch) return activate_scratch(workspace);
    auto& active = active_workspaces_[{workspace.ticket, workspace.machine}];
    if (active && active->is_usable() && active->purpose() == Purpose::work) {
      active->set_network(workspace.recipe.network);
      if (WorkspaceRuntime* runtime = active->runtime_if_open())
        runtime->set_commit(workspace.commit);
      return active;
    }
    if (active) active->close();
    active = std::make_shared<ActiveWorkspace>(context_, workspace, backends_.of(workspace),
                                               Purpose::work);
    return active;
  }

  const std::shared_ptr<ActiveWorkspace>& activate_scratch(const Workspace& workspace) {
    auto& [commit, active] = scratches_[workspace.ticket];
    if (active && active->is_usable() && commit == workspace.commit) return active;
    if (active) active->discard();
    commit = workspace.commit;
    active = std::make_shared<ActiveWorkspace>(context_, workspace,
                                               backends_.throwaway_for(workspace), Purpose::verify);
    return active;
  }

  // On an instance, a step has not ended until what it changed is with the daemon.
  template <class T>
  Done<T> saving(const Workspace& workspace, const std::shared_ptr<ActiveWorkspace>& active,
                 Done<T> done) {
    if (!context_.is_on_demand(workspace.machine) || workspace.scratch) return done;
    return then(done, [this, done, ticket = workspace.ticket,
                       weak = std::weak_ptr{active}]<class... Value>(Value... value) {
      checkpoints_.save(ticket, weak,
                        then(done, [=]([[maybe_unused]] const std::string& warning) mutable {
                          if constexpr (std::same_as<T, JobOutcome>)
                            ((value.output += warning), ...);
                          if constexpr (std::same_as<T, FileReply>) ((value.text += warning), ...);
                          done(Result<T>{std::move(value)...});
                        }));
    });
  }

  void run_apart(const Workspace& workspace, const JobSpec& job, const Done<JobOutcome>& done) {
    const auto active = std::make_shared<ActiveWorkspace>(
        context_, workspace, backends_.throwaway_for(workspace), Purpose::verify);
    const auto entry = throwaways_.emplace(workspace.ticket, active);
    jobs_.run(workspace.ticket, active, job, [this, entry, done](Result<JobOutcome> outcome) {
      entry->second->discard();
      throwaways_.erase(entry);
      done(std::move(outcome));
    });
  }

  // Unless its work cannot be saved.
  void give_back(const Workspace& workspace, const Done<>& done) {
    const WorkspaceKey key{workspace.ticket, workspace.machine};
    if (!active_workspaces_.contains(key)) return done({});
    checkpoints_.forget(key.ticket);
    checkpoints_.save(key.ticket, active_workspaces_.at(key),
                      [=, this](const Result<std::string>& warning) {
                        if (warning == "") {
                          if (const auto own = active_workspaces_.extract(key))
                            own.mapped()->close();
                        }
                        done({});
                      });
  }

  void close_now(TicketId ticket, Done<> done) {
    checkpoints_.forget(ticket);
    std::vector<Step> waits;
    for (const auto& name : retire(ticket)) {
      waits.emplace_back([this, name](const Done<>& gone) {
        context_.storage.enqueue(name, [gone](const os::KeyedQueue::Release& release) {
          release();
          gone({});
        });
      });
    }
    in_turn(std::move(waits), later(std::move(done)));
  }

  void archive_instance(const Workspace& workspace, Done<KeptWork> done) {
    close(workspace.ticket, then(done, [=, this] {
            context_.archives.set_in_use(workspace, false);
            context_.storage.discard_or_warn(context_.storage.bundles(workspace.ticket.str()));
            done(left_of(workspace));
          }));
  }

  // For a workspace that is not there.
  KeptWork left_of(const Workspace& workspace) {
    return context_.archives.find(workspace).value_or(
        KeptWork{context_.archives.is_in_use(workspace) ? KeptAs::lost : KeptAs::nothing});
  }

  void keep_whole(const Workspace& workspace, const Error& why, const Done<KeptWork>& done) {
    const bool may_come_back = why.kind == ErrorKind::offline && backends_.check(workspace);
    if (!may_come_back) {
      log::warning("The workspace of {} is kept whole. {}", workspace.ticket.str(), why.cause);
    }
    close(workspace.ticket, then(done, [=] {
            may_come_back ? done(std::unexpected{why}) : done(KeptWork{KeptAs::folder});
          }));
  }

  // Whether a model reads the answer to a call.
  enum class Caller { worker, daemon };

  // Opens the workspace and leaves the rest to `action`.
  template <class T>
  void inside(const Workspace& workspace, Done<T> done, Action<T> action,
              Caller caller = Caller::worker) {
    if (refused(backends_.check(workspace), done)) return;
    const auto active = activate(workspace);
    const Done<T> finish = later(
        caller == Caller::worker ? saving(workspace, active, std::move(done)) : std::move(done));
    active->when_open([=, weak = std::weak_ptr{active}](const Result<WorkspaceRuntime*>& opened) {
      if (!opened) return finish(std::unexpected{opened.error()});
      const auto loss = caller == Caller::worker ? weak.lock()->take_loss() : std::nullopt;
      if (loss) return finish(std::unexpected{*loss});
      action(**opened, finish);
    });
  }

  // The same, once the sandbox sees the mirror as it is now.
  template <class T>
  void with_mirror(const Workspace& workspace, const std::vector<std::string>& commits,
                   Done<T> done, Action<T> action, Caller caller = Caller::worker) {
    inside<T>(
        workspace, std::move(done),
        [commits, action](WorkspaceRuntime& runtime, const Done<T>& done) {
          runtime.backend().update_mirror(
              commits, then(done, [weak = runtime.weak_from_this(), action, done] {
                weak.expired() ? done(closed_meanwhile()) : action(*weak.lock(), done);
              }));
        },
        caller);
  }

  // Closes the ticket's sandboxes. Gives the queue keys to wait on for their exit.
  std::set<std::string> retire(TicketId ticket) {
    jobs_.stop_waiting(ticket);
    const auto [first, last] = throwaways_.equal_range(ticket);
    for (auto entry = first; entry != last; ++entry) entry->second->close();
    if (const auto scratch = scratches_.extract(ticket)) scratch.mapped().second->discard();
    std::set<std::string> names{ticket.str()};
    for (auto entry = active_workspaces_.lower_bound({ticket, ""});
         entry != active_workspaces_.end() && entry->first.ticket == ticket;) {
      names.insert(entry->first.name());
      entry->second->close();
      entry = active_workspaces_.erase(entry);
    }
    return names;
  }

  Context context_;
  Backends backends_;
  Jobs jobs_;
  Checkpoints checkpoints_;
  os::KeyedQueue file_queue_;
  std::map<WorkspaceKey, std::shared_ptr<ActiveWorkspace>> active_workspaces_;
  std::multimap<TicketId, std::shared_ptr<ActiveWorkspace>> throwaways_;
  // Each with its commit.
  std::map<TicketId, std::pair<std::string, std::shared_ptr<ActiveWorkspace>>> scratches_;
};

}  // namespace

std::unique_ptr<Host> make_machine(os::Loop& loop, proxy::Proxy& proxy, Options options) {
  options.directory = std::filesystem::absolute(options.directory);
  if (options.prepare_logs.empty()) options.prepare_logs = options.directory / "prepare-logs";
  return std::make_unique<Machines>(loop, proxy, std::move(options));
}

}  // namespace superagent::machine
