#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "superagent/os/stream.hpp"

namespace superagent::os {

// Every child leads its own process group, inherits no descriptor but the standard three, and is
// killed if we die.
struct Command {
  std::vector<std::string> arguments;      // The first is looked up in PATH.
  std::map<std::string, std::string> env;  // Added to ours, unless `clear_env`.
  bool clear_env = false;
  std::string directory;
};

struct Exit {
  std::optional<int> code;  // None if a signal ended it.
  bool timed_out = false;
  bool truncated = false;  // `output` passed its limit, and the child was killed.
  std::string output;
  std::string errors;  // The last 64 KiB of standard error.

  bool ok() const { return code == 0; }
};

struct RunOptions {
  std::string input;
  Duration timeout = 60s;
  std::size_t max_output = std::size_t{64} << 20;
};

// Runs to the end. Fails (`needs_operator`) only if the program could not be started.
void run(Loop& loop, const Command& command, RunOptions options, Done<Exit> done);

// A long-lived child that is spoken to over its standard input and output.
class Child {
 public:
  // `ended` gets no `output`.
  static Result<std::unique_ptr<Child>> start(Loop& loop, const Command& command,
                                              std::function<void(Exit)> ended);
  // Kills the group.
  virtual ~Child() = default;

  virtual StreamPtr stdio() = 0;
  virtual void signal(int number) = 0;
};

// The full path of `program`, if PATH has it.
std::optional<std::string> find_program(const std::string& program);

}  // namespace superagent::os
