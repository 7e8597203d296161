#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace superagent {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;
using namespace std::chrono_literals;

Time system_now();

// "2027-01-02T08:06:52Z": UTC, whole seconds.
std::string format_time(Time time);
// RFC 3339, with "Z" or an offset.
std::optional<Time> parse_time(std::string_view text);
// "Sat, 02 Jan 2027 08:06:52 GMT".
std::optional<Time> parse_http_time(std::string_view text);
// The largest whole unit: "45s", "3m", "2h", "5d".
std::string format_duration(Duration duration);

}  // namespace superagent
