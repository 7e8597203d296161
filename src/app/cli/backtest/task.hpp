#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "superagent/domain/ticket.hpp"

namespace superagent::app::backtest {

// Where a task's text comes from.
BOOST_DEFINE_ENUM_CLASS(Origin, issue, commit_message, file)

// A past fix, to be made again.
struct Task {
  std::string id;      // The commit, or a file's `instance_id`.
  std::string commit;  // The real fix, with its tests.
  std::string parent;
  Time begun_at{};  // When its first commit was written.
  std::string title;
  std::string text;  // All that a worker is told.
  Origin origin = Origin::commit_message;
  std::vector<std::string> tests;  // Paths.
  std::string patch;
  bool needs_new_names = false;  // Its tests cannot even be loaded without the fix.
  std::string unscorable;        // Why, if so.

  std::string label() const { return origin == Origin::file ? id : id.substr(0, 8); }
};

// How far a run has come.
BOOST_DEFINE_ENUM_CLASS(Score, resolved, unresolved,
                        unscored,    // It has ended, and the tests cannot tell.
                        unfinished)  // The next backtest takes it up.

struct Passage {
  std::string speaker;
  std::string text;
};

// What one worker made of one task.
struct Attempt {
  Score score = Score::unfinished;
  std::string remark;
  Spend spend;
  double seconds = 0;
  std::string patch;   // What it published.
  std::string output;  // Of the tests that failed on that.
  std::vector<Passage> transcript;

  bool is_scored() const { return score == Score::resolved || score == Score::unresolved; }
};

// The commits that gave no task, counted by the reason.
using Skipped = std::map<std::string, int>;

struct Results {
  std::string repository;
  std::vector<Task> tasks;
  Skipped skipped;
  std::vector<std::string> variants;
  std::vector<std::vector<Attempt>> attempts;  // By variant, then by task.
  std::vector<std::string> records;  // The files from which the next backtest would go on.
};

}  // namespace superagent::app::backtest
