#pragma once

#include <optional>
#include <string>

#include "superagent/adapters/machine/attach.hpp"
#include "superagent/engine/takeover.hpp"

// What a take-over runs in the sandbox. The daemon itself never looks into a workspace.
namespace superagent::app::takeover {

// Records the commit and all files that git does not ignore, in the sandbox's home.
std::string recording_script(const Takeover& takeover);
// Prints what differs from that record, for the worker; nothing if nothing does.
std::string comparing_script(const Takeover& takeover);

// With a `terminal` it prompts; without one it reads commands, and its errors join its output.
machine::Program shell_of(TicketId ticket, std::optional<machine::WindowSize> terminal,
                          const std::string& terminal_name);

// Of a program that ended by itself, from what Program::on_end is told.
std::optional<int> exit_code_in(const std::string& ending);

// Gives the script's output, or why it could not start; nothing if it failed or took too long.
void run_script(os::Loop& loop, machine::Host& host, const Workspace& workspace, std::string script,
                Done<std::optional<std::string>> done);

}  // namespace superagent::app::takeover
