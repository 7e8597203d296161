#include "worker/jobs.hpp"

#include <fmt/core.h>

#include "core/attempt.hpp"
#include "core/queue.hpp"
#include "recall/describe.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "sessions/window.hpp"
#include "superagent/base/text.hpp"
#include "tickets/workspace.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {
namespace {

constexpr std::chrono::seconds default_timeout = 30min;
constexpr std::chrono::seconds longest_timeout = 24h;
constexpr Duration stop_wait = 10s;
constexpr std::size_t max_running_jobs = 32;
constexpr std::size_t max_command_bytes = 100'000;
constexpr std::size_t indexed_output_bytes = 2000;
constexpr std::size_t running_output_bytes = 2000;

std::string job_lane(JobId id) { return "job " + id.str(); }

ToolResult await(Context& context, const Call& call, JobId job, Duration wait) {
  context.change<Session>(call.session.id, [&](Session& session) { session.awaited_job = job; });
  set_alarm(context, {AlarmKind::end_wait, call.session.id.value()}, context.now() + wait);
  return pending;
}

void finish_job(Context& context, JobId id, const JobOutcome& outcome) {
  const Job job = record_outcome(context, id, outcome);
  const auto session = context.store.get<Session>(context.store.get<Ticket>(job.ticket).session);
  if (session.awaited_job == id) {
    return finish_call(context, {session.id, session.serial},
                       dump_json(describe_job(job, room_left(context, session))));
  }
  Json line = describe_job(job, inline_bytes(context, session.role));
  line["command"] = sketch_job(job).at("command");
  add_input(context, {.session = session.id, .kind = InputKind::job, .line = dump_json(line)});
}

}  // namespace

ToolResult start_tool(Context& context, const Call& call) {
  const std::string command = call.text("command");
  if (trim(command).empty()) return refuse("`command` is empty.");
  if (command.size() > max_command_bytes || command.contains('\0')) {
    return refuse(fmt::format("a command holds at most {} bytes, and no NUL.", max_command_bytes),
                  "Write a script with `write_file` and run that.");
  }
  if (!call.text("machine").empty())
    return refuse("there is no other machine.", "Leave `machine` out.");
  if (context.store.running_jobs(call.session.ticket).size() >= max_running_jobs) {
    return refuse(fmt::format("{} jobs are already running.", max_running_jobs),
                  "Wait for one, or `stop` one.");
  }
  const std::chrono::seconds wish{call.number("timeout_seconds")};
  Job job{.ticket = call.session.ticket,
          .command = command,
          .timeout = wish > 0s ? std::min(wish, longest_timeout) : default_timeout,
          .started_at = context.now()};
  context.store.insert(job);
  enqueue(context, job_lane(job.id), effect::RunJob{job.id}, job.ticket);
  return await(context, call, job.id, context.settings.inline_wait);
}

ToolResult stop_tool(Context& context, const Call& call) {
  const auto job = context.store.find<Job>(JobId::parse(call.text("job")).value_or(JobId{}));
  if (!job || job->ticket != call.session.ticket) {
    return refuse(fmt::format("you have no job `{}`.", clip(call.text("job"), 40)));
  }
  if (!job->running) return answer(dump_json(describe_job(*job, call.room)));
  enqueue(context, "stop " + job->id.str(), effect::StopJob{job->id}, job->ticket);
  return await(context, call, job->id, stop_wait);
}

void end_wait(Context& context, SessionId id) {
  const auto session = context.store.get<Session>(id);
  if (!session.awaited_job) return;
  auto job = context.store.get<Job>(session.awaited_job);
  const std::size_t room = std::min(room_left(context, session), running_output_bytes);
  const OutputPage page = context.ports.machine.output(job.id, 0, room);
  job.output = page.text;
  job.output_bytes = page.total_bytes;
  finish_call(context, {id, session.serial}, dump_json(describe_job(job, room)));
}

std::string searchable_text(const Job& job) {
  return head_and_tail(job.command + "\n" + job.output, indexed_output_bytes);
}

Job record_outcome(Context& context, JobId id, const JobOutcome& outcome) {
  const auto job = context.change<Job>(id, [&](Job& stored) {
    stored.running = false;
    stored.exit_code = outcome.exit_code;
    stored.ending = outcome.ending;
    stored.output = outcome.output;
    stored.output_bytes = outcome.output_bytes;
    stored.refused_hosts = outcome.refused_hosts;
    stored.ended_at = context.now();
  });
  context.store.index(Searchable::job, id.value(), searchable_text(job));
  return job;
}

void abandon_jobs(Context& context, const Ticket& ticket, const std::string& why) {
  for (const Job& running : context.store.running_jobs(ticket.id)) {
    const Job job = record_outcome(context, running.id, {.ending = "killed, because " + why});
    add_input(context, {.session = ticket.session,
                        .kind = InputKind::job,
                        .wakes = false,
                        .line = dump_json(describe_job(job, 0))});
  }
}

void perform(Context& context, const Attempt& attempt, const effect::RunJob& effect) {
  const auto job = context.store.get<Job>(effect.job);
  const std::size_t room = inline_bytes(context, SessionRole::worker);
  const auto ended = [&context, attempt, effect](JobOutcome outcome) {
    attempt.finish([&context, effect, outcome = std::move(outcome)] {
      finish_job(context, effect.job, outcome);
    });
  };
  if (attempt.doubtful()) {
    const OutputPage page = context.ports.machine.output(job.id, 0, room);
    return ended({.ending = "interrupted by a restart of the system. It may have done part of its "
                            "work, and was not run again.",
                  .output = page.text,
                  .output_bytes = page.total_bytes});
  }
  context.ports.machine.run(
      workspace_of(context, context.store.get<Ticket>(job.ticket)),
      {job.id, job.command, job.timeout, room}, [ended](Result<JobOutcome> outcome) {
        if (outcome) return ended(std::move(*outcome));
        const bool lost = outcome.error().kind == ErrorKind::uncertain;
        ended({.ending = (lost ? "interrupted, with an unknown outcome: " : "not run: ") +
                         outcome.error().message()});
      });
}

void perform(Context& context, const Attempt& attempt, const effect::StopJob& effect) {
  context.ports.machine.stop(effect.job);
  attempt.finish([] {});
}

}  // namespace superagent::engine
