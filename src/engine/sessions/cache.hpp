#pragma once

#include <vector>

#include "core/attempt.hpp"

// Paying less for a history that the provider caches.
namespace superagent::engine {

// The messages in view, as the model is shown them.
std::vector<Message> history_of(Context& context, const Session& session);

// After a request that was sent at `sent` and held the whole history.
void note_cached(Context& context, SessionId id, Time sent);
// While a worker waits for its own job, repeats its last request before the provider forgets it.
void keep_warm(Context& context, const Attempt& attempt, SessionId id);

// For a session that a new message wakes. If the cache has lapsed, all of the history is paid for
// afresh anyway, so this is the one moment at which it can change for free.
void shorten_if_cold(Context& context, const Session& session);
// For a Router that has settled all. Each input brings its own background, so all but the last few
// turns are worth less than they cost, and need no summary.
void drop_old_turns(Context& context, const Session& session);

}  // namespace superagent::engine
