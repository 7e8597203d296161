#pragma once

#include "core/context.hpp"

// Publications that go out only once a person has said yes. The `publish` call waits meanwhile, and
// its ticket holds no slot.
namespace superagent::engine {

// Nobody can vouch for what they were not shown, so more than this is refused.
inline constexpr std::size_t max_shown_bytes = 24'000;

// A "yes" answers the last thing that we said in its thread, if that could be read by then.
std::optional<Ticket> ticket_answered_by(Context& context, const TriggerRecord& yes);

// If its worker has read private material, or it is a red commit for someone's own branch.
bool needs_approval(const Ticket& ticket, const Publication& publication);

// Lets the publication that waits go on. False if there is none.
bool approve(Context& context, const Ticket& ticket);
// For the word "yes". False if nothing waits for it from this sender in this thread.
bool approve(Context& context, const TriggerRecord& request);

// Refuses the call that waits, if other words have come. Says whether it did.
bool give_up_approval(Context& context, const Session& session);

}  // namespace superagent::engine
