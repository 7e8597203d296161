#pragma once

#include "agenda.hpp"
#include "superagent/adapters/calendar/calendar.hpp"

namespace superagent::calendar {

// Gives the calendar's text. Errors never repeat its address.
os::HttpClient::Cancel fetch_calendar(os::HttpClient& http, const Options& options,
                                      Done<std::string> done);
Result<Agenda> agenda_in(std::string_view fetched, const View& view);

}  // namespace superagent::calendar
