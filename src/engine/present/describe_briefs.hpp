#pragma once

#include <string>
#include <vector>

#include "present/describe.hpp"

// What comes with a request beside its words. `describe_brief` and `page_of_brief` are part of it.
namespace superagent::engine {

// What `report` takes to answer one of `Brief::reviews`.
std::string comment_id(BriefId brief, std::size_t index);

Json describe_linked(BriefId id, const LinkedThread& linked, std::size_t room);
// To each reply among the `comments` of `line`, what was said before it in its thread.
void add_review_threads(const Brief& brief, const TriggerRecord& request, std::size_t room,
                        Json& line);
// Those of the request itself, or else those of the rest of its thread.
void add_attachments(const BriefRecord& record, const TriggerRecord& request, bool of_request,
                     std::size_t room, Json& object);

// The thread as its worker gets it, with reviews, red checks and files.
Json describe_for_worker(const BriefRecord& record, const TriggerRecord& request, std::size_t room);
// Takes from a trigger's line what only the work needs, and not the decision.
void shorten_for_router(Json& line);

}  // namespace superagent::engine
