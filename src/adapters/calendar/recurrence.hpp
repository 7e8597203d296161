#pragma once

#include <optional>
#include <vector>

#include "ical.hpp"

namespace superagent::calendar {

struct Span {
  Time start{};
  Time end{};
};

// When one VEVENT happens, before any override.
struct Times {
  Span first;
  bool all_day = false;
  bool too_frequent = false;
  std::vector<Span> spans;  // DTSTART + RRULE + RDATE − EXDATE, as far as they touch the window.
};

// Nothing if `event` has no start.
std::optional<Times> times_of(icalcomponent* event, Zones& zones, Span window);

bool touches(Span span, Span window);

}  // namespace superagent::calendar
