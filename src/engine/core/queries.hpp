#pragma once

#include "core/context.hpp"

// Small questions to the store that several layers ask.
namespace superagent::engine {

// The ticket whose worker made the call.
Ticket ticket_of(Context& context, CallRef call);
// The tickets of the same request in other repositories.
std::vector<Ticket> siblings_of(Context& context, const Ticket& ticket);
// Its worker, and the subagents that have not ended.
std::vector<SessionId> sessions_at_work(Context& context, const Ticket& ticket);
// Those that have been read and are kept, oldest first.
std::vector<Input> read_inputs(Context& context, SessionId session);
// The running ones that this session started.
std::vector<Job> jobs_of(Context& context, const Session& session);
std::optional<PullRecord> latest_pull(Context& context, TicketId ticket);
bool has_open_pull(Context& context, const Ticket& ticket);
// Whether the ticket's branch is that of the pull request which it was asked about.
bool in_place(const Ticket& ticket);

// What `search` finds each by, if at all.
std::optional<std::string> searchable_text(const TriggerRecord& trigger);
std::string searchable_text(Store& store, const Ticket& ticket);
std::string searchable_text(const Job& job);

}  // namespace superagent::engine
