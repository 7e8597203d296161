#pragma once

#include <string>

#include "core/context.hpp"

// A ticket that has reviewed someone's pull request answers replies to its comments and looks at
// later pushes, until the pull request is closed or two weeks have passed since its last review.
namespace superagent::engine {

// Started by `review_pulls`, and since then nobody has asked anything of it.
inline bool is_unasked_review(const Ticket& ticket) { return ticket.speculative && ticket.subject; }
inline bool follows_review(const Ticket& ticket) { return !ticket.reviewed_commit.empty(); }

// Whether the trigger is none of the ticket's business, since that only follows up on a review.
bool passes_by_review(Context& context, const Ticket& ticket, const TriggerRecord& trigger);

// For a new pull request, as `review_pulls` wants it.
void start_review(Context& context, const TriggerRecord& opening);

// What is done once for each thing that the worker is asked has a topic of this form.
std::string request_topic(Context& context, const Ticket& ticket, const std::string& what);
// Whether a person waits for the review that the worker is writing.
bool is_review_asked_for(Context& context, const Ticket& ticket);
void note_review(Context& context, TicketId id);
// A pull request has one reviewer.
void take_over_review(Context& context, const Ticket& ticket);

// Whether the review and its threads are the place for all that the worker owes, so that a report
// with `status` would be one post too many.
bool is_told_by_review(Context& context, const Ticket& ticket, ReportStatus status);
// The replies to its comments that the worker has read, and not answered.
struct OpenReply {
  ThreadId thread;
  std::string reply_to;
};
std::vector<OpenReply> open_replies(Context& context, const Ticket& ticket);

// Wakes the worker if there is a head that it should look at. Says whether it did.
bool look_again(Context& context, TicketId id);
// Says whether that ended the ticket, which then had nothing else to do.
bool end_review(Context& context, TicketId id, const std::string& why);

}  // namespace superagent::engine
