#pragma once

#include "core/context.hpp"
#include "superagent/base/json_fwd.hpp"

// The stored side of jobs.
namespace superagent::engine {

// Stores how a job ended.
Job record_outcome(Context& context, JobId id, const JobOutcome& outcome);

// The session of a running job has seen this `page` of its output.
void note_shown(Context& context, JobId id, const OutputPage& page);
// An ended job, without the output that its session has seen.
Json describe_rest(Job job, std::size_t room);
// For a job whose sandbox is about to close. Its session is told when it next wakes.
void abandon_job(Context& context, JobId id, const std::string& why);
// Cancels what a subagent has under way, and leaves its history whole.
void interrupt_subagent(Context& context, const Job& job, const std::string& why);

}  // namespace superagent::engine
