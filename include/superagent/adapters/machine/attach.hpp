#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "superagent/os/stream.hpp"
#include "superagent/ports/machine.hpp"

namespace superagent::machine {

struct WindowSize {
  int rows = 24;
  int columns = 80;
};

// A program to talk to: a coding agent, or an operator's shell.
struct Program {
  std::string command;  // For bash, in the workspace root, with a job's environment and limits.
  std::map<std::string, std::string> environment;  // Added to that.
  std::optional<WindowSize> terminal;
  // Ports on the sandbox's 127.0.0.1, each with what takes its connections while the program runs.
  std::map<std::uint16_t, std::function<void(os::StreamPtr)>> port_handlers;
  // Told once how it ended, with the tail of its standard error if it has no terminal. The stream
  // may still hold output then, and ends after it.
  std::function<void(const std::string& ending)> on_end;
};

// Destroying this ends the program, and nothing is called back after that.
class Attachment {
 public:
  virtual ~Attachment() = default;

  // Its standard input and output, or its terminal.
  virtual os::StreamPtr stream() = 0;
  virtual void resize(WindowSize size) = 0;
};

class Host : public Machine {
 public:
  // Opens the workspace if that is needed. The program ends with the sandbox, if not before.
  virtual void attach(const Workspace& workspace, Program program,
                      Done<std::shared_ptr<Attachment>> done) = 0;
  // Sees to it that `workspace.machine` has a snapshot that is good for the trusted commit. It is
  // for no ticket, and only one call for a machine may be under way.
  virtual void refresh(const Workspace& workspace, Done<> done) = 0;
};

}  // namespace superagent::machine
