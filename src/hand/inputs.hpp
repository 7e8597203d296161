#pragma once

#include <set>

#include "superagent/wire/messages.hpp"

namespace superagent::hand {

// A path outside the workspace, such as a compiler's, and what was there.
struct Stamp {
  std::string path;
  std::string state;
};
BOOST_DESCRIBE_STRUCT(Stamp, (), (path, state))

// All that a program's result may depend on. Paths in the checkout are relative to its root.
struct Inputs {
  bool whole_commit = true;         // It asked git, or could not be followed.
  std::vector<std::string> named;   // Read, written, examined or looked for in vain. Sorted.
  std::vector<std::string> listed;  // Folders. Sorted.
  std::vector<std::string> moved;   // With all that is below them. Sorted.
  std::vector<Stamp> system;

  // `changes` is what `git diff-tree -r -t -z` prints.
  bool are_touched_by(std::string_view changes) const;
  bool has_same_system() const;
};
BOOST_DESCRIBE_STRUCT(Inputs, (), (whole_commit, named, listed, moved, system))

// Collects the inputs from the paths that a program gives the kernel.
class InputRecorder {
 public:
  enum class Use { name, list, move };

  // Before the program starts. `checkout` has no link in it.
  explicit InputRecorder(std::string checkout);

  // Follows the absolute `path` as the kernel would for `process`. Each step is an input.
  void note(const std::string& path, Use use, int process);
  void note_whole_commit() { whole_commit_ = true; }
  Inputs inputs() const;

 private:
  void visit(const std::string& path, Use use);

  std::string checkout_;
  std::set<std::string, std::less<>> folders_;  // Those that the commit has.
  bool whole_commit_ = false;
  std::set<std::string> named_;
  std::set<std::string> listed_;
  std::set<std::string> moved_;
  std::set<std::string> system_;
};

}  // namespace superagent::hand
