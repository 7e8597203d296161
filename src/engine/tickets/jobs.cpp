#include "tickets/jobs.hpp"

#include <algorithm>

#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/describe.hpp"
#include "present/input_line.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {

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

void note_shown(Context& context, JobId id, const OutputPage& page) {
  const std::int64_t start = page.next_offset - std::ssize(page.text);
  // A last line with no end may yet be rewritten, as a progress bar is.
  const auto end = start + static_cast<std::int64_t>(page.text.rfind('\n') + 1);
  context.change<Job>(id, [&](Job& job) {
    if (job.running && start <= job.shown_bytes) job.shown_bytes = std::max(job.shown_bytes, end);
  });
}

Json describe_rest(Job job, std::size_t room) {
  // Of a long output only the two ends are at hand, with a mark between them.
  const std::int64_t size = std::ssize(job.output);
  const auto shown = std::min(
      job.shown_bytes, job.output_bytes > size ? std::max<std::int64_t>(size / 2 - 50, 0) : size);
  job.output = std::string{tail(job.output, static_cast<std::size_t>(size - shown))};
  Json line = describe_job(job, room);
  if (shown > 0) line["offset"] = shown;
  return line;
}

void abandon_job(Context& context, JobId id, const std::string& why) {
  if (const auto run = context.store.first_in_lane(job_lane(id))) retire(context, run->id);
  const Job job = record_outcome(context, id, {.ending = "killed, because " + why});
  add_input(context, {.session = job.session,
                      .kind = InputKind::job,
                      .wakes = false,
                      .line = input_line(describe_job(job, 0))});
}

void interrupt_subagent(Context& context, const Job& job, const std::string& why) {
  for (const EffectRecord& record : context.store.effects_of(job.ticket)) {
    if (record.lane == session_lane(job.subagent) || record.lane == visit_lane(job.subagent)) {
      retire(context, record.id);
    }
  }
  interrupt_session(context, job.subagent, why);
}

}  // namespace superagent::engine
