#include "grader.hpp"

#include "superagent/base/async.hpp"
#include "superagent/domain/changed_tests.hpp"

namespace superagent::app::backtest {
namespace {

constexpr Duration test_timeout = 60min;
// The fault that a fix mends may be a hang.
constexpr Duration least_patience = 2min;
constexpr std::size_t output_bytes = 6000;

}  // namespace

void Grader::test(const Task& task, const std::optional<PartialChange>& part,
                  Done<JobOutcome> done) {
  const Workspace workspace{.ticket = TicketId{1},
                            .repository = repository_,
                            .mirror = checkout_.mirror,
                            .branch = "backtest",
                            .commit = task.commit,
                            .trusted_commit = task.parent,
                            .author_name = checkout_.author_name,
                            .author_email = checkout_.author_email,
                            .recipe = recipe_,
                            .partial = part};
  const Duration timeout =
      part && longest_pass_ > 0ms ? std::max(least_patience, 5 * longest_pass_) : test_timeout;
  machine_.verify(workspace, {JobId{++jobs_}, recipe_.test, timeout, output_bytes},
                  then(done, [this, done, began = steady_now()](JobOutcome outcome) {
                    if (outcome.exit_code == 0)
                      longest_pass_ = std::max(longest_pass_, steady_now() - began);
                    done(std::move(outcome));
                  }));
}

void Grader::test_twice(const Task& task, const std::optional<PartialChange>& part,
                        Done<Runs> done) {
  test(task, part, then(done, [=, this](const JobOutcome& first) {
         if (first.ending.starts_with("not run")) return done(Runs{first});
         test(task, part, then(done, [=](const JobOutcome& second) {
                done(Runs{first, (first.exit_code == 0) == (second.exit_code == 0)});
              }));
       }));
}

void Grader::screen(const Task& task, Done<Screening> done) {
  using enum Fitness;
  test_twice(
      task, {}, then(done, [=, this](const Runs& after) {
        if (!after.agree) return done(Screening{flaky});
        if (!after.pass())
          return done(Screening{after.first.ending.starts_with("not run") ? not_built : fails_after,
                                after.first.output});
        test_twice(
            task, PartialChange{task.parent, task.tests}, then(done, [=](const Runs& before) {
              if (!before.agree) return done(Screening{flaky});
              if (before.pass()) return done(Screening{passes_before});
              done(Screening{
                  could_not_load(before.first.output, after.first.output) ? needs_new_names : fit});
            }));
      }));
}

void Grader::score(const Task& task, const std::string& commit,
                   const std::vector<std::string>& tests, Attempt attempt, Done<Attempt> done) {
  const auto give = [attempt, done](Score score, const char* remark,
                                    const std::string& output = {}) {
    Attempt scored = attempt;
    scored.score = score;
    scored.remark = remark;
    scored.output = output;
    done(std::move(scored));
  };
  test_twice(task, PartialChange{commit, tests}, then(done, [=, this](const Runs& ours) {
               if (!ours.agree)
                 return give(Score::unscored, "The tests passed only one of two runs.");
               if (ours.pass()) return give(Score::resolved, "");
               // The machine may have changed since the task was found fit.
               test(task, {}, then(done, [=](const JobOutcome& control) {
                      if (control.exit_code != 0)
                        return give(Score::unscored, "The real fix fails now too.", control.output);
                      give(Score::unresolved, "The real fix's tests fail on its change.",
                           ours.first.output);
                    }));
             }));
}

}  // namespace superagent::app::backtest
