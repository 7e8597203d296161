#include "pulls/testing.hpp"

#include <fmt/core.h>

#include <map>
#include <memory>

#include "core/queries.hpp"
#include "present/describe.hpp"
#include "present/wording.hpp"
#include "present/room.hpp"
#include "pulls/second_look.hpp"
#include "sessions/session.hpp"
#include "sessions/toolbox.hpp"
#include "superagent/base/text.hpp"
#include "tickets/jobs.hpp"
#include "tickets/workspace.hpp"

namespace superagent::engine {
namespace {

constexpr Duration test_timeout = 60min;
constexpr const char* no_tests =
    "**Tests:** superagent ran none itself, as no `test` command is configured. Any run that is "
    "described above is the worker's own account.";

using Outcomes = std::map<JobId, JobOutcome>;

JobId add_job(Context& context, CallRef call, const std::string& command) {
  if (command.empty()) return {};
  Job job{.ticket = ticket_of(context, call).id,
          .session = call.session,
          .command = command,
          .timeout = test_timeout,
          .started_at = context.now()};
  context.store.insert(job);
  return job.id;
}

// All from the daemon's own knowledge, and nothing from the job's output.
std::string evidence_of(std::string_view label, const Job& job, const std::string& commit) {
  const auto command = first_words(job.command, 500);
  if (!job.exit_code) {
    return fmt::format("**{} failed:** `` {} `` did not finish on {} ({}).", label, command, commit,
                       first_words(job.ending, 200));
  }
  return fmt::format(
      "**{} {}:** `` {} `` ended with exit code {} on {}, run by superagent in a fresh sandbox.{}",
      label, *job.exit_code == 0 ? "passed" : "failed", command, *job.exit_code, commit,
      job.ending.empty() ? "" : " **Caveat:** " + job.ending);
}

void refuse_red(Context& context, const effect::Verify& effect, const std::vector<Job>& failed) {
  const std::size_t room = room_left(context, context.store.get<Session>(effect.call.session));
  std::vector<std::string> outputs;
  for (const Job& job : failed)
    outputs.push_back(result_of(describe_job(job, room * 3 / 4 / failed.size())));
  finish_call(context, effect.call,
              refuse(fmt::format(
                  "nothing was pushed: the {} on your commit, in a fresh checkout. Fix that "
                  "and publish again. If you cannot, publishing the same commit again {}.\n{}",
                  failed.size() > 1            ? "`test` and `lint` commands fail"
                  : failed[0].id == effect.job ? "`test` command fails"
                                               : "`lint` command fails",
                  in_place(ticket_of(context, effect.call))
                      ? "asks the people on the pull request if they want it"
                      : "makes a draft that says so",
                  join(outputs, "\n"))));
}

Next judge_tests(Context& context, const effect::Verify& effect, const Outcomes& outcomes) {
  Publication publication = effect.publication;
  std::vector<std::string> lines;
  std::vector<Job> failed;
  if (!effect.job) lines.emplace_back(no_tests);
  for (const JobId id : {effect.job, effect.lint}) {
    if (!id) continue;
    const Job job = record_outcome(context, id, outcomes.at(id));
    lines.push_back(evidence_of(id == effect.job ? "Tests" : "Lint", job, publication.commit));
    if (job.exit_code != 0) failed.push_back(job);
  }
  publication.tests_failed = !failed.empty();
  publication.evidence = join(lines, "\n\n");

  const Ticket ticket = ticket_of(context, effect.call);
  const std::string red = publication.tests_failed ? publication.commit : "";
  context.change<Ticket>(ticket.id, [&](Ticket& stored) { stored.red_commit = red; });
  if (red.empty() || red == ticket.red_commit)
    return take_second_look(context, effect.call, publication);
  refuse_red(context, effect, failed);
  return finished;
}

}  // namespace

Next begin_tests(Context& context, CallRef call, Publication publication) {
  const Recipe& recipe = context.settings.of(ticket_of(context, call).repository).recipe;
  const effect::Verify effect{call, std::move(publication), add_job(context, call, recipe.test),
                              add_job(context, call, recipe.lint)};
  return effect.job || effect.lint ? go_on(effect) : judge_tests(context, effect, {});
}

void perform(Context& context, const Attempt& attempt, const effect::Verify& effect) {
  Workspace workspace = workspace_of(context, ticket_of(context, effect.call));
  workspace.commit = effect.publication.commit;
  const auto done = attempt.then<Outcomes>([&context, effect](const Outcomes& outcomes) {
    return judge_tests(context, effect, outcomes);
  });
  std::vector<Job> jobs;
  for (const JobId id : {effect.job, effect.lint}) {
    if (id) jobs.push_back(context.store.get<Job>(id));
  }
  const auto all = std::make_shared<Result<Outcomes>>();
  const auto left = std::make_shared<std::size_t>(jobs.size());
  for (const Job& job : jobs) {
    // Its workspace is thrown away, so a run that a restart cut short can be repeated. But tests
    // that keep killing the hand count as failed.
    attempt.machine().verify(
        workspace, {job.id, job.command, job.timeout, inline_bytes(context, SessionRole::worker)},
        [=, id = job.id, gives_up = attempt.failures() > 1](Result<JobOutcome> outcome) {
          if (!outcome && (outcome.error().kind == ErrorKind::permanent ||
                           (gives_up && outcome.error().kind == ErrorKind::uncertain))) {
            outcome = JobOutcome{.ending = outcome.error().cause};
          }
          if (!outcome) *all = std::unexpected{outcome.error()};
          if (*all) (**all)[id] = *outcome;
          if (--*left == 0) done(*all);
        });
  }
}

}  // namespace superagent::engine
