#pragma once

#include "core/attempt.hpp"
#include "sessions/toolbox.hpp"

// From a worker's commit to a pull request: check, admit, test, review, push, propose.
namespace superagent::engine {

ToolResult publish_tool(Context& context, const Call& call);
// Holds the publication of a silent ticket, and else goes on to the push.
Next after_second_look(Context& context, CallRef call, const Publication& publication);
// What comes next for a commit that has been admitted and tested.
Effect step_towards_push(Context& context, CallRef call, const Publication& publication);
// Pushes what a silent ticket's `publish` held back, and then files `report`.
void release_publication(Context& context, const Call& call, const Ticket& ticket,
                         const std::string& report);

}  // namespace superagent::engine
