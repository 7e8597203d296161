#pragma once

#include <string>

#include "superagent/base/error.hpp"
#include "superagent/base/json_fwd.hpp"
#include "superagent/store/store.hpp"

// What operators see. These only read, so they work on a read-only store, with or without a daemon.
// Times are RFC 3339. A `spend` is {requests, input_tokens, cached_tokens, output_tokens, usd}.
namespace superagent::views {

Json json_of_spend(const Spend& spend);

// {running, ready, paused, tickets: {STATE: n}, triggers: {total, pending}, effects: {pending,
// dead},
//  jobs: {running}, active: [as in `tickets`; the first 20 open ones, those that need a person
//  first], stuck: [{id, kind, ticket?, dead, attempts, error, retry_at?}], problems: [{part, text,
//  since}], spend: {today, month, by_day, by_repository, by_requester: {NAME: spend}}}
Json status(Store& store, bool running, Time now);

// [{id, name, state, reason?, detail?, repository, requester, pulls: [url], updated_at}]
Json tickets(Store& store);

// Any object by its id: {id, type, text, ...}.
Result<Json> show(Store& store, const std::string& id);

// [{id, type, text, ...}], for any text.
Json search(Store& store, const std::string& query);

// For a trigger's id, key or address, or a thread's:
// [{id, url, sender, role, at, text, standing, fate, reason, ticket?}], oldest first.
Result<Json> why(Store& store, const std::string& subject);

// What observe mode would have done: [{id, url, sender, at, text, decision, name, mandate, reason}]
Json observed(Store& store);

// [{id, scope, text, cause?, at}]
Json memories(Store& store);

// What a judge of progress needs, for each working ticket:
// [{id, name, mandate, request, since, last_step_at?, last_step: its message's id, state: its
//   session's, jobs: [{id, command, started_at}], steps: [{id, from, text}]}]
Json activity(Store& store);

// {replies: [text], settled}. It is settled when no more will come unless someone speaks or a pull
// request moves.
Json conversation(Store& store, const std::string& source, const std::string& thread_key);

}  // namespace superagent::views
