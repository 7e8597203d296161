#pragma once

#include "grader.hpp"
#include "history.hpp"
#include "meter.hpp"
#include "variant.hpp"

namespace superagent::app::backtest {

struct Plan {
  const std::vector<Variant>& variants;
  std::filesystem::path
      folder;  // Gets one for each run. What an earlier backtest left is taken up.
  int jobs = 1;
};

enum class Stop { finished, at_cap, failing, interrupted };

// Has each variant work on each of `results.tasks`, side by side, and fills in `results.attempts`.
// Runs the loop until that is over, or something else stops it.
Stop work_through(os::Loop& loop, const Plan& plan, History& history, Grader& grader, Meter& meter,
                  Results& results);

}  // namespace superagent::app::backtest
