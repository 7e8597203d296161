#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"

// A repository's instructions, which each session of a ticket is given once.
namespace superagent::engine {

// As plain text, in about `room` bytes. Long ones are cut, and say how to read the rest.
std::string describe_instructions(const Ticket& ticket, const std::vector<InstructionFile>& files,
                                  std::size_t room);

// The paths of the files for all work, and of those for `paths`, that the session has not been
// given.
std::vector<std::string> unseen_instructions(Context& context, SessionId id,
                                             const std::vector<std::string>& paths);
// The session gets those with its next request.
void note_paths(Context& context, SessionId id, const std::vector<std::string>& paths);

// For that request. Empty if there are none.
std::string take_due_instructions(Context& context, SessionId id);
// Adds those that it has been given to the `lines` for a compacted session.
void restate_instructions(Context& context, SessionId id, std::vector<std::string>& lines);

}  // namespace superagent::engine
