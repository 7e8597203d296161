#pragma once

#include "core/context.hpp"
#include "superagent/base/json_fwd.hpp"

// Phrases that several layers use, to people and to models.
namespace superagent::engine {

// "tk12 (fix-parser)"
std::string label_of(const Ticket& ticket);
// "2 unpublished commits and 1 uncommitted file"
std::string words_for(const Unpublished& work);
// What to add when telling people that it was cut short.
std::string how_to_go_on(const Context& context, const Ticket& ticket);
// For people: what is kept of an ended ticket, and until when. Empty if nothing is.
std::string describe_kept_work(const Ticket& ticket);
// `id` names what it is about.
std::string notice_line(const std::string& id, const std::string& text);
// A described object as a call's result: one line, then its text as it was written.
std::string result_of(Json object);

}  // namespace superagent::engine
