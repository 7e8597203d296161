#include "wording.hpp"

#include <date/date.h>
#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"

namespace superagent::calendar {
namespace {

constexpr Duration horizon = 400 * 24h;
constexpr std::size_t shown_times = 3;
constexpr std::size_t shown_conflicts = 10;
constexpr std::size_t shown_attendees = 20;
constexpr std::size_t max_mailed_bytes = 256 << 10;

std::string written(const char* format, WallTime wall) {
  return date::format(format,
                      date::sys_seconds{floor<std::chrono::seconds>(wall.time_since_epoch())});
}

std::string listed(std::vector<std::string> items, std::size_t total, std::size_t shown,
                   std::string_view separator) {
  if (total > shown) {
    items.resize(shown);
    items.push_back(fmt::format("and {} more", total - shown));
  }
  return join(items, separator);
}

bool takes_time(const Occurrence& occurrence) { return !occurrence.free && !occurrence.off; }

std::string describe_conflicts(const Event& event, std::span<const Occurrence> occurrences,
                               const Agenda* calendar, const Zone& zone) {
  if (!calendar) return "unknown, since no calendar could be read";
  std::vector<const Occurrence*> clashes;
  for (const Event& other : calendar->events) {
    if (other.uid == event.uid) continue;
    for (const Occurrence& theirs : other.occurrences) {
      const auto overlaps = [&](const Occurrence& ours) {
        return !ours.off && ours.start < theirs.end && theirs.start < ours.end;
      };
      if (takes_time(theirs) && std::ranges::any_of(occurrences, overlaps))
        clashes.push_back(&theirs);
    }
  }
  if (clashes.empty()) return "none";
  std::ranges::sort(clashes, {}, &Occurrence::start);
  std::vector<std::string> lines;
  for (const Occurrence* clash :
       std::span{clashes}.first(std::min(clashes.size(), shown_conflicts)))
    lines.push_back(fmt::format("{}, {}", clash->summary, describe_time(*clash, zone)));
  return listed(lines, clashes.size(), shown_conflicts, "; ");
}

}  // namespace

View view_from(Time now, Zone zone, std::string owner) {
  return {now, now + horizon, std::move(zone), lowercase(owner)};
}

std::string describe_time(const Occurrence& occurrence, const Zone& zone) {
  const WallTime start = zone.wall_time(occurrence.start);
  const WallTime end = zone.wall_time(occurrence.end - (occurrence.all_day ? 1s : 0s));
  const bool one_day = floor<std::chrono::days>(start) == floor<std::chrono::days>(end);
  if (occurrence.all_day)
    return written("%a %F", start) + (one_day ? "" : written(" to %a %F", end)) + ", all day";
  return fmt::format("{} to {} ({})", written("%a %F %R", start),
                     written(one_day ? "%R" : "%a %F %R", end), zone.name);
}

std::string describe_event(std::string_view headline, const Event& event,
                           std::span<const Occurrence> occurrences, const Agenda* calendar,
                           const Zone& zone) {
  const bool is_one = occurrences.size() == 1;
  std::string text =
      fmt::format("{}: {}", headline, is_one ? occurrences.front().summary : event.summary);
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("\n{}: {}", label, value);
  };
  std::vector<std::string> times;
  for (const Occurrence& each : occurrences.first(std::min(occurrences.size(), shown_times)))
    times.push_back(describe_time(each, zone) + (each.off ? ", cancelled or declined" : ""));
  add("When", times.empty() ? "past, or over 13 months away"
                            : listed(times, occurrences.size(), shown_times, "; "));
  add("Repeats", event.rule + (event.too_frequent ? " (too often to list or check)" : ""));
  if (!occurrences.empty()) add("Where", occurrences.front().location);
  add("Organiser", event.organiser);
  add("Attendees", listed(event.attendees, event.attendees.size(), shown_attendees, ", "));
  if (!std::ranges::all_of(occurrences, &Occurrence::off))
    add("Conflicts", describe_conflicts(event, occurrences, calendar, zone));
  add("Description", event.description);
  return text;
}

Invitation describe_mailed(std::string_view ics, const View& view, const Agenda* calendar) {
  auto mailed = ics.size() > max_mailed_bytes ? refuse("It is too large.") : read_agenda(ics, view);
  if (mailed && mailed->events.empty()) mailed = refuse("It holds no event.");
  if (!mailed) return {.text = "An invitation that cannot be read. " + mailed.error().cause};

  Event& event = mailed->events.front();
  const bool cancels = mailed->method == "cancel" || event.cancelled;
  for (Occurrence& each : event.occurrences) each.off |= cancels;
  const char* headline = cancels              ? "Cancelled"
                         : event.sequence > 0 ? "Changed invitation"
                                              : "New invitation";
  return {event.uid, describe_event(headline, event, event.occurrences, calendar, view.zone)};
}

Invitation describe_invitation(std::string_view ics) {
  return describe_mailed(ics, view_from(system_now(), Zone::utc(), ""), nullptr);
}

}  // namespace superagent::calendar
