#pragma once

#include <string>

#include "core/context.hpp"

namespace superagent::engine {

// Lets `start` or `stop` answer with its job as it is now, still running.
void end_wait(Context& context, SessionId id);

// What `search` finds an ended job by.
std::string searchable_text(const Job& job);

// Stores how a job ended.
Job record_outcome(Context& context, JobId id, const JobOutcome& outcome);

// Ends the ticket's running jobs in the store, for a sandbox that is about to close.
void abandon_jobs(Context& context, const Ticket& ticket, const std::string& why);

}  // namespace superagent::engine
