#pragma once

#include <string>

#include "sessions/toolbox.hpp"

// Acts on issues that a person must see first. One question shows all that are left of the reply,
// and one "yes" allows just those. The call waits meanwhile, and its ticket holds no slot.
namespace superagent::engine {

// What allowed people have said to the ticket, and its worker has read.
std::vector<TriggerRecord> words_to(Context& context, const Ticket& ticket);

// The ticket's thread with the fewest readers of all that its worker has read.
ThreadRecord narrowest_thread(Context& context, const Ticket& ticket);

// `why` completes "I ask first, since …".
Result<> ask_consent(Context& context, const Call& call, const std::string& why);

// Lets the act that waits go on. False if there is none.
bool consent(Context& context, const Ticket& ticket);
// For the word "yes". False if nothing waits for it from this sender in this thread.
bool consent(Context& context, const TriggerRecord& request);

// Refuses the call that waits, if other words have come. Says whether it did.
bool give_up_consent(Context& context, const Session& session);

}  // namespace superagent::engine
