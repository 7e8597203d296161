#pragma once

#include "core/context.hpp"

// What happens to a pull request between its opening and its merge.
namespace superagent::engine {

// Acts on a check, a conflict or a closing. Says whether that woke the worker.
bool follow_news(Context& context, const Ticket& ticket, const TriggerRecord& news);

// For a closing or a reopening. Keeps a pull request's state true also after its ticket has ended,
// and follows it again if the closing was what ended that.
void track_pull_state(Context& context, const TriggerRecord& news);

// A ticket that is done has an open pull request again. Its worker wakes if it owes an answer.
void follow_again(Context& context, const Ticket& ticket, const std::string& why);

// Notes an approval or its withdrawal.
void follow_review(Context& context, const Ticket& ticket, const TriggerRecord& review);

// A ticket has this topic if it has closed that thread itself.
inline std::string closing_topic(const std::string& thread_key) { return "closed " + thread_key; }

}  // namespace superagent::engine
