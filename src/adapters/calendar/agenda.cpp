#include "agenda.hpp"

#include <algorithm>
#include <ctime>
#include <memory>

#include "recurrence.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"

namespace superagent::calendar {
namespace {

constexpr std::size_t max_line_bytes = 200;
constexpr std::size_t max_description_bytes = 4000;
constexpr std::size_t max_occurrences = 200'000;
constexpr int max_depth = 20;
constexpr Duration max_work = 2s;

Duration thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1s + floor<Duration>(time.tv_nsec * 1ns);
}

// libical frees components by recursion.
bool nests_too_deeply(std::string_view ics) {
  int depth = 0;
  for (std::size_t at = 0; at < ics.size() && depth <= max_depth;
       at = std::min(ics.find('\n', at), ics.size()) + 1) {
    if (equal_ignoring_case(ics.substr(at, 5), "BEGIN")) ++depth;
    if (equal_ignoring_case(ics.substr(at, 4), "END:") && depth > 0) --depth;
  }
  return depth > max_depth;
}

std::string line_of(icalcomponent* component, icalproperty_kind kind) {
  return first_words(text_of(component, kind), max_line_bytes);
}

std::string address_in(icalproperty* person) {
  const char* value = icalproperty_get_value_as_string(person);
  const std::string address = lowercase(first_words(valid_utf8(value ? value : ""), 100));
  return address.starts_with("mailto:") ? address.substr(7) : address;
}

bool is_cancelled(icalcomponent* part) {
  return icalcomponent_get_status(part) == ICAL_STATUS_CANCELLED;
}

bool is_declined(icalcomponent* part, const std::string& owner) {
  return std::ranges::any_of(properties_of(part, ICAL_ATTENDEE_PROPERTY), [&](icalproperty* each) {
    icalparameter* status = icalproperty_get_first_parameter(each, ICAL_PARTSTAT_PARAMETER);
    return status && icalparameter_get_partstat(status) == ICAL_PARTSTAT_DECLINED &&
           address_in(each) == owner;
  });
}

// Servers stamp and order what they export anew each time, and attendees' answers are no change.
std::string version_of(const std::vector<icalcomponent*>& parts) {
  std::vector<std::string> digests;
  for (icalcomponent* part : parts) {
    std::vector<std::string> lines{is_cancelled(part) ? "cancelled" : ""};
    for (const auto kind :
         {ICAL_DTSTART_PROPERTY, ICAL_DTEND_PROPERTY, ICAL_DURATION_PROPERTY, ICAL_RRULE_PROPERTY,
          ICAL_RDATE_PROPERTY, ICAL_EXDATE_PROPERTY, ICAL_RECURRENCEID_PROPERTY,
          ICAL_SUMMARY_PROPERTY, ICAL_LOCATION_PROPERTY, ICAL_DESCRIPTION_PROPERTY}) {
      for (icalproperty* property : properties_of(part, kind)) {
        if (const char* line = icalproperty_as_ical_string(property)) lines.emplace_back(line);
      }
    }
    std::ranges::sort(lines);
    digests.push_back(digest(join(lines, "")));
  }
  std::ranges::sort(digests);
  return digest(join(digests, ""));
}

// One VEVENT: a series, or an override of one of its occurrences.
struct Part {
  Occurrence pattern;
  Times times;
  std::optional<Time> replaces;
  bool and_future = false;

  Occurrence at(Span span) const {
    Occurrence occurrence = pattern;
    occurrence.start = span.start;
    occurrence.end = span.end;
    return occurrence;
  }
};

std::optional<Part> read_part(icalcomponent* component, Zones& zones, const View& view,
                              Span window) {
  auto times = times_of(component, zones, window);
  if (!times) return std::nullopt;
  Part part{{.summary = line_of(component, ICAL_SUMMARY_PROPERTY),
             .location = line_of(component, ICAL_LOCATION_PROPERTY),
             .all_day = times->all_day,
             .free = text_of(component, ICAL_TRANSP_PROPERTY) == "TRANSPARENT",
             .off = is_cancelled(component) || is_declined(component, view.owner)},
            std::move(*times)};
  if (icalproperty* id = icalcomponent_get_first_property(component, ICAL_RECURRENCEID_PROPERTY)) {
    part.replaces = zones.instant(id, icalproperty_get_recurrenceid(id));
    icalparameter* range = icalproperty_get_first_parameter(id, ICAL_RANGE_PARAMETER);
    part.and_future = range && icalparameter_get_range(range) == ICAL_RANGE_THISANDFUTURE;
  }
  return part;
}

void add_occurrences(const std::vector<icalcomponent*>& components, Zones& zones, const View& view,
                     Event& event) {
  const Span window{view.from, view.to};
  std::map<Time, Part> overrides;
  std::map<Time, const Part*> shifts;
  Duration reach{};  // How far an occurrence may be moved into the window.
  icalcomponent* master = nullptr;
  for (icalcomponent* component : components) {
    if (!icalcomponent_get_first_property(component, ICAL_RECURRENCEID_PROPERTY)) {
      master = component;
    } else if (auto read = read_part(component, zones, view, window)) {
      const Part& part = overrides[*read->replaces] = *read;
      if (!part.and_future) continue;
      shifts[*part.replaces] = &part;
      reach = std::max(reach, abs(part.times.first.start - *part.replaces));
    }
  }
  for (const auto& [replaced, part] : overrides) {
    for (const Span span : part.times.spans) event.occurrences.push_back(part.at(span));
  }
  const auto series =
      master ? read_part(master, zones, view, {view.from - reach, view.to + reach}) : std::nullopt;
  if (!series) return;
  event.too_frequent = series->times.too_frequent;
  for (Span span : series->times.spans) {
    if (overrides.contains(span.start)) continue;
    const Part* part = &*series;
    if (const auto after = shifts.upper_bound(span.start); after != shifts.begin()) {
      part = std::prev(after)->second;
      const Duration moved = span.start - *part->replaces;
      span = {part->times.first.start + moved, part->times.first.end + moved};
    }
    if (touches(span, window)) event.occurrences.push_back(part->at(span));
  }
}

Event read_event(const std::string& uid, const std::vector<icalcomponent*>& parts, Zones& zones,
                 const View& view) {
  const auto master = std::ranges::find_if(parts, [](icalcomponent* part) {
    return !icalcomponent_get_first_property(part, ICAL_RECURRENCEID_PROPERTY);
  });
  icalcomponent* main = master == parts.end() ? parts.front() : *master;
  Event event{.uid = uid,
              .version = version_of(parts),
              .summary = line_of(main, ICAL_SUMMARY_PROPERTY),
              .description = clip(text_of(main, ICAL_DESCRIPTION_PROPERTY), max_description_bytes),
              .rule = line_of(main, ICAL_RRULE_PROPERTY),
              .sequence = icalcomponent_get_sequence(main),
              .cancelled = is_cancelled(main)};
  for (icalproperty* each : properties_of(main, ICAL_ORGANIZER_PROPERTY))
    event.organiser = address_in(each);
  for (icalproperty* each : properties_of(main, ICAL_ATTENDEE_PROPERTY))
    event.attendees.push_back(address_in(each));
  add_occurrences(parts, zones, view, event);
  std::ranges::sort(event.occurrences, {}, &Occurrence::start);
  return event;
}

std::map<std::string, std::vector<icalcomponent*>> parts_by_uid(icalcomponent* root) {
  std::map<std::string, std::vector<icalcomponent*>> groups;
  const bool bare = icalcomponent_isa(root) == ICAL_VEVENT_COMPONENT;
  for (icalcomponent* part : bare ? std::vector{root} : children_of(root, ICAL_VEVENT_COMPONENT)) {
    const std::string uid = text_of(part, ICAL_UID_PROPERTY);
    groups[uid.empty() ? version_of({part}) : uid].push_back(part);
  }
  return groups;
}

}  // namespace

Result<Agenda> read_agenda(std::string_view ics, const View& view) {
  const Duration deadline = thread_time() + max_work;
  if (nests_too_deeply(ics)) return refuse("The calendar's parts nest too deeply.");
  const std::unique_ptr<icalcomponent, void (*)(icalcomponent*)> root{
      icalparser_parse_string(std::string{ics}.c_str()), icalcomponent_free};
  if (!root) return refuse("This is not a whole iCalendar file.");

  Agenda agenda{lowercase(text_of(root.get(), ICAL_METHOD_PROPERTY))};
  std::size_t occurrences = 0;
  const bool several = icalcomponent_isa(root.get()) == ICAL_XROOT_COMPONENT;
  for (icalcomponent* calendar :
       several ? children_of(root.get(), ICAL_ANY_COMPONENT) : std::vector{root.get()}) {
    Zones zones{calendar, view.zone};
    for (const auto& [uid, parts] : parts_by_uid(calendar)) {
      agenda.events.push_back(read_event(uid, parts, zones, view));
      occurrences += agenda.events.back().occurrences.size();
      if (occurrences > max_occurrences || thread_time() > deadline)
        return refuse("The calendar has too many events to follow.");
    }
  }
  return agenda;
}

}  // namespace superagent::calendar
