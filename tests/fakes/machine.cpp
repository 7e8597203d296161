#include "fakes/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"

namespace superagent::testing {
namespace {

std::size_t number_after(std::string_view word, const std::string& command) {
  return command.starts_with(word) ? std::stoul(command.substr(word.size())) : 0;
}

bool is_visit(const Workspace& workspace) { return workspace.repository.empty(); }

}  // namespace

template <class T, class Act>
void FakeMachine::call(const std::string& name, const std::string& machine, Act act, Done<T> done) {
  const auto mishap = timeline_.begin_call(name);
  if (!mishap) return;
  Result<T> result = refuse("");
  if (offline.contains(machine)) {
    result = fail(ErrorKind::offline, machine + " does not answer.");
  } else {
    if (!mishap->error || mishap->takes_effect) result = act();
    if (mishap->error) result = std::unexpected{*mishap->error};
  }
  timeline_.for_daemon(mishap->latency, [=] { done(result); });
  timeline_.survives("after " + name);
}

std::string& FakeMachine::head_of(const Workspace& workspace) {
  if (is_visit(workspace)) return shared_folder_;
  if (workspace.scratch) return scratch = workspace.commit;
  homes[workspace.ticket] = workspace.machine;
  if (const auto archive = archives.extract(workspace.ticket)) {
    workspaces[workspace.ticket] = archive.mapped().head;
    dirty[workspace.ticket] = archive.mapped().dirty;
  }
  return workspaces.try_emplace(workspace.ticket, workspace.commit).first->second;
}

void FakeMachine::open(const Workspace& workspace, Done<> done) {
  const auto act = [&] {
    head_of(workspace);
    return Result<>{};
  };
  call("open", workspace.machine, act, std::move(done));
}

void FakeMachine::close(TicketId ticket, Done<> done) {
  const auto act = [&] {
    end_jobs_of(ticket);
    return Result<>{};
  };
  call("close", "", act, std::move(done));
}

void FakeMachine::probe(const std::string& machine, const std::string&, Done<> done) {
  call("probe", machine, [] { return Result<>{}; }, std::move(done));
}

void FakeMachine::archive(const Workspace& workspace, Done<KeptWork> done) {
  const TicketId ticket = workspace.ticket;
  const auto act = [&] {
    end_jobs_of(ticket);
    if (workspaces.contains(ticket)) {
      if (archiving_fails) return KeptWork{KeptAs::folder};
      if (const auto work = unpublished(workspace); work.commits + work.files > 0) {
        archives[ticket] = {
            workspaces[ticket], dirty[ticket], {KeptAs::archive, work.commits, work.files}};
      }
      workspaces.erase(ticket);
      dirty.erase(ticket);
    }
    return archives.contains(ticket) ? archives[ticket].kept : KeptWork{};
  };
  call<KeptWork>("archive", workspace.machine, act, std::move(done));
}

OutputPage FakeMachine::archived_diff(const Workspace&, std::size_t) { return {}; }

void FakeMachine::discard_archive(const Workspace& workspace) {
  if (timeline_.alive()) archives.erase(workspace.ticket);
}

void FakeMachine::discard(const Workspace& workspace, Done<> done) {
  const auto act = [&] {
    const auto home = homes.find(workspace.ticket);
    if (home == homes.end() || home->second != workspace.machine) return Result<>{};
    end_jobs_of(workspace.ticket);
    workspaces.erase(workspace.ticket);
    dirty.erase(workspace.ticket);
    return Result<>{};
  };
  call("discard", workspace.machine, act, std::move(done));
}

JobOutcome FakeMachine::execute(const Workspace& workspace, const JobSpec& job) {
  timeline_.note("machine", fmt::format("{} runs {}", job.id.str(), job.command));
  commands.push_back(job.command);
  if (is_visit(workspace)) visits.push_back(workspace.machine + ": " + job.command);
  std::string& commit = head_of(workspace);
  const std::string before = commit;
  if (job.command.starts_with("git commit")) {
    commit = forge_.commit_on({commit});
    dirty.erase(workspace.ticket);
  }
  if (job.command.starts_with("git merge")) {
    commit = forge_.commit_on({commit, forge_.tip(workspace.repository, workspace.branch)});
  }
  if (job.command.starts_with("git rebase")) {
    const std::string remote = forge_.tip(workspace.repository, workspace.branch);
    commit = forge_.commit_on({remote.empty() ? "base" : remote});
    commits.erase(workspace.ticket);
  }
  if (job.command.starts_with("git squash")) {
    reflogs_[workspace.ticket].push_back(commit);
    commit = forge_.squash(commit, forge_.tip(workspace.repository, "trunk"));
    commits.erase(workspace.ticket);
  }
  // Like a hard reset, it forgets what the branch had.
  if (job.command.starts_with("git rebase")) reflogs_.erase(workspace.ticket);
  if (commit != before && !is_visit(workspace) && !workspace.scratch)
    commits[workspace.ticket].push_back(commit);
  const std::string& output = outputs[job.id] =
      "first line\n" + std::string(number_after("print ", job.command), '.') + "\nlast line";
  return {.exit_code = job.command.starts_with("false") ? 1 : 0,
          .output = head_and_tail(output, job.inline_bytes),
          .output_bytes = std::ssize(output)};
}

void FakeMachine::run(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) {
  if (!timeline_.alive()) return;
  for (const auto& [id, other] : running_) overtaken.insert(other.command + ", " + job.command);
  running_[job.id] = {workspace.ticket, std::move(done), job.command};
  const auto begun = [this, job](const Result<JobOutcome>& outcome) {
    if (!outcome) return end_job(job.id, outcome);
    const Duration needed = std::chrono::seconds{number_after("sleep ", job.command)};
    timeline_.for_daemon(std::min(needed, job.timeout), [=, this] {
      end_job(job.id, needed > job.timeout ? JobOutcome{.ending = "timed out"} : outcome);
    });
  };
  call<JobOutcome>("run", workspace.machine, [&] { return execute(workspace, job); }, begun);
}

void FakeMachine::end_job(JobId job, const Result<JobOutcome>& outcome) {
  const auto entry = running_.extract(job);
  if (entry) timeline_.for_daemon(0ms, [done = entry.mapped().done, outcome] { done(outcome); });
}

void FakeMachine::end_jobs_of(TicketId ticket) {
  for (const auto& [job, entry] : std::map{running_}) {
    if (entry.ticket == ticket) stop(job);
  }
}

void FakeMachine::stop(JobId job) { end_job(job, JobOutcome{.ending = "stopped"}); }

void FakeMachine::stop_after(JobId job, Duration delay) {
  if (running_.contains(job)) timeline_.for_daemon(delay, [this, job] { stop(job); });
}

OutputPage FakeMachine::output(JobId job, std::int64_t offset, std::size_t max_bytes) {
  const auto found = outputs.find(job);
  if (found == outputs.end()) return {};
  const std::int64_t total = std::ssize(found->second);
  offset = std::min(offset, total);
  const std::string text = found->second.substr(static_cast<std::size_t>(offset), max_bytes);
  return {text, offset + std::ssize(text), total};
}

void FakeMachine::discard_output(JobId job) {
  if (timeline_.alive()) outputs.erase(job);
}

void FakeMachine::verify(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) {
  if (!timeline_.alive()) return;
  const auto act = [&] {
    const auto& part = workspace.partial;
    verified.push_back(!part ? job.command : part->paths.empty() ? "control" : "proof");
    if (verdicts.contains(verified.back())) return verdicts[verified.back()];
    tested.push_back(workspace.commit);
    if (tests_pass) passed.insert(workspace.commit);
    return JobOutcome{.exit_code = tests_pass ? 0 : 1,
                      .output = tests_pass ? "all passed" : "leap_day failed"};
  };
  running_[job.id] = {workspace.ticket, std::move(done), job.command};
  call<JobOutcome>("verify", workspace.machine, act,
                   [this, job](const Result<JobOutcome>& outcome) {
                     if (!outcome || outcome->exit_code) end_job(job.id, outcome);
                   });
}

void FakeMachine::file(const Workspace& workspace, const FileRequest& request,
                       Done<FileReply> done) {
  const auto act = [&] {
    head_of(workspace);
    std::string path;
    if (const auto* write = std::get_if<WriteFile>(&request)) path = write->path;
    if (const auto* edit = std::get_if<EditFile>(&request)) {
      path = edit->path;
      for (const Replacement& one : edit->replacements) edits.push_back(one.new_text);
    }
    if (const auto* apply = std::get_if<ApplyPatch>(&request)) {
      path = "patched";
      edits.push_back(apply->patch);
    }
    const auto* read = std::get_if<ReadFile>(&request);
    if (!read && !is_visit(workspace)) dirty[workspace.ticket].insert(path);
    if (read && read->path.ends_with(".png")) return FileReply{"", Image{"image/png", "iVBORw0K"}};
    // Every file is as long as a read may be.
    return FileReply{read ? std::string(read->max_bytes, 'x') : "done"};
  };
  call<FileReply>("file", workspace.machine, act, std::move(done));
}

void FakeMachine::describe(const Workspace& workspace, Done<WorkspaceFacts> done) {
  const auto act = [&] {
    return WorkspaceFacts{.path = "/workspace", .commits = {workspace.commit}};
  };
  call<WorkspaceFacts>("describe", workspace.machine, act, std::move(done));
}

void FakeMachine::fetch(const Workspace& workspace, Done<std::string> done) {
  call<std::string>(
      "fetch", workspace.machine, [&] { return "HEAD is " + head_of(workspace); }, std::move(done));
}

Unpublished FakeMachine::unpublished(const Workspace& workspace) {
  const std::string head = head_of(workspace);
  const std::string remote = forge_.tip(workspace.repository, workspace.branch);
  const auto holds = [&](const std::string& tip, const std::string& commit) {
    return !tip.empty() && forge_.contains(tip, commit);
  };
  const auto is_unpublished = [&](const std::string& commit) {
    return holds(head, commit) && !holds(workspace.commit, commit) && !holds(remote, commit);
  };
  return {static_cast<int>(std::ranges::count_if(commits[workspace.ticket], is_unpublished)),
          static_cast<int>(dirty[workspace.ticket].size())};
}

void FakeMachine::inspect(const Workspace& workspace, Done<Unpublished> done) {
  call<Unpublished>(
      "inspect", workspace.machine, [&] { return unpublished(workspace); }, std::move(done));
}

void FakeMachine::bundle(const Workspace& workspace, Done<Bundle> done) {
  const auto act = [&] {
    auto heads = reflogs_[workspace.ticket];
    heads.push_back(head_of(workspace));
    const std::string remote = forge_.tip(workspace.repository, workspace.branch);
    return Bundle{.commit = heads.back(),
                  .included = forge_.newest_within(remote, heads),
                  .changed = changed};
  };
  call<Bundle>("bundle", workspace.machine, act, std::move(done));
}

void FakeMachine::adopt(const Workspace& workspace, const std::string& from, const std::string& to,
                        Done<> done) {
  const auto act = [&] {
    if (head_of(workspace) == from) head_of(workspace) = to;
    return Result<>{};
  };
  call("adopt", workspace.machine, act, std::move(done));
}

}  // namespace superagent::testing
