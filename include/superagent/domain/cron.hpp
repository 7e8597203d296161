#pragma once

#include <string_view>

#include "superagent/base/error.hpp"

namespace superagent {

// The first moment after `after` that the five-field `expression` names in `time_zone`, an IANA
// name. Fails, naming the cause, for a bad expression or zone, or one that never comes.
Result<Time> next_cron_time(std::string_view expression, std::string_view time_zone, Time after);

}  // namespace superagent
