#pragma once

#include "grader.hpp"
#include "history.hpp"
#include "superagent/base/json.hpp"
#include "trial.hpp"
#include "variant.hpp"

namespace superagent::app::backtest {

// Chooses the tasks. It asks no model, and runs the trial's loop while it waits.
class Finder {
 public:
  // What screening has shown is kept in `cache`.
  Finder(Trial& trial, History& history, Grader& grader, const Variant& variant,
         std::filesystem::path cache, int jobs);

  // The latest fixes that change code and tests, and whose tests fail before and pass after.
  // They begin at the commit `newest`, if the branch has it.
  Result<std::vector<Task>> in_history(int wanted, const std::string& newest);
  // Of a file in SWE-bench's form. One that cannot be scored here is still worked on.
  Result<std::vector<Task>> among(const std::vector<Json>& instances, int wanted);

  const Skipped& skipped() const { return skipped_; }

 private:
  Result<> read_change(Task& task);
  Result<std::optional<Task>> task_of(const Json& instance);
  Result<> screen(std::vector<Task>& tasks);
  void note(Task& task, const Screening& screening);
  Result<> read_issue(Task& task);
  std::string key_of(const Task& task) const;

  Trial& trial_;
  History& history_;
  Grader& grader_;
  const std::string repository_;
  const RepositorySettings& settings_;
  const std::filesystem::path cache_file_;
  const std::size_t jobs_;
  Json cache_;
  Json doubtful_ = Json::object();
  Skipped skipped_;
  int broken_in_a_row_ = 0;
  bool has_shown_output_ = false;
};

}  // namespace superagent::app::backtest
