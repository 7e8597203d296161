#pragma once

#include <libical/ical.h>

#include <map>
#include <string>
#include <vector>

#include "zone.hpp"

// libical's values as ours.
namespace superagent::calendar {

std::vector<icalcomponent*> children_of(icalcomponent* parent, icalcomponent_kind kind);
std::vector<icalproperty*> properties_of(icalcomponent* component, icalproperty_kind kind);
// The first such property's value, unescaped. Empty if there is none.
std::string text_of(icalcomponent* component, icalproperty_kind kind);

WallTime wall_time_of(const icaltimetype& time);
// With no zone.
icaltimetype ical_time_of(WallTime wall);
// How many values a rule's BY… part lists.
int count_of(const short* values, int room);

// The zones that one calendar's times name: its own definitions, then the system's.
class Zones {
 public:
  Zones(icalcomponent* calendar, Zone floating);

  // Of `time`, a value of `property`.
  const Zone& of(icalproperty* property, const icaltimetype& time);
  Time instant(icalproperty* property, const icaltimetype& time);

 private:
  Zone look_up(const std::string& name) const;

  icalcomponent* calendar_;
  Zone floating_;
  Zone utc_ = Zone::utc();
  std::map<std::string, Zone> known_;
};

}  // namespace superagent::calendar
