#include "worker/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/queue.hpp"
#include "present/describe.hpp"
#include "present/input_line.hpp"
#include "present/room.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "tickets/jobs.hpp"
#include "tickets/pool.hpp"
#include "worker/tools.hpp"
#include "worker/touched_paths.hpp"
#include "worker/visits.hpp"

namespace superagent::engine {
namespace {

constexpr std::chrono::seconds default_timeout = 30min;
constexpr std::chrono::seconds longest_timeout = 24h;
constexpr Duration stop_wait = 10s;
// Long enough to see a server fail on a typing mistake.
constexpr Duration background_wait = 500ms;
constexpr std::size_t max_running_jobs = 32;
constexpr std::size_t max_command_bytes = 100'000;
constexpr std::size_t running_output_bytes = 2000;

void await(Context& context, const Call& call, JobId job, Duration wait) {
  context.change<Session>(call.session.id, [&](Session& session) { session.awaited_job = job; });
  set_alarm(context, {AlarmKind::end_wait, call.session.id.value()}, context.now() + wait);
}

// A check or a bot can wait until the reply's calls have ended.
bool has_person_spoken(Context& context, const Session& session) {
  return std::ranges::any_of(
      context.store.inputs(session.id, InputState::unread), [&](const Input& input) {
        return input.kind == InputKind::note ||
               (input.trigger &&
                context.store.get<TriggerRecord>(input.trigger).role == Role::allowed);
      });
}

bool runs_in_background(Context& context, const Session& session) {
  return flag_at(awaited_call(context, {session.id, session.serial}).arguments, "background");
}

void answer_while_running(Context& context, const Session& session, const OutputPage& page,
                          std::size_t room) {
  auto job = context.store.get<Job>(session.awaited_job);
  job.output = page.text;
  job.output_bytes = page.total_bytes;
  Json line = describe_job(job, room);
  if (job.shown_bytes > 0) line["offset"] = job.shown_bytes;
  note_shown(context, job.id, page);
  if (stranded_in(context, job_lane(job.id))) {
    line["waiting"] =
        "The machine is offline. The job starts when it is back, however long that takes. To wait, "
        "reply with a word and no tool call: the system tells the requester why. A final `report` "
        "would cancel the job.";
  }
  if (!runs_in_background(context, session))
    mark_step(context, session.id, StepOutcome::interrupted);
  finish_call(context, {session.id, session.serial}, result_of(line));
}

Next miss_machine(Context& context, const Job& job, const Error& error) {
  if (!job.machine.empty()) return go_on(effect::Reach{job.machine, job.id});
  finish_job(context, job.id, {.ending = "not run: the machine was offline. Start it again."});
  lose_machine(context, job.ticket, error);
  return finished;
}

}  // namespace

void finish_job(Context& context, JobId id, const JobOutcome& outcome) {
  const Job job = record_outcome(context, id, outcome);
  const auto session = context.store.get<Session>(job.session);
  if (session.awaited_job == id) {
    const Call call = awaited_call(context, {session.id, session.serial});
    if (call.name == "start" && job.exit_code != 0) {
      mark_step(context, session.id, StepOutcome::failed);
    }
    return finish_call(context, call.ref, result_of(describe_rest(job, call.room)));
  }
  Json line = describe_rest(job, inline_bytes(context, session.role));
  line["command"] = sketch_job(job).at("command");
  add_input(context, {.session = session.id, .kind = InputKind::job, .line = input_line(line)});
}

void stop_job(Context& context, const Job& job) {
  if (job.subagent) return stop_subagent(context, job);
  const auto run = context.store.first_in_lane(job_lane(job.id));
  const bool may_have_begun = !run || (std::holds_alternative<effect::RunJob>(run->effect) &&
                                       (run->state == EffectState::running || run->doubtful));
  if (may_have_begun) {
    return enqueue(context, "stop " + job.id.str(), effect::StopJob{job.id}, job.ticket);
  }
  retire(context, run->id);
  finish_job(context, job.id, {.ending = "stopped before it began"});
}

ToolResult start_tool(Context& context, const Call& call) {
  const std::string command = call.text("command");
  if (trim(command).empty()) return refuse("`command` is empty.");
  if (command.size() > max_command_bytes || command.contains('\0')) {
    return refuse(fmt::format("a command holds at most {} bytes, and no NUL.", max_command_bytes),
                  "Write a script with `write_file` and run that.");
  }
  if (const auto fine = check_place(context, call); !fine) return std::unexpected{fine.error()};
  if (context.store.running_jobs(call.session.ticket).size() >= max_running_jobs) {
    return refuse(fmt::format("{} jobs are already running.", max_running_jobs),
                  "Wait for one, or `stop` one.");
  }
  note_touched_paths(context, call);
  const std::chrono::seconds wish{call.number("timeout_seconds")};
  Job job{.ticket = call.session.ticket,
          .session = call.session.id,
          .machine = call.text("machine"),
          .command = command,
          .timeout = wish > 0s ? std::min(wish, longest_timeout) : default_timeout,
          .started_at = context.now()};
  context.store.insert(job);
  enqueue(context, job_lane(job.id),
          job.machine.empty() ? Effect{effect::RunJob{job.id}} : effect::Reach{job.machine, job.id},
          job.ticket);
  const Duration wait = context.settings.inline_wait;
  await(context, call, job.id,
        flag_at(call.arguments, "background") ? std::min(wait, background_wait) : wait);
  return pending;
}

ToolResult stop_tool(Context& context, const Call& call) {
  const auto job = context.store.find<Job>(JobId::parse(call.text("job")).value_or(JobId{}));
  if (!job || job->session != call.session.id) {
    return refuse(fmt::format("you have no job `{}`.", clip(call.text("job"), 40)));
  }
  if (!job->running) {
    // Its output has come, or is on its way as an input.
    Json line = sketch_job(*job);
    line.erase("command");
    line.update({{"type", "job"}, {"note", "It had already ended."}});
    return answer(input_line(line));
  }
  // First, since it may end at once.
  await(context, call, job->id, stop_wait);
  stop_job(context, *job);
  return pending;
}

void end_wait(Context& context, const Attempt& attempt, SessionId id) {
  const auto session = context.store.get<Session>(id);
  if (!session.awaited_job) return attempt.finish([] {});
  const std::size_t room = std::min(room_left(context, session), running_output_bytes);
  const auto job = context.store.get<Job>(session.awaited_job);
  attempt.finish(
      [&context, session, room, page = attempt.machine().output(job.id, job.shown_bytes, room)] {
        answer_while_running(context, session, page, room);
      });
}

void end_wait_early(Context& context, const Session& session) {
  if (!session.awaited_job) return;
  const bool has_reason =
      has_person_spoken(context, session) || stranded_in(context, job_lane(session.awaited_job));
  if (!has_reason || runs_in_background(context, session)) return;
  set_alarm(context, {AlarmKind::end_wait, session.id.value()}, context.now());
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
    const OutputPage page = attempt.machine().output(job.id, 0, room);
    return ended({.ending = "interrupted by a restart of the system. It may have done part of its "
                            "work, and was not run again.",
                  .output = page.text,
                  .output_bytes = page.total_bytes});
  }
  attempt.machine().run(
      place_of(context, context.store.get<Session>(job.session), job.machine),
      {job.id, job.command, job.timeout, room},
      [&context, attempt, job, ended](Result<JobOutcome> outcome) {
        if (outcome) return ended(std::move(*outcome));
        const Error& error = outcome.error();
        if (error.kind == ErrorKind::offline) {
          return attempt.finish(
              [&context, job, error] { return miss_machine(context, job, error); });
        }
        const bool lost = error.kind == ErrorKind::uncertain;
        ended({.ending = (lost ? "interrupted, with an unknown outcome: " : "not run: ") +
                         error.message()});
      });
}

void perform(Context&, const Attempt& attempt, const effect::StopJob& effect) {
  attempt.machine().stop(effect.job);
  attempt.finish([] {});
}

}  // namespace superagent::engine
