#include "api.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/url.hpp"

namespace superagent::slack {
namespace {

constexpr Duration posting_gap = 1s;

std::optional<std::string> throttled(const os::HttpResponse& response, const Json& body) {
  const auto error = string_at(body, "error");
  if (response.status != 429 && error != "ratelimited" && error != "rate_limited") return {};
  return "retry-after";
}

Result<Json> result_of(const std::string& method, bool as_app, Json answer) {
  const auto code = first_words(string_at(answer, "error"), 100);
  const auto is = [&](std::initializer_list<std::string_view> codes) {
    return std::ranges::count(codes, code) > 0;
  };
  if (flag_at(answer, "ok") || is({"already_reacted"})) return answer;

  const auto cause = fmt::format("Slack refused {}: {}.", method, code);
  using enum ErrorKind;
  if (is({"invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired",
          "not_allowed_token_type"})) {
    return fail(needs_operator, cause,
                fmt::format("Put a valid {} in the variable that slack.{}_token_env names, and "
                            "restart.",
                            as_app ? "app-level token (xapp-)" : "bot token (xoxb-)",
                            as_app ? "app" : "bot"));
  }
  if (is({"missing_scope"})) {
    return fail(needs_operator, cause,
                fmt::format("Give the app the scope {}, and install it again.",
                            first_words(string_at(answer, "needed"), 200)));
  }
  if (is({"not_in_channel", "channel_not_found"})) {
    return fail(needs_operator, cause, "Check the channel's id, and /invite the app there.");
  }
  const bool may_have_worked =
      is({"", "internal_error", "fatal_error", "service_unavailable", "request_timeout"});
  return fail(may_have_worked ? uncertain : permanent, cause);
}

}  // namespace

Api::Api(os::Loop& loop, os::HttpClient& http, Access access)
    : access_{std::move(access)}, caller_{loop, http, "Slack", throttled} {}

void Api::read(const std::string& method, const chat::Query& query, Done<Json> done) {
  send(method,
       {.request = chat::form_request(access_.api_url + "/" + method, query),
        .lane = method,
        .is_read = true},
       false, std::move(done));
}

void Api::read_all(const std::string& method, const chat::Query& query, const std::string& list,
                   Done<Json> done) {
  const auto fetch = [this, method, query](const std::string& cursor, Done<Json> page) {
    auto paged = query;
    paged.insert({{"limit", "200"}, {"cursor", cursor}});
    read(method, paged, std::move(page));
  };
  const auto page = [list](const Json& answer) {
    return chat::Page{member(answer, list),
                      string_at(member(answer, "response_metadata"), "next_cursor")};
  };
  chat::read_all({fetch, page}, std::move(done));
}

void Api::write(const std::string& method, const Json& body, Done<Json> done) {
  chat::Caller::Call call{chat::json_request("POST", access_.api_url + "/" + method, body), method};
  if (method == "chat.postMessage") {
    call.lane += " " + string_at(body, "channel");
    call.gap = posting_gap;
  }
  send(method, std::move(call), false, std::move(done));
}

void Api::write_as_app(const std::string& method, Done<Json> done) {
  send(method, {chat::json_request("POST", access_.api_url + "/" + method, Json::object()), method},
       true, std::move(done));
}

void Api::download(const std::string& url, std::size_t max_bytes, Done<std::string> done) {
  const auto address = os::parse_url(url);
  const auto api = os::parse_url(access_.api_url);
  // The address of a file that another service keeps is that service's, and must get no token.
  if (!address || !api || address->tls != api->tls || address->host.port != api->host.port ||
      (address->host.name != api->host.name && address->host.name != "files." + api->host.name)) {
    return done(refuse("Slack does not keep it."));
  }
  caller_.fetch(
      {.url = url,
       .headers = {{"authorization", "Bearer " + access_.bot_token}},
       .max_body = max_bytes},
      then(done, [done](os::HttpResponse response) {
        // Without the scope, Slack leads to its sign-in page. It serves files as plain text.
        if (response.status == 200 && !response.header("content-type").starts_with("text/html"))
          return done(std::move(response.body));
        done(refuse("Slack does not give it to the agent.", "The app needs the scope files:read."));
      }));
}

void Api::send(const std::string& method, chat::Caller::Call call, bool as_app, Done<Json> done) {
  call.request.headers["authorization"] =
      "Bearer " + (as_app ? access_.app_token : access_.bot_token);
  caller_.send(std::move(call), then(done, [method, as_app, done](Json answer) {
                 done(result_of(method, as_app, std::move(answer)));
               }));
}

}  // namespace superagent::slack
