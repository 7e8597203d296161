#pragma once

#include <string>

#include "sessions/toolbox.hpp"

// Jobs and file calls on someone's own computer: who may make them, and how they wait for it.
namespace superagent::engine {

// Refuses unless the call has a place to run: the workspace, or a machine that it may visit.
Result<> check_place(Context& context, const Call& call);
// What the machine is told. An empty name stands for the session's workspace.
Workspace place_of(Context& context, const Session& session, const std::string& machine);

// The wait at the head of `lane`, if its machine has not answered.
std::optional<EffectRecord> stranded_in(Context& context, const std::string& lane);
// Refuses the file call that waits for an offline machine. Says whether there was one.
bool give_up_visit(Context& context, const Session& session);
// Frees the slot of a ticket that can do nothing until a machine is back.
void yield_if_stranded(Context& context, TicketId id);

}  // namespace superagent::engine
