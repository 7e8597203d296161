#include "api.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::feishu {
namespace {

constexpr Duration writing_gap = 200ms;
// Feishu gives a new token only in the old one's last 30 minutes.
constexpr Duration renewal_margin = 10min;
constexpr std::int64_t quota_spent = 99991403;

bool has_bad_token(const Json& answer) { return has_code(answer, {99991661, 99991663, 99991664}); }

std::optional<std::string> throttled(const os::HttpResponse& response, const Json& body) {
  // This comes with 429 too, but lasts until the month ends.
  if (has_code(body, {quota_spent})) return {};
  if (response.status != 429 && !has_code(body, {99991400, 230020})) return {};
  return "x-ogw-ratelimit-reset";
}

std::string cause_of(const Json& answer) {
  return fmt::format("Feishu answered with code {}: {}", integer_at(answer, "code"),
                     first_words(string_at(answer, "msg"), 400));
}

bool is_fault_of_theirs(const Json& answer) {
  return !member(answer, "code").is_number() ||
         has_code(answer, {1, 1500, 2200, 5000, 230049, 1000040343});
}

// For the calls that take the app's secret.
Result<Json> admission_of(Json answer) {
  if (has_code(answer, {0})) return answer;
  if (is_fault_of_theirs(answer)) return fail(ErrorKind::transient, cause_of(answer));
  return fail(ErrorKind::needs_operator, cause_of(answer),
              "Check feishu.api_url, feishu.app_id and the secret, and restart.");
}

Result<Json> result_of(Json answer) {
  using enum ErrorKind;
  if (has_code(answer, {0})) return answer;
  const auto cause = cause_of(answer);
  if (has_bad_token(answer) || has_code(answer, {99991662, 99991672, 230006, 230027})) {
    return fail(needs_operator, cause,
                "See that the app is enabled, with its bot and the scopes in docs/feishu.md.");
  }
  if (has_code(answer, {quota_spent})) {
    return fail(needs_operator, cause,
                "The month's quota of API calls is spent. Have Feishu's administrator raise it.");
  }
  if (has_code(answer, {230002})) return fail(needs_operator, cause, "Add the bot to the group.");
  return fail(is_fault_of_theirs(answer) ? uncertain : permanent, cause);
}

}  // namespace

bool has_code(const Json& answer, const Codes& codes) {
  return member(answer, "code").is_number() &&
         std::ranges::count(codes, integer_at(answer, "code")) > 0;
}

Api::Api(os::Loop& loop, os::HttpClient& http, Access access)
    : access_{std::move(access)}, caller_{loop, http, "Feishu", throttled} {}

void Api::read(const std::string& path, const chat::Query& query, Done<Json> done) {
  send({chat::get_request(access_.api_url + "/open-apis" + path, query), "read"}, {}, true, done);
}

void Api::write(const std::string& method, const std::string& path, const std::string& chat,
                const Json& body, Done<Json> done) {
  write(method, path, chat, body, {}, std::move(done));
}

void Api::write(const std::string& method, const std::string& path, const std::string& chat,
                const Json& body, Codes foreseen, Done<Json> done) {
  send({chat::json_request(method, access_.api_url + "/open-apis" + path, body), "write " + chat,
        writing_gap},
       foreseen, true, done);
}

void Api::download(const std::string& path, std::size_t max_bytes, Done<std::string> done) {
  const auto conclude = then(done, [done](os::HttpResponse response) {
    if (response.status == 200) return done(std::move(response.body));
    done(refuse(cause_of(parse_json(response.body))));
  });
  with_token(then(done, [=, this] {
    caller_.fetch({.url = access_.api_url + "/open-apis" + path,
                   .headers = {{"authorization", "Bearer " + token_}},
                   .max_body = max_bytes},
                  conclude);
  }));
}

void Api::endpoint(Done<Json> done) {
  const Json body{{"AppID", access_.app_id}, {"AppSecret", access_.app_secret}};
  caller_.send(
      {chat::json_request("POST", access_.api_url + "/callback/ws/endpoint", body), "endpoint"},
      then(done, [done](Json answer) { done(admission_of(std::move(answer))); }));
}

void Api::send(const chat::Caller::Call& call, const Codes& foreseen, bool may_renew,
               const Done<Json>& done) {
  const auto conclude = [=, this](Json answer) {
    if (has_code(answer, foreseen)) return done(std::move(answer));
    if (!has_bad_token(answer) || !may_renew) return done(result_of(std::move(answer)));
    renew_at_ = {};
    send(call, foreseen, false, done);
  };
  with_token(then(done, [this, call = call, done, conclude]() mutable {
    call.request.headers["authorization"] = "Bearer " + token_;
    caller_.send(std::move(call), then(done, conclude));
  }));
}

void Api::with_token(const Done<>& done) {
  if (steady_now() < renew_at_) return done({});
  renewals_.join("", done, [this](const Done<>& renewed) {
    const Json body{{"app_id", access_.app_id}, {"app_secret", access_.app_secret}};
    const auto url = access_.api_url + "/open-apis/auth/v3/tenant_access_token/internal";
    caller_.send({chat::json_request("POST", url, body), "token"},
                 then(renewed, [this, renewed](const Json& answer) {
                   const auto grant = admission_of(answer);
                   if (!grant) return renewed(std::unexpected{grant.error()});
                   token_ = string_at(answer, "tenant_access_token");
                   const auto life =
                       std::clamp<std::int64_t>(integer_at(answer, "expire"), 0, 7200);
                   renew_at_ = steady_now() + life * 1s - renewal_margin;
                   renewed({});
                 }));
  });
}

}  // namespace superagent::feishu
