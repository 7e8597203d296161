#pragma once

#include <string>

#include "core/context.hpp"

// How a worker's word reaches people.
namespace superagent::engine {

// Sends the report to each thread that waits for one, and ends the worker's turn.
void file_report(Context& context, TicketId id, ReportStatus status, const std::string& text,
                 const Unpublished& work = {});

bool last_reported_blocked(Context& context, TicketId id);

// Ends a turn that needed no report.
void rest_quietly(Context& context, TicketId id);

// `text`, and below it what code knows.
std::string with_facts(const Report& report, std::string text);
// Posts `text` for the report, with its facts.
void relay_report(Context& context, const Report& report, const std::string& text, ThreadId thread);
// For when the Router cannot. Does nothing if it has been relayed.
void post_report_as_written(Context& context, ReportId id);

// Progress is edited into the acknowledgement, at most once in a few minutes.
void note_progress(Context& context, TicketId id, const std::string& text);
void show_progress(Context& context, TicketId id);
// Shows now what waits to be shown.
void flush_progress(Context& context, TicketId id);

}  // namespace superagent::engine
