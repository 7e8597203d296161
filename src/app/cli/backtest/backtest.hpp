#pragma once

#include "schedule.hpp"
#include "superagent/base/json.hpp"

namespace superagent::app::backtest {

struct Options {
  std::string repository;
  std::vector<std::string> changes;  // Each makes a variant.
  int tasks = 0;
  std::optional<std::vector<Json>> instances;  // In place of the history's own fixes.
  int jobs = 1;
};

// Where a repository's backtests keep their files.
std::filesystem::path folder_of(const Config& config, const std::string& repository);

struct Outcome {
  Results results;
  Stop stop = Stop::finished;
};

// Finds the tasks and has them worked on. It touches nothing outside that folder.
Result<Outcome> run_backtest(Config config, const Options& options, Meter& meter);

}  // namespace superagent::app::backtest
