#include "api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "responses.hpp"
#include "superagent/base/backoff.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr int max_redirects = 4;
// GitHub allows 100 at once, and downloads and writes come on top.
constexpr int max_running_fetches = 64;
// For this long after it was made, some of GitHub's servers may not know an installation's token.
constexpr Duration token_lag = 7s;
constexpr Duration slow_for = 1h;

std::string redirect_in(const os::HttpResponse& response, const std::string& url) {
  const auto location = response.header("location");
  return response.status / 100 == 3 && !location.empty() ? resolve_url(url, location) : "";
}

// Where a write to "/repos/OWNER/NAME/rest" goes once the repository has another name. Empty for
// any other answer, such as the redirect of an issue that was moved to another repository.
std::string after_rename(const os::HttpResponse& response, const std::string& url) {
  const auto target = redirect_in(response, url);
  const auto start = url.find("/repos/");
  if (response.status != 307 || start == std::string::npos) return {};
  const auto rest = url.substr(std::min(url.size(), url.find('/', url.find('/', start + 7) + 1)));
  const auto expected = fmt::format("{}/repositories/{}{}", url.substr(0, start),
                                    number_after(target, "/repositories/"), rest);
  return target == expected ? target : "";
}

}  // namespace

Api::Api(os::Loop& loop, os::HttpClient& http, const Options& options)
    : loop_{loop},
      http_{http},
      options_{options},
      credentials_{options.app ? credentials_of_app(loop, http, options)
                               : credentials_of_gh(loop, options)},
      writes_{loop, options.write_interval} {}

std::string Api::account_name(const std::string& scope) const {
  return options_.app ? owner_of(scope) : "";
}

std::string Api::absolute(const std::string& url) const {
  return url.starts_with('/') ? options_.api_url + url : url;
}

bool Api::is_quota_low(const std::string& scope) {
  return steady_now() < accounts_[account_name(scope)].quota_low_until;
}

std::string Api::etag_of_empty_list(const std::string& scope) {
  return etags_ignore_address_ ? accounts_[account_name(scope)].empty_etag : "";
}

// GitHub makes an ETag from the token and the body, but does not promise to. So we rely on that
// only once two addresses have given the same one.
void Api::note_empty_list(const Request& request, const os::HttpResponse& response) {
  if (response.status != 200 || response.body != "[]" || request.with_html) return;
  Account& account = accounts_[account_name(request.scope)];
  const auto etag = response.header("etag");
  etags_ignore_address_ |= !etag.empty() && etag == account.empty_etag &&
                           parse_url(request.url).path != parse_url(account.empty_url).path;
  account.empty_url = request.url;
  account.empty_etag = etag;
}

void Api::token_for_git(const std::string& scope, Done<std::string> done) {
  if (!options_.app) accounts_[account_name(scope)].token_until = {};
  token(scope, std::move(done));
}

bool Api::may_mend(const std::string& scope, const std::string& token, Time used_at) {
  const Account& account = accounts_[account_name(scope)];
  return token != account.token || used_at < account.new_until;
}

bool Api::has_fine_grained_token() const {
  const auto account = accounts_.find("");
  return account != accounts_.end() && account->second.token.starts_with("github_pat_");
}

std::string Api::access_advice() const {
  if (options_.app) return "The App must be installed on it.";
  if (has_fine_grained_token()) {
    return "A fine-grained token cannot reach a repository in which its account is only a "
           "collaborator: use a classic token, or `gh auth login`.";
  }
  return "Its account must accept the invitation, and its token be authorised for an "
         "organisation's single sign-on.";
}

Load Api::load() const {
  return {load_.response_time, steady_now() - refused_at_ < slow_for ? load_.refusals : 0};
}

void Api::token(const std::string& scope, Done<std::string> done) {
  Account& account = accounts_[account_name(scope)];
  if (steady_now() < account.token_until) return done(account.token);
  // An App's installation is first found through one repository, which may be the one that it
  // lacks.
  const auto key = options_.app && account.token.empty() ? scope : account_name(scope);
  token_calls_.join(key, std::move(done), [&](const Done<std::string>& got) {
    credentials_->issue(scope, then(got, [=, this, &account](const Token& token) {
                          if (steady_now() < account.token_until) return got(account.token);
                          if (token.secret != account.token) token_expires_at_.reset();
                          account.token = token.secret;
                          account.token_until = steady_now() + token.lifetime;
                          if (token.is_new) account.new_until = steady_now() + token_lag;
                          got(token.secret);
                        }));
  });
}

void Api::note_limits(Account& account, const os::HttpResponse& response) {
  skew_ = date_of(response) - steady_now();
  if (const auto wait = throttle_of(response, account.refusals)) {
    // Requests that were under way together are one refusal.
    if (steady_now() < account.blocked_until) return;
    account.blocked_until = steady_now() + *wait;
    ++account.refusals;
    if (response.header("x-ratelimit-remaining") == "0") return;
    load_.refusals = load().refusals + 1;
    refused_at_ = steady_now();
    return;
  }
  if (steady_now() >= account.blocked_until) account.refusals = 0;
  if (const auto end = token_expiry_in(response); end && !options_.app) token_expires_at_ = end;
  // Search and GraphQL have limits of their own.
  const auto resource = response.header("x-ratelimit-resource");
  if (!resource.empty() && resource != "core") return;
  const auto limit = leading_number(response.header("x-ratelimit-limit"));
  const auto remaining = leading_number(response.header("x-ratelimit-remaining"));
  const auto reset_in = leading_number(response.header("x-ratelimit-reset")) -
                        date_of(response).time_since_epoch() / 1s;
  account.quota_low_until = remaining < limit / 5
                                ? steady_now() + std::clamp<std::int64_t>(reset_in, 0, 3600) * 1s
                                : Time{};
}

void Api::authorized(const std::string& scope, Send send, Done<os::HttpResponse> done,
                     bool may_renew, int early_tries) {
  Account& account = accounts_[account_name(scope)];
  if (const auto wait = account.blocked_until - steady_now(); wait > 0ms) {
    return loop_.post(lifetime_.guard([done, wait] { done(std::unexpected{throttled(wait)}); }));
  }
  const auto answered = [=, this, &account](const std::string& used, Time sent_at,
                                            os::HttpResponse response) {
    // Search has a small limit of its own, which must stop nothing else.
    if (response.header("x-ratelimit-resource") == "search" &&
        response.header("x-ratelimit-remaining") == "0") {
      return done(std::move(response));
    }
    note_limits(account, response);
    if (throttle_of(response, 0)) {
      return done(std::unexpected{throttled(account.blocked_until - steady_now())});
    }
    const bool is_refusal =
        response.status == 401 || response.status == 403 || response.status == 404;
    if (is_refusal && used == account.token && sent_at < account.new_until) {
      return after(backoff(500ms, early_tries, token_lag),
                   [=, this] { authorized(scope, send, done, may_renew, early_tries + 1); });
    }
    if (response.status != 401 || !may_renew) return done(std::move(response));
    if (account.token == used) account.token_until = {};
    authorized(scope, send, done, false);
  };
  token(scope, then(done, [=](const std::string& token) {
          send(token, then(done, std::bind_front(answered, token, steady_now())));
        }));
}

void Api::after(Duration delay, std::function<void()> task) {
  const auto timer = timers_.emplace(timers_.end(), loop_);
  timer->start(delay, [this, timer, task] {
    const auto run = task;  // Erasing the timer may take this closure with it.
    timers_.erase(timer);
    run();
  });
}

os::HttpClient::Cancel Api::fetch(os::HttpRequest request, Done<os::HttpResponse> done) {
  return http_.send(std::move(request), lifetime_.guard([done](Result<os::HttpResponse> response) {
    if (response) return done(std::move(response));
    done(fail(ErrorKind::transient, "Cannot read from GitHub: " + response.error().cause,
              response.error().remedy));
  }));
}

void Api::fetch_in_turn(os::HttpRequest request, Done<os::HttpResponse> done) {
  waiting_fetches_.emplace_back(std::move(request), std::move(done));
  start_fetches();
}

void Api::start_fetches() {
  while (running_fetches_ < max_running_fetches && !waiting_fetches_.empty()) {
    auto waiting = std::move(waiting_fetches_.front());
    waiting_fetches_.pop_front();
    ++running_fetches_;
    // A callback that throws is called once more.
    const auto running = std::make_shared<bool>(true);
    fetch(std::move(waiting.first), [this, running, done = std::move(waiting.second),
                                     sent_at = steady_now()](Result<os::HttpResponse> response) {
      if (std::exchange(*running, false)) --running_fetches_;
      if (response) load_.note(steady_now() - sent_at);
      start_fetches();
      done(std::move(response));
    });
  }
}

void Api::get(Request request, Done<Reply> done) {
  request.url = absolute(request.url);
  follow(std::move(request), 0, std::move(done));
}

void Api::follow(Request request, int redirects, Done<Reply> done) {
  const auto send = [this, request](const std::string& token, Done<os::HttpResponse> answered) {
    auto headers = api_headers(token);
    if (!request.etag.empty()) headers["If-None-Match"] = request.etag;
    if (request.with_html) headers["Accept"] = "application/vnd.github.full+json";
    fetch_in_turn({.url = request.url, .headers = std::move(headers)}, std::move(answered));
  };
  authorized(request.scope, send, then(done, [=, this](const os::HttpResponse& response) mutable {
               note_empty_list(request, response);
               const auto target = redirect_in(response, request.url);
               if (redirects == max_redirects || !same_origin(target, options_.api_url)) {
                 return done(reply_to("GET", request, response));
               }
               request.url = target;
               follow(request, redirects + 1, done);
             }));
}

void Api::download(Download wanted, Done<> done, int redirects) {
  wanted.url = absolute(wanted.url);
  const auto send = [this, wanted](const std::string& token, Done<os::HttpResponse> answered) {
    auto headers = api_headers(token);
    headers["Accept"] = "*/*";
    const auto cancel = std::make_shared<os::HttpClient::Cancel>();
    auto take = [=, this, received = std::size_t{0}](const os::HttpResponse& head,
                                                     std::string_view piece) mutable {
      received += piece.size();
      const auto announced =
          static_cast<std::size_t>(leading_number(head.header("content-length")));
      if (std::max(received, announced) > wanted.max_bytes) {
        const auto refusal = refuse(fmt::format("It is over {} MB.", wanted.max_bytes >> 20));
        loop_.post(lifetime_.guard([answered, refusal] { answered(refusal); }));
        return (*cancel)();
      }
      if (head.status == 200) wanted.take(piece);
    };
    *cancel = fetch({.url = wanted.url,
                     .headers = std::move(headers),
                     .timeout = wanted.timeout,
                     .max_body = 2 * wanted.max_bytes,
                     .on_data = lifetime_.guard(std::move(take))},
                    answered);
  };
  const auto answered = then(done, [=, this](const os::HttpResponse& response) mutable {
    if (response.status == 200) return done({});
    const auto target = redirect_in(response, wanted.url);
    const auto scheme = parse_url(target).scheme;
    const bool safe = scheme == "https" || scheme == parse_url(options_.api_url).scheme;
    if (redirects == max_redirects || !safe) {
      return done(std::unexpected{error_of("GET", wanted.url, response)});
    }
    wanted.url = target;
    wanted.scope.clear();  // A signed address needs no token.
    download(wanted, done, redirects + 1);
  });
  if (wanted.scope.empty() || !same_origin(wanted.url, options_.api_url)) return send("", answered);
  authorized(wanted.scope, send, answered);
}

void Api::run_gh(const std::string& method, const std::string& url, const std::string& body,
                 const std::string& token, Done<os::HttpResponse> done) {
  auto command =
      gh_command(options_, {"api", url, "--method", method, "--include", "--header",
                            fmt::format("X-GitHub-Api-Version: {}", api_version), "--input", "-"});
  // gh may look for its login under another name than the one that gave us the token.
  command.env.insert({{"GH_TOKEN", token}, {"GH_ENTERPRISE_TOKEN", token}});
  os::run(loop_, command, {.input = body},
          lifetime_.guard([this, done](const Result<os::Exit>& exit) {
            done(exit ? response_printed_by_gh(*exit) : std::unexpected{gh_missing(options_)});
          }));
}

void Api::write(std::string method, Request request, const Json& body, Done<Reply> done) {
  request.url = absolute(request.url);
  const Send send = std::bind_front(&Api::run_gh, this, method, request.url, dump_json(body));
  writes_.push(request.urgent, [=, this](const auto& ended) {
    const bool blocked = steady_now() < accounts_[account_name(request.scope)].blocked_until;
    authorized(request.scope, send, [=, this](const Result<os::HttpResponse>& response) {
      ended(!blocked);
      if (!response) return done(std::unexpected{response.error()});
      const auto renamed = after_rename(*response, request.url);
      if (renamed.empty()) return done(reply_to(method, request, *response));
      Request again = request;
      again.url = renamed;
      write(method, again, body, done);
    });
  });
}

void Api::graphql(const std::string& scope, const std::string& query, const Json& variables,
                  Done<> done) {
  this->query(scope, query, variables, discarding(done));
}

void Api::query(const std::string& scope, const std::string& query, const Json& variables,
                Done<Json> done) {
  // Enterprise Server has /api/graphql beside /api/v3.
  const auto& rest = options_.api_url;
  const auto url = (rest.ends_with("/v3") ? rest.substr(0, rest.size() - 3) : rest) + "/graphql";
  write("POST", {scope, url}, {{"query", query}, {"variables", variables}},
        then(done, [done](const Reply& reply) {
          const Json& errors = member(reply.body, "errors");
          if (errors.empty()) return done(Result<Json>{std::in_place, member(reply.body, "data")});
          if (string_at(errors.front(), "type") == "RATE_LIMITED") {
            return done(std::unexpected{throttled(1min)});
          }
          done(refuse("GitHub refused: " + string_at(errors.front(), "message")));
        }));
}

}  // namespace superagent::github
