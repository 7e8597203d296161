#include "superagent/domain/cron.hpp"

#include <date/tz.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <charconv>

#include "superagent/base/text.hpp"

namespace superagent {
namespace {

constexpr std::size_t max_expression_bytes = 1000;
// The longest gap there is: between two 29ths of February on the same day of the week.
constexpr date::days horizon{41 * 366};

struct Field {
  std::string_view name;
  unsigned least;
  unsigned most;
  std::string_view words;  // The names of `least` and the values after it.
};

constexpr std::array fields{
    Field{"minute", 0, 59},
    Field{"hour", 0, 23},
    Field{"day of the month", 1, 31},
    Field{"month", 1, 12,
          "january february march april may june july august september october november december"},
    Field{"day of the week", 0, 7, "sunday monday tuesday wednesday thursday friday saturday"},
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> shorthands{{
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
}};

using Values = std::bitset<60>;

struct Schedule {
  Values minutes, hours, days, months, weekdays;
  bool either_day = false;  // Both day fields are restricted, so one match is enough.

  bool includes(date::local_days day) const {
    const date::year_month_day calendar{day};
    const date::weekday weekday{day};
    const bool by_date = days[static_cast<unsigned>(calendar.day())];
    const bool by_weekday = weekdays[weekday.c_encoding()] || weekdays[weekday.iso_encoding()];
    return months[static_cast<unsigned>(calendar.month())] &&
           (either_day ? by_date || by_weekday : by_date && by_weekday);
  }
};

std::optional<unsigned> parse_number(std::string_view text, unsigned least, unsigned most) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || number < least || number > most) return {};
  return number;
}

std::optional<unsigned> parse_value(std::string_view text, const Field& field) {
  unsigned value = field.least;
  for (const auto& word : split(field.words, ' ')) {
    if (text.size() >= 3 && word.starts_with(text)) return value;
    ++value;
  }
  return parse_number(text, field.least, field.most);
}

// "*", "5" or "1-5", each with an optional "/step".
std::optional<Values> parse_item(std::string_view item, const Field& field) {
  const auto slash = item.find('/');
  const bool stepped = slash != item.npos;
  const auto step = stepped ? parse_number(item.substr(slash + 1), 1, field.most + 1) : 1U;
  const auto range = item.substr(0, slash);
  const auto dash = range.find('-');
  const auto first = range == "*" ? field.least : parse_value(range.substr(0, dash), field);
  auto last = range == "*" || stepped ? field.most : first;
  if (dash != range.npos) last = parse_value(range.substr(dash + 1), field);
  if (!step || !first || !last) return {};
  if (&field == &fields.back() && *last == 0 && *first > 0) last = 7;  // As in "fri-sun".
  if (*first > *last) return {};

  Values values;
  for (unsigned value = *first; value <= *last; value += *step) values.set(value);
  return values;
}

Result<Values> parse_field(const std::string& text, const Field& field) {
  Values values;
  for (std::size_t start = 0; start <= text.size();) {
    const auto end = std::min(text.find(',', start), text.size());
    const auto item = parse_item(std::string_view{text}.substr(start, end - start), field);
    if (!item) {
      return refuse(fmt::format("\"{}\" is not a valid {} in a cron expression.", text, field.name),
                    fmt::format("Use *, values from {} to {}, rising ranges (a-b), steps (*/n) or "
                                "a list of these.",
                                field.least, field.most));
    }
    values |= *item;
    start = end + 1;
  }
  return values;
}

Result<Schedule> parse_schedule(std::string_view expression) {
  std::string text = lowercase(first_words(expression, max_expression_bytes));
  for (const auto& [shorthand, meaning] : shorthands) {
    if (text == shorthand) text = meaning;
  }
  const auto parts = split(text, ' ');
  if (parts.size() != fields.size()) {
    return refuse(fmt::format("The cron expression \"{}\" does not have five fields.", text),
                  "Give minute, hour, day of the month, month and day of the week, as in "
                  "\"0 9 * * mon-fri\", or @hourly, @daily, @weekly or @monthly.");
  }
  std::array<Values, fields.size()> values;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const auto parsed = parse_field(parts[index], fields[index]);
    if (!parsed) return std::unexpected{parsed.error()};
    values[index] = *parsed;
  }
  const bool either_day = !parts[2].starts_with('*') && !parts[4].starts_with('*');
  return Schedule{values[0], values[1], values[2], values[3], values[4], either_day};
}

Result<const date::time_zone*> find_zone(std::string_view name) {
  try {
    for (const auto& zone : date::get_tzdb().zones) {
      if (equal_ignoring_case(zone.name(), trim(name))) return &zone;
    }
  } catch (const std::runtime_error& error) {
    return fail(ErrorKind::needs_operator,
                fmt::format("Cannot read the system's time zones: {}.", trim(error.what())),
                "Install the tzdata package.");
  }
  return refuse(fmt::format("There is no time zone \"{}\".", first_words(name, 100)),
                "Use an IANA name, such as Europe/Berlin or UTC.");
}

std::optional<Time> first_on(date::local_days day, const Schedule& schedule,
                             const date::time_zone& zone, Time after) {
  for (unsigned minute = 0; minute < 24 * 60; ++minute) {
    if (!schedule.hours[minute / 60] || !schedule.minutes[minute % 60]) continue;
    // `earliest` maps a skipped time to the end of the gap, and a repeated one to its first pass.
    const Time time = zone.to_sys(day + std::chrono::minutes{minute}, date::choose::earliest);
    if (time > after) return time;
  }
  return std::nullopt;
}

}  // namespace

Result<Time> next_cron_time(std::string_view expression, std::string_view time_zone, Time after) {
  const auto schedule = parse_schedule(expression);
  if (!schedule) return std::unexpected{schedule.error()};
  const auto zone = find_zone(time_zone);
  if (!zone) return std::unexpected{zone.error()};

  const auto today = date::floor<date::days>((*zone)->to_local(after));
  for (auto day = today; day < today + horizon; day += date::days{1}) {
    if (!schedule->includes(day)) continue;
    if (const auto time = first_on(day, *schedule, **zone, after)) return *time;
  }
  return refuse(fmt::format("The cron expression \"{}\" names a day that never comes.",
                            first_words(expression, max_expression_bytes)),
                "Check the day of the month against the month.");
}

}  // namespace superagent
