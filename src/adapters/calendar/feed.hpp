#pragma once

#include "agenda.hpp"
#include "superagent/adapters/calendar/calendar.hpp"

namespace superagent::calendar {

// Fetches and reads the calendar. Errors never repeat its address.
os::HttpClient::Cancel fetch_agenda(os::HttpClient& http, const Options& options, View view,
                                    Done<Agenda> done);

}  // namespace superagent::calendar
