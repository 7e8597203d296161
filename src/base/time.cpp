#include "superagent/base/time.hpp"

#include <date/date.h>
#include <fmt/core.h>

#include <sstream>

namespace superagent {
namespace {

std::optional<Time> parse_as(const char* format, std::string_view text) {
  std::istringstream input{std::string{text}};
  date::sys_time<std::chrono::nanoseconds> time;
  date::from_stream(input, format, time);
  if (input.fail() || input.peek() != EOF) return std::nullopt;
  return std::chrono::floor<Duration>(time);
}

}  // namespace

Time system_now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::string format_time(Time time) {
  // A stream with its locale would be the dearest part of a long list.
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day day{midnight};
  const std::chrono::hh_mm_ss clock{time - midnight};
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", int{day.year()}, unsigned{day.month()},
                     unsigned{day.day()}, clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
  return parse_as(text.ends_with('Z') ? "%FT%TZ" : "%FT%T%Ez", text);
}

std::optional<Time> parse_http_time(std::string_view text) {
  return parse_as("%a, %d %b %Y %T GMT", text);
}

std::string format_duration(Duration duration) {
  if (duration < 1min) return std::to_string(duration / 1s) + "s";
  if (duration < 1h) return std::to_string(duration / 1min) + "m";
  if (duration < 48h) return std::to_string(duration / 1h) + "h";
  return std::to_string(duration / 24h) + "d";
}

}  // namespace superagent
