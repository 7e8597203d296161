#pragma once

#include <filesystem>

#include "superagent/domain/change.hpp"
#include "superagent/os/process.hpp"
#include "task.hpp"

namespace superagent::app::backtest {

// A mirror with the repository's whole history, the future of each task included. No worker sees
// it.
class History {
 public:
  History(os::Loop& loop, std::filesystem::path mirror, std::string branch)
      : loop_{loop}, mirror_{std::move(mirror)}, branch_{std::move(branch)} {}

  // These four run the loop until git has answered.
  // The branch's own commits, newest first, each with its first parent.
  Result<std::vector<Task>> commits(int limit);
  Result<Change> change_of(const Task& task);
  // Fills in its title, its text and when it was begun, from its messages.
  Result<> read_messages(Task& task);
  // A commit that is the same each time.
  Result<std::string> commit_patches(const std::string& parent,
                                     const std::vector<std::string>& patches);

  // Makes a repository whose refs end at `commit`. It borrows our objects, but a fetch from it gets
  // only what those refs lead to. Safe to repeat, which keeps what was pushed there.
  void make_past(const std::filesystem::path& past, const std::string& commit, Done<> done);
  // Brings `commit` over from there, and gives how it differs from `parent`.
  void take_work(const std::filesystem::path& past, const std::string& parent,
                 const std::string& commit, Done<Change> done);
  // For `git apply`.
  void patch_between(const std::string& from, const std::string& to, Done<std::string> done);

 private:
  using Arguments = std::vector<std::string>;
  void run(const os::Command& command, std::string input, Done<std::string> done);
  void git(Arguments arguments, Done<std::string> done);
  Result<std::string> ask(Arguments arguments, std::string input = {});
  void read_change(const std::string& from, const std::string& to, Done<Change> done);

  os::Loop& loop_;
  std::filesystem::path mirror_;
  std::string branch_;
};

}  // namespace superagent::app::backtest
