#pragma once

#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "zone.hpp"

namespace superagent::calendar {

struct Occurrence {
  Time start{};
  Time end{};  // Exclusive.
  std::string summary;
  std::string location;
  bool all_day = false;
  bool free = false;  // Marked as not taking up its time.
  bool off = false;   // Cancelled, or declined by the owner.
};

// Everything with one UID.
struct Event {
  std::string uid;
  std::string version;  // Changes with its times, title, place, description or status.
  std::string summary;
  std::string description;
  std::string organiser;
  std::vector<std::string> attendees;
  std::string rule;
  int sequence = 0;
  bool cancelled = false;
  bool too_frequent = false;            // Its rule was not followed.
  std::vector<Occurrence> occurrences;  // Those that touch the window, earliest first.
};

struct Agenda {
  std::string method;  // In lower case: "request", "cancel".
  std::vector<Event> events;
};

struct View {
  Time from{};
  Time to{};
  Zone zone = Zone::utc();  // For dates and floating times.
  std::string owner;        // An attendee's address, in lower case.
};

Result<Agenda> read_agenda(std::string_view ics, const View& view);

}  // namespace superagent::calendar
