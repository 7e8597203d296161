// libical steps through a rule on the wall clock; zones, COUNT and UNTIL are applied here.
#include "recurrence.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

namespace superagent::calendar {
namespace {

using std::chrono::days;

constexpr std::int64_t max_steps = 100'000;
constexpr std::size_t max_occurrences = 2000;
constexpr std::size_t max_rules = 4;
constexpr days longest{36'500};
// More than any zone's offset.
constexpr Duration margin = 24h;

// Days are counted on the wall clock, and the rest exactly.
struct Length {
  days nominal{};
  Duration exact{};

  Span from(WallTime start, const Zone& zone) const {
    const Time begin = zone.instant(start);
    return {begin, std::max(begin, zone.instant(start + nominal) + exact)};
  }
};

Length length_of(const icaldurationtype& duration) {
  if (duration.is_neg) return {};
  return {std::min(longest, days{duration.weeks * 7L + duration.days}),
          std::min<Duration>(
              longest, duration.hours * 1h + duration.minutes * 1min + duration.seconds * 1s)};
}

// How often libical may have to look before it reaches `last`.
std::int64_t steps_for(const icalrecurrencetype& rule, WallTime first, WallTime last) {
  const auto listed = [](const short* values, int room, bool all) {
    return all ? room : std::max(count_of(values, room), 1);
  };
  const std::int64_t a_day = listed(rule.by_hour, 24, rule.freq <= ICAL_HOURLY_RECURRENCE) *
                             listed(rule.by_minute, 60, rule.freq <= ICAL_MINUTELY_RECURRENCE) *
                             listed(rule.by_second, 60, rule.freq == ICAL_SECONDLY_RECURRENCE);
  // Birthdays without a year are given one that is centuries ago.
  if (rule.freq == ICAL_YEARLY_RECURRENCE && a_day == 1) return 0;
  return a_day * ((last - first) / 24h + 1);
}

class Expansion {
 public:
  Expansion(icalcomponent* event, icalproperty* start, Zones& zones, Span window)
      : event_{event},
        zones_{zones},
        window_{window},
        start_{icalproperty_get_dtstart(start)},
        zone_{zones.of(start, start_)},
        first_{wall_time_of(start_)},
        length_{read_length()} {}

  Times run() {
    times_ = {.first = length_.from(first_, zone_), .all_day = start_.is_date != 0};
    for (icalproperty* date : properties_of(event_, ICAL_EXDATE_PROPERTY)) exclude(date);
    add(times_.first);
    auto rules = properties_of(event_, ICAL_RRULE_PROPERTY);
    // Some programs copy a series' rule into its overrides.
    if (icalcomponent_get_first_property(event_, ICAL_RECURRENCEID_PROPERTY)) rules.clear();
    times_.too_frequent = rules.size() > max_rules;
    for (icalproperty* rule : rules) {
      if (!times_.too_frequent) follow(icalproperty_get_rrule(rule));
    }
    if (times_.too_frequent) {
      spans_.clear();
      add(times_.first);
    }
    for (icalproperty* date : properties_of(event_, ICAL_RDATE_PROPERTY)) add_date(date);
    for (const auto& [start, end] : spans_) times_.spans.push_back({start, end});
    return times_;
  }

 private:
  Length read_length() const {
    if (icalproperty* property = icalcomponent_get_first_property(event_, ICAL_DTEND_PROPERTY)) {
      const icaltimetype end = icalproperty_get_dtend(property);
      if (start_.is_date) return {std::max(days{1}, ceil<days>(wall_time_of(end) - first_))};
      return {.exact = zones_.instant(property, end) - zone_.instant(first_)};
    }
    if (icalproperty* property = icalcomponent_get_first_property(event_, ICAL_DURATION_PROPERTY))
      return length_of(icalproperty_get_duration(property));
    return {days{start_.is_date ? 1 : 0}};
  }

  // A date stands for the event's time on that day.
  WallTime at_own_time(const icaltimetype& date) const {
    return wall_time_of(date) + (first_ - floor<days>(first_));
  }

  void exclude(icalproperty* property) {
    const icaltimetype time = icalproperty_get_exdate(property);
    excluded_.insert(time.is_date ? zone_.instant(at_own_time(time))
                                  : zones_.instant(property, time));
  }

  void add(Span span) {
    if (touches(span, window_) && !excluded_.contains(span.start)) spans_[span.start] = span.end;
  }

  void add_date(icalproperty* property) {
    const auto [time, period] = icalproperty_get_rdate(property);
    if (time.is_date) return add(length_.from(at_own_time(time), zone_));
    if (!icaltime_is_null_time(time))
      return add(length_.from(wall_time_of(time), zones_.of(property, time)));
    Span span = length_of(period.duration)
                    .from(wall_time_of(period.start), zones_.of(property, period.start));
    if (!icaltime_is_null_time(period.end)) span.end = zones_.instant(property, period.end);
    add(span);
  }

  WallTime last_start(const icaltimetype& until) const {
    const WallTime last{window_.end.time_since_epoch() + margin};
    if (icaltime_is_null_time(until)) return last;
    const WallTime wall = wall_time_of(until);
    if (until.is_date) return std::min(last, wall + 24h - 1s);
    if (!icaltime_is_utc(until) || wall > last) return std::min(last, wall);
    return zone_.wall_time(Time{wall.time_since_epoch()});
  }

  void follow(icalrecurrencetype rule) {
    const WallTime last = last_start(rule.until);
    const WallTime earliest{window_.start.time_since_epoch() - length_.nominal - length_.exact -
                            margin};
    if (rule.freq == ICAL_NO_RECURRENCE || last < earliest) return;
    times_.too_frequent = steps_for(rule, first_, last) > max_steps;
    if (times_.too_frequent) return;

    const int count = std::exchange(rule.count, 0);
    rule.until = ical_time_of(last);
    icaltimetype start = ical_time_of(first_);
    start.is_date = start_.is_date;
    // The start's weekday is implied, but libical 3.0 can crash without it.
    if (count_of(rule.by_week_no, 1) > 0 && count_of(rule.by_day, 1) == 0)
      rule.by_day[0] = static_cast<short>(icaltime_day_of_week(start));
    const std::unique_ptr<icalrecur_iterator, void (*)(icalrecur_iterator*)> iterator{
        icalrecur_iterator_new(rule, start), icalrecur_iterator_free};
    // The start counts as the first occurrence, even if the rule would not give it.
    for (int made = 1, step = 0; iterator && made != count && step < max_steps; ++step) {
      const icaltimetype next = icalrecur_iterator_next(iterator.get());
      if (icaltime_is_null_time(next)) return;
      const WallTime wall = wall_time_of(next);
      if (wall <= first_ || (wall < earliest && count == 0)) continue;
      const Span span = length_.from(wall, zone_);
      const bool in_gap = !start_.is_date && zone_.wall_time(span.start) != wall;
      if (in_gap) continue;
      add(span);
      ++made;
      times_.too_frequent = spans_.size() > max_occurrences;
      if (times_.too_frequent) return;
    }
  }

  icalcomponent* event_;
  Zones& zones_;
  Span window_;
  icaltimetype start_;
  const Zone& zone_;
  WallTime first_;
  Length length_;
  std::set<Time> excluded_;
  std::map<Time, Time> spans_;
  Times times_;
};

}  // namespace

bool touches(Span span, Span window) {
  return span.start < window.end && (span.end > window.start || span.start >= window.start);
}

std::optional<Times> times_of(icalcomponent* event, Zones& zones, Span window) {
  icalproperty* start = icalcomponent_get_first_property(event, ICAL_DTSTART_PROPERTY);
  if (!start || icaltime_is_null_time(icalproperty_get_dtstart(start))) return std::nullopt;
  return Expansion{event, start, zones, window}.run();
}

}  // namespace superagent::calendar
