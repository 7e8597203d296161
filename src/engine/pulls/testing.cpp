#include "pulls/testing.hpp"

#include <fmt/core.h>

#include <map>
#include <memory>

#include "core/queries.hpp"
#include "present/describe.hpp"
#include "present/room.hpp"
#include "present/wording.hpp"
#include "pulls/proof.hpp"
#include "pulls/second_look.hpp"
#include "sessions/session.hpp"
#include "sessions/toolbox.hpp"
#include "superagent/base/text.hpp"
#include "tickets/jobs.hpp"
#include "tickets/workspace.hpp"

namespace superagent::engine {
namespace {

constexpr Duration test_timeout = 60min;
// The fault that a change mends may be a hang.
constexpr Duration least_time_on_base = 1min;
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
  if (effect.proof) {
    lines.push_back(
        proof_from_runs(context.store.get<Job>(effect.job),
                        record_outcome(context, effect.proof, outcomes.at(effect.proof)),
                        record_outcome(context, effect.control, outcomes.at(effect.control))));
  }
  if (!effect.remarks.empty()) lines.push_back(effect.remarks);
  publication.tests_failed = !failed.empty();
  publication.evidence = join(lines, "\n\n");

  const Ticket ticket = ticket_of(context, effect.call);
  const std::string red = publication.tests_failed ? publication.commit : "";
  context.change<Ticket>(ticket.id, [&](Ticket& stored) { stored.red_commit = red; });
  if (!red.empty() && red != ticket.red_commit) {
    refuse_red(context, effect, failed);
    return finished;
  }
  if (red.empty() && effect.proof && outcomes.at(effect.proof).exit_code == 0 &&
      context.store.add_topic(ticket.id, "proof")) {
    finish_call(context, effect.call,
                refuse("nothing was pushed yet: `test` also passes on the base with your changed "
                       "tests and none of your other changes.",
                       "Make a test fail without them, and publish again. If none should, as "
                       "after a refactoring, just publish again."));
    return finished;
  }
  return take_second_look(context, effect.call, publication);
}

// Without a `change`, nothing is proved.
Next begin_runs(Context& context, CallRef call, const Publication& publication,
                const std::optional<Change>& change) {
  const RepositorySettings& settings = context.settings.of(ticket_of(context, call).repository);
  const std::string& test = settings.recipe.test;
  effect::Verify effect{call, publication, add_job(context, call, test),
                        add_job(context, call, settings.recipe.lint)};
  if (change) {
    effect.publication.owners = change->owners;
    const ChangedTests tests = tests_of(*change, settings.test_paths);
    effect.remarks = tests_to_check(tests);
    if (effect.job && is_provable(*change, tests)) {
      effect.proof = add_job(context, call, test);
      effect.control = add_job(context, call, test);
      effect.tests = {change->base, tests.paths};
    } else if (effect.job) {
      effect.remarks = trim(proof_from_diff(tests) + "\n\n" + effect.remarks);
    }
  } else if (effect.job && !in_place(ticket_of(context, call))) {
    effect.remarks = "**Proof:** none, since the diff could not be read.";
  }
  return effect.job || effect.lint ? go_on(effect) : judge_tests(context, effect, {});
}

}  // namespace

Next begin_tests(Context& context, CallRef call, const Publication& publication) {
  // Most of that change is its author's.
  if (in_place(ticket_of(context, call))) return begin_runs(context, call, publication, {});
  return go_on(effect::PlanTests{call, publication});
}

void perform(Context& context, const Attempt& attempt, const effect::PlanTests& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  attempt.forge(context.store, ticket.repository)
      .show_change(ticket.repository, effect.publication.commit, ticket.base_branch,
                   [&context, attempt, effect](const Result<Change>& change) {
                     if (!change && change.error().kind != ErrorKind::permanent)
                       return attempt.fail(change.error());
                     attempt.finish([&context, effect, change] {
                       return begin_runs(context, effect.call, effect.publication,
                                         change ? std::optional{*change} : std::nullopt);
                     });
                   });
}

void perform(Context& context, const Attempt& attempt, const effect::Verify& effect) {
  Workspace workspace = workspace_of(context, ticket_of(context, effect.call));
  workspace.commit = effect.publication.commit;
  const auto done = attempt.then<Outcomes>([&context, effect](const Outcomes& outcomes) {
    return judge_tests(context, effect, outcomes);
  });
  const auto limit_runs_on_base = [&context, attempt, effect, began = context.now()](bool passed) {
    const Duration left = std::max(least_time_on_base, 2 * (context.now() - began));
    for (const JobId id : {effect.proof, effect.control})
      passed ? attempt.machine().stop_after(id, left) : attempt.machine().stop(id);
  };
  std::vector<Job> jobs;
  for (const JobId id : {effect.job, effect.lint, effect.proof, effect.control}) {
    if (id) jobs.push_back(context.store.get<Job>(id));
  }
  const auto all = std::make_shared<Result<Outcomes>>();
  const auto left = std::make_shared<std::size_t>(jobs.size());
  for (const Job& job : jobs) {
    if (job.id == effect.proof) workspace.partial = effect.tests;
    if (job.id == effect.control) workspace.partial = {effect.tests.base, {}};
    // Its workspace is thrown away, so a run that a restart cut short can be repeated. But tests
    // that keep killing the hand count as failed.
    attempt.machine().verify(
        workspace, {job.id, job.command, job.timeout, inline_bytes(context, SessionRole::worker)},
        [=, id = job.id, gives_up = attempt.failures() > 1](Result<JobOutcome> outcome) {
          if (!outcome && (outcome.error().kind == ErrorKind::permanent ||
                           (gives_up && outcome.error().kind == ErrorKind::uncertain))) {
            outcome = JobOutcome{.ending = outcome.error().cause};
          }
          if (id == effect.job && effect.proof)
            limit_runs_on_base(outcome && outcome->exit_code == 0);
          if (!outcome) *all = std::unexpected{outcome.error()};
          if (*all) (**all)[id] = *outcome;
          if (--*left == 0) done(*all);
        });
  }
}

}  // namespace superagent::engine
