#pragma once

#include "superagent/ports/forge.hpp"
#include "superagent/ports/machine.hpp"
#include "task.hpp"

namespace superagent::app::backtest {

BOOST_DEFINE_ENUM_CLASS(Fitness, fit,
                        needs_new_names,  // Fit, but its tests cannot be loaded without the fix.
                        passes_before, flaky,
                        fails_after,  // With the real fix.
                        not_built)

struct Screening {
  Fitness fitness = Fitness::fit;
  std::string output;  // If the real fix fails.
};

// Runs the real fixes' tests, in sandboxes that no worker has. A verdict takes two runs that agree.
class Grader {
 public:
  Grader(Machine& machine, std::string repository, Checkout checkout, Recipe recipe)
      : machine_{machine},
        repository_{std::move(repository)},
        checkout_{std::move(checkout)},
        recipe_{std::move(recipe)} {}

  void screen(const Task& task, Done<Screening> done);
  // Of `commit`, with the real fix's version of each of `tests`. Sets `score`, `remark` and
  // `output`.
  void score(const Task& task, const std::string& commit, const std::vector<std::string>& tests,
             Attempt attempt, Done<Attempt> done);

 private:
  struct Runs {
    JobOutcome first;
    bool agree = true;
    bool pass() const { return agree && first.exit_code == 0; }
  };

  // On the real fix, or on a part of it.
  void test(const Task& task, const std::optional<PartialChange>& part, Done<JobOutcome> done);
  void test_twice(const Task& task, const std::optional<PartialChange>& part, Done<Runs> done);

  Machine& machine_;
  std::string repository_;
  Checkout checkout_;
  Recipe recipe_;
  std::int64_t jobs_ = 0;
  Duration longest_pass_{};
};

}  // namespace superagent::app::backtest
