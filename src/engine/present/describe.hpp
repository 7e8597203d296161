#pragma once

#include <string>

#include "superagent/base/json.hpp"
#include "superagent/domain/audience.hpp"
#include "superagent/store/store.hpp"

// Inline & Spill: the one form in which models and operators see an object. It holds the id and as
// much text as `room` allows, then the ids and first words of what is closely related, then in
// `more` how to read on. A sketch is the form in which an object appears inside another.
namespace superagent::engine {

bool is_untrusted(Role role);
void put_sender(Json& object, const std::string& sender, Role role);
// The file and lines that a review comment is about.
void put_place(Json& object, const InlineComment& place, std::size_t room);

// Leaves out an empty value.
void put(Json& object, const char* key, const std::string& value);
// Sets `text` to one page of it, and `more` if there is another.
void put_page(Json& object, std::string_view text, std::size_t offset, std::size_t room);

std::string comment_id(TriggerId review, std::size_t index);
// A message with its calls, as plain text.
std::string text_of(const std::string& text, const std::vector<ToolCall>& calls);

Json sketch_trigger(const TriggerRecord& trigger);
Json sketch_ticket(const Ticket& ticket);
Json sketch_job(const Job& job);
Json sketch_report(const Report& report);
Json sketch_thread(const ThreadRecord& thread);
Json sketch_pulls(Store& store, TicketId ticket);

Json describe_trigger(Store& store, const TriggerRecord& trigger, std::size_t room,
                      std::size_t offset = 0);
// Adds what came before it in its thread, and the thread's tickets that `viewer` may know of.
void add_surroundings(Store& store, const TriggerRecord& trigger, const Viewer& viewer, Json& line);
Json describe_comment(const TriggerRecord& review, std::size_t index, std::size_t room,
                      std::size_t offset = 0);
// Without the note `except_item`, which the reader already has.
Json describe_brief(const BriefRecord& brief, const std::string& except_item, std::size_t room);
// The whole of it as one text, page by page.
Json page_of_brief(const BriefRecord& brief, std::size_t room, std::size_t offset);
Json describe_thread(Store& store, const ThreadRecord& thread, const Viewer& viewer,
                     TriggerId before);
// A worker's reports and jobs may repeat anything from any of its threads.
bool may_read_work(Store& store, TicketId ticket, const Viewer& viewer);
Json describe_ticket(Store& store, const Ticket& ticket, const Viewer& viewer, std::size_t room,
                     std::size_t offset);
Json describe_report(Store& store, const Report& report, std::size_t room, std::size_t offset = 0);
Json describe_job(const Job& job, std::size_t room);
Json describe_memory(const Memory& memory);
Json describe_schedule(const Schedule& schedule);
Json describe_session(Store& store, const Session& session, std::size_t room, MessageId before);

}  // namespace superagent::engine
