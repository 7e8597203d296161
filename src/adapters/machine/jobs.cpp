#include "jobs.hpp"

#include "files.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

// The kernel's limit for one argument is 128 KiB.
constexpr std::size_t max_command_bytes = 128'000;

}  // namespace

Result<> Jobs::check(const JobSpec& job) const {
  if (job.command.size() > max_command_bytes) {
    return refuse("The command is longer than 128 kB.", "Write it to a file and run that.");
  }
  if (job.command.contains('\0')) return refuse("The command holds a NUL byte.");
  if (jobs_.contains(job.id)) return refuse("Job " + job.id.str() + " is already running.");
  return {};
}

void Jobs::run(TicketId ticket, const std::shared_ptr<ActiveWorkspace>& active, const JobSpec& spec,
               Done<JobOutcome> done) {
  const auto job = jobs_[spec.id] = std::make_shared<Job>(
      Job{ticket, active, spec, std::move(done), JobLog{context_.storage.output(spec.id)}});
  active->when_open([this, weak = std::weak_ptr{job}](const Result<WorkspaceRuntime*>& opened) {
    if (const auto waiting = weak.lock()) begin(waiting, opened);
  });
}

void Jobs::begin(const std::shared_ptr<Job>& job, const Result<WorkspaceRuntime*>& opened) {
  const auto active = job->active.lock();
  if (!opened) {
    const bool is_a_verdict = active && active->purpose() == ActiveWorkspace::Purpose::verify &&
                              opened.error().kind == ErrorKind::permanent;
    if (!is_a_verdict) return end(job, std::unexpected{opened.error()});
    const auto cause = opened.error().message();
    job->log.append(cause + "\n");
    return end(
        job, Ending{.reason = "not run: " + clip(cause.substr(0, cause.find(" Its output")), 400)});
  }
  auto& runtime = **opened;
  if (const auto loss = active->take_loss()) return end(job, std::unexpected{*loss});
  job->log.append(active->take_caveats());
  if (active->purpose() == ActiveWorkspace::Purpose::verify && !active->prepared_on().empty()) {
    job->exit_note =
        "`prepare` cannot be run a second time with only the hosts in `network`, so the "
        "dependencies were those of " +
        active->prepared_on() + ".";
  }
  job->runtime = runtime.weak_from_this();
  job->refusals = runtime.watch_refusals();
  job->task = runtime.sandbox().run(
      {.run = shell_command(with_patch_command(job->spec.command),
                            job_environment(runtime.workspace(), ProxyUse::if_listed)),
       .timeout = job->spec.timeout,
       .max_output = static_cast<std::size_t>(context_.options.job_output_mb) << 20,
       .on_output = [job](std::string_view bytes) { job->log.append(bytes); }},
      [this, job](const Result<Ending>& ending) { end(job, ending); });
}

void Jobs::end(const std::shared_ptr<Job>& job, const Result<Ending>& ending) {
  jobs_.erase(job->spec.id);
  job->deadline.reset();
  auto outcome = job->log.finish(job->spec.inline_bytes);
  if (job->discarded) discard_output(job->spec.id);
  if (!ending) return context_.post(job->done, std::unexpected{ending.error()});
  outcome.exit_code = ending->exit_code;
  outcome.ending = ending->exit_code ? job->exit_note : ending->reason;
  if (const auto runtime = job->runtime.lock())
    runtime->refuse_missed(*ending, ProxyUse::if_listed);
  if (job->refusals) outcome.refused_hosts = *job->refusals;
  context_.post(job->done, std::move(outcome));
}

void Jobs::stop(JobId id) {
  if (!jobs_.contains(id)) return;
  const auto job = jobs_.at(id);
  if (job->task == 0) return end(job, Ending{.reason = std::string{wire::stopped}});
  if (const auto runtime = job->runtime.lock(); runtime && runtime->is_up()) {
    runtime->sandbox().stop(job->task, std::string{wire::stopped});
  }
}

void Jobs::stop_after(JobId id, Duration delay) {
  if (!jobs_.contains(id)) return;
  auto& deadline = jobs_.at(id)->deadline = std::make_unique<os::Timer>(context_.loop);
  deadline->start(delay, [this, id] { stop(id); });
}

void Jobs::stop_waiting(TicketId ticket) {
  std::vector<JobId> waiting;
  for (const auto& [id, job] : jobs_) {
    if (job->ticket == ticket && job->task == 0) waiting.push_back(id);
  }
  for (const auto id : waiting) stop(id);
}

OutputPage Jobs::output(JobId job, std::int64_t offset, std::size_t max_bytes) const {
  if (jobs_.contains(job)) return jobs_.at(job)->log.page(offset, max_bytes);
  return read_page(context_.storage.output(job), {}, offset, max_bytes);
}

void Jobs::discard_output(JobId job) {
  if (jobs_.contains(job)) jobs_.at(job)->discarded = true;
  std::error_code ignored;
  std::filesystem::remove(context_.storage.output(job), ignored);
}

}  // namespace superagent::machine
