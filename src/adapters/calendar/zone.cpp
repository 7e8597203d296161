#include "zone.hpp"

#include <date/tz.h>

namespace superagent::calendar {

Zone Zone::utc() {
  return {"UTC", [](Time) { return Duration{}; }};
}

std::optional<Zone> Zone::named(const std::string& name) {
  if (name == "UTC") return utc();
  try {
    const date::time_zone* zone = date::locate_zone(name);
    return Zone{name, [zone](Time time) { return zone->get_info(time).offset; }};
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

WallTime Zone::wall_time(Time time) const {
  return WallTime{time.time_since_epoch() + offset_at(time)};
}

Time Zone::instant(WallTime wall) const {
  const Time as_utc{wall.time_since_epoch()};
  const Time earlier = as_utc - offset_at(as_utc - 24h);
  if (wall_time(earlier) == wall) return earlier;
  const Time later = as_utc - offset_at(as_utc + 24h);
  return wall_time(later) == wall ? later : earlier;
}

}  // namespace superagent::calendar
