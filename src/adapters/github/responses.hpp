#pragma once

#include <optional>
#include <string>

#include "superagent/base/error.hpp"
#include "superagent/os/http.hpp"
#include "superagent/os/process.hpp"

namespace superagent::github {

// What GitHub's time was when it answered; ours if it does not say.
Time date_of(const os::HttpResponse& response);

// How long GitHub wants no requests, if it refused this one for a rate limit. `refusals` counts
// such answers in a row before this one.
std::optional<Duration> throttle_of(const os::HttpResponse& response, int refusals);
// Whether `error` is `error_of` a 404 or a 410.
bool is_missing(const Error& error);
Error throttled(Duration wait);

// When the token expires that the request was made with, if GitHub says.
std::optional<Time> token_expiry_in(const os::HttpResponse& response);

// GitHub's own words for a failure.
std::string complaint_in(const os::HttpResponse& response);
// For any answer that is no success.
Error error_of(const std::string& method, const std::string& url, const os::HttpResponse& response);

// The answer that `gh api --include` printed.
Result<os::HttpResponse> response_printed_by_gh(const os::Exit& exit);

}  // namespace superagent::github
