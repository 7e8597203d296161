#include "responses.hpp"

#include <algorithm>
#include <array>

#include "superagent/base/backoff.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr int gh_logged_out = 4;

Duration seconds_in(const std::string& header) {
  return std::chrono::seconds{std::clamp<std::int64_t>(leading_number(header), 0, 1LL << 40)};
}

Duration retry_after(const os::HttpResponse& response) {
  return parse_retry_after(response.header("retry-after"), date_of(response)).value_or(0ms);
}

std::string remedy_for_403(const os::HttpResponse& response) {
  if (response.header("x-github-sso").starts_with("required")) {
    return "Authorise the agent's token for the organisation's single sign-on.";
  }
  const auto needed = first_words(response.header("x-accepted-github-permissions"), 200);
  if (needed.empty()) return "Give the agent write access to this repository.";
  return "Its token or App needs the permission " + needed + ".";
}

Error silence_of_gh(const os::Exit& exit) {
  const auto said = log::redact(first_words(exit.errors, 300));
  if (exit.code == gh_logged_out) {
    return {ErrorKind::needs_operator, "gh is not logged in.", "Run `gh auth login`."};
  }
  if (exit.timed_out) return {ErrorKind::uncertain, "GitHub did not answer a write in time."};
  constexpr std::array before_sending{"dial tcp", "error connecting to", "TLS handshake", "x509:"};
  if (std::ranges::any_of(before_sending, [&](const char* sign) { return said.contains(sign); })) {
    return {ErrorKind::transient, "gh could not reach GitHub: " + said};
  }
  return {ErrorKind::uncertain, "gh got no answer from GitHub: " + said};
}

}  // namespace

Time date_of(const os::HttpResponse& response) {
  return parse_http_time(response.header("date"))
      .value_or(std::chrono::floor<std::chrono::seconds>(system_now()));
}

std::optional<Duration> throttle_of(const os::HttpResponse& response, int refusals) {
  if (response.status != 403 && response.status != 429 && response.status != 422) return {};
  const auto bounded = [](Duration wait) { return std::clamp<Duration>(wait, 1s, 1h); };
  const auto growing = backoff(1min, refusals, 1h);
  const auto complaint = lowercase(complaint_in(response));
  if (response.status == 422) {
    return complaint.contains("submitted too quickly") ? std::optional{growing} : std::nullopt;
  }
  if (!response.header("retry-after").empty()) return bounded(retry_after(response));
  if (response.header("x-ratelimit-remaining") == "0") {
    return bounded(Time{seconds_in(response.header("x-ratelimit-reset"))} - date_of(response));
  }
  if (response.status == 429 || complaint.contains("rate limit") || complaint.contains("abuse")) {
    return growing;
  }
  return {};
}

Error throttled(Duration wait) {
  return {.kind = ErrorKind::transient,
          .cause = "GitHub's rate limit is reached.",
          .remedy = "Work goes on by itself once it is lifted.",
          .retry_after = wait};
}

std::optional<Time> token_expiry_in(const os::HttpResponse& response) {
  // "2027-03-01 12:00:00 UTC", or with "+0500".
  const auto parts = split(response.header("github-authentication-token-expiration"), ' ');
  if (parts.size() != 3 || parts[2].size() < 3) return {};
  const auto zone = parts[2] == "UTC" ? "Z" : parts[2].substr(0, 3) + ":" + parts[2].substr(3);
  const auto end = parse_time(parts[0] + "T" + parts[1] + zone);
  // For fine-grained tokens GitHub has been known to give the present time.
  return end && *end > date_of(response) + 1min ? end : std::nullopt;
}

std::string complaint_in(const os::HttpResponse& response) {
  const Json body = parse_json(response.body);
  // The second is where a merge that runs in the background puts it.
  std::string complaint =
      string_at(body, "message") + string_at(member(body, "details"), "message");
  for (const Json& detail : member(body, "errors")) {
    complaint += complaint.empty() ? "" : ": ";
    if (detail.is_string()) {
      complaint += detail.get<std::string>();
    } else if (detail.contains("message")) {
      complaint += string_at(detail, "message");
    } else {
      complaint += string_at(detail, "field") + " " + string_at(detail, "code");
    }
  }
  return log::redact(first_words(complaint, 400));
}

Error error_of(const std::string& method, const std::string& url,
               const os::HttpResponse& response) {
  if (const auto wait = throttle_of(response, 0)) return throttled(*wait);
  const int status = response.status;
  auto complaint = complaint_in(response);
  if (complaint.ends_with('.')) complaint.pop_back();
  const auto cause = fmt::format("GitHub answered {} to {} {}{}{}.", status, method,
                                 parse_url(url).path, complaint.empty() ? "" : ": ", complaint);
  if (status == 401) {
    return {ErrorKind::needs_operator, cause,
            "Renew the credential: run `gh auth login`, or check the App's id and key."};
  }
  if (status >= 500) {
    return {.kind = method == "GET" ? ErrorKind::transient : ErrorKind::uncertain,
            .cause = cause,
            .retry_after = std::min<Duration>(retry_after(response), 1h)};
  }
  if (status == 408) return {ErrorKind::transient, cause};
  const auto reason = lowercase(complaint);
  if (status == 403 && !reason.contains("locked") && !reason.contains("archived")) {
    return {ErrorKind::needs_operator, cause, remedy_for_403(response)};
  }
  return {ErrorKind::permanent, cause};
}

bool is_missing(const Error& error) {
  return error.cause.starts_with("GitHub answered 404") ||
         error.cause.starts_with("GitHub answered 410");
}

Result<os::HttpResponse> response_printed_by_gh(const os::Exit& exit) {
  std::string_view rest = exit.output;
  const auto next_line = [&rest] {
    const auto line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    return trim(line);
  };
  const auto status_line = next_line();
  if (!status_line.starts_with("HTTP/")) return std::unexpected{silence_of_gh(exit)};
  os::HttpResponse response;
  response.status = static_cast<int>(leading_number(status_line.substr(status_line.find(' ') + 1)));
  for (auto line = next_line(); line.contains(':'); line = next_line()) {
    const auto colon = line.find(':');
    response.headers[lowercase(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  response.body = rest;
  return response;
}

}  // namespace superagent::github
