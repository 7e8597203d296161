#pragma once

#include <span>
#include <string>

#include "agenda.hpp"
#include "superagent/adapters/calendar/calendar.hpp"

// Events as the text of a trigger.
namespace superagent::calendar {

// From `now` on, for as long as invitations are looked at.
View view_from(Time now, Zone zone, std::string owner);

// "Tue 2027-01-05 10:00 to 11:00 (Europe/Berlin)".
std::string describe_time(const Occurrence& occurrence, const Zone& zone);

// `occurrences` of `event`, and what they overlap in `calendar`, which is null if it is not known.
std::string describe_event(std::string_view headline, const Event& event,
                           std::span<const Occurrence> occurrences, const Agenda* calendar,
                           const Zone& zone);

Invitation describe_mailed(std::string_view ics, const View& view, const Agenda* calendar);

}  // namespace superagent::calendar
