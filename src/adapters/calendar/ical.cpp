#include "ical.hpp"

#include <algorithm>

#include "superagent/base/text.hpp"

namespace superagent::calendar {
namespace {

using namespace std::chrono;

// A zone with a longer history has an IANA name.
constexpr std::size_t max_zone_rules = 12;
constexpr int days_in_week = 7;

// libical lists all of a zone's changes in memory, so a rule must name about one a year.
bool is_yearly_change(icalproperty* property) {
  const icalrecurrencetype rule = icalproperty_get_rrule(property);
  return rule.freq == ICAL_YEARLY_RECURRENCE && count_of(rule.by_month, 2) == 1 &&
         count_of(rule.by_day, 2) <= 1 && count_of(rule.by_week_no, 1) == 0 &&
         count_of(rule.by_month_day, ICAL_BY_MONTHDAY_SIZE) <= days_in_week &&
         count_of(rule.by_hour, 2) <= 1 && count_of(rule.by_minute, 2) <= 1 &&
         count_of(rule.by_second, 2) <= 1;
}

bool is_plausible(icaltimezone* zone) {
  std::vector<icalproperty*> rules;
  const auto parts = children_of(icaltimezone_get_component(zone), ICAL_ANY_COMPONENT);
  for (icalcomponent* part : parts) {
    std::ranges::copy(properties_of(part, ICAL_RRULE_PROPERTY), std::back_inserter(rules));
  }
  return !parts.empty() && rules.size() <= max_zone_rules &&
         std::ranges::all_of(rules, is_yearly_change);
}

}  // namespace

std::vector<icalcomponent*> children_of(icalcomponent* parent, icalcomponent_kind kind) {
  std::vector<icalcomponent*> children;
  for (auto* child = icalcomponent_get_first_component(parent, kind); child;
       child = icalcomponent_get_next_component(parent, kind)) {
    children.push_back(child);
  }
  return children;
}

std::vector<icalproperty*> properties_of(icalcomponent* component, icalproperty_kind kind) {
  std::vector<icalproperty*> properties;
  for (auto* property = icalcomponent_get_first_property(component, kind); property;
       property = icalcomponent_get_next_property(component, kind)) {
    properties.push_back(property);
  }
  return properties;
}

std::string text_of(icalcomponent* component, icalproperty_kind kind) {
  icalproperty* property = icalcomponent_get_first_property(component, kind);
  if (!property) return {};
  icalvalue* value = icalproperty_get_value(property);
  const char* text = icalvalue_isa(value) == ICAL_TEXT_VALUE
                         ? icalvalue_get_text(value)
                         : icalproperty_get_value_as_string(property);
  return valid_utf8(text ? text : "");
}

WallTime wall_time_of(const icaltimetype& time) {
  const local_days day{year{time.year} / time.month / time.day};
  if (time.is_date) return day;
  return day + hours{time.hour} + minutes{time.minute} + seconds{time.second};
}

icaltimetype ical_time_of(WallTime wall) {
  const year_month_day date{floor<days>(wall)};
  const hh_mm_ss clock{wall - floor<days>(wall)};
  icaltimetype time = icaltime_null_time();
  time.year = static_cast<int>(date.year());
  time.month = static_cast<int>(static_cast<unsigned>(date.month()));
  time.day = static_cast<int>(static_cast<unsigned>(date.day()));
  time.hour = static_cast<int>(clock.hours().count());
  time.minute = static_cast<int>(clock.minutes().count());
  time.second = static_cast<int>(clock.seconds().count());
  return time;
}

int count_of(const short* values, int room) {
  return static_cast<int>(std::find(values, values + room, ICAL_RECURRENCE_ARRAY_MAX) - values);
}

Zones::Zones(icalcomponent* calendar, Zone floating)
    : calendar_{calendar}, floating_{std::move(floating)} {}

const Zone& Zones::of(icalproperty* property, const icaltimetype& time) {
  if (icaltime_is_utc(time)) return utc_;
  icalparameter* parameter = icalproperty_get_first_parameter(property, ICAL_TZID_PARAMETER);
  const char* name = parameter ? icalparameter_get_tzid(parameter) : nullptr;
  if (!name || time.is_date) return floating_;
  const auto found = known_.find(name);
  return found != known_.end() ? found->second : known_.emplace(name, look_up(name)).first->second;
}

Time Zones::instant(icalproperty* property, const icaltimetype& time) {
  return of(property, time).instant(wall_time_of(time));
}

Zone Zones::look_up(const std::string& name) const {
  icaltimezone* own = icalcomponent_get_timezone(calendar_, name.c_str());
  if (!own || !is_plausible(own)) return Zone::named(name).value_or(floating_);
  return {name, [own](Time time) {
            icaltimetype utc = ical_time_of(WallTime{time.time_since_epoch()});
            return seconds{icaltimezone_get_utc_offset_of_utc_time(own, &utc, nullptr)};
          }};
}

}  // namespace superagent::calendar
