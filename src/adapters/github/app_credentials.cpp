// Gets a GitHub App's tokens: its own JWT, and one for each installation.

#include <jwt/jwt.hpp>

#include "credentials.hpp"
#include "responses.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

Result<Token> sign_jwt(const App& app) {
  // GitHub refuses a start in its future and an end more than ten minutes away.
  const auto now = std::chrono::system_clock::now();
  jwt::jwt_object claims{jwt::params::algorithm("RS256"), jwt::params::secret(app.private_key)};
  claims.add_claim("iss", std::to_string(app.id))
      .add_claim("iat", now - 1min)
      .add_claim("exp", now + 8min);
  std::error_code error;
  auto signed_claims = claims.signature(error);
  if (error) {
    return fail(ErrorKind::needs_operator, "The GitHub App's key is not an RSA private key.",
                "Set `github.app_key_file` to the .pem file from the App's settings.");
  }
  return Token{std::move(signed_claims), 5min};
}

class AppCredentials final : public Credentials {
 public:
  AppCredentials(os::Loop& loop, os::HttpClient& http, const Options& options)
      : loop_{loop}, http_{http}, options_{options} {}

  void issue(const std::string& scope, Done<Token> done) override {
    const auto jwt = sign_jwt(*options_.app);
    if (!jwt || scope.empty()) return loop_.post(lifetime_.guard([done, jwt] { done(jwt); }));
    const auto owner = owner_of(scope);
    if (installations_.contains(owner)) return exchange(jwt->secret, owner, done);
    using Paths = std::vector<std::string>;
    find_installation(jwt->secret, owner,
                      scope.ends_with("/*") ? Paths{"/users/" + owner, "/orgs/" + owner}
                                            : Paths{"/repos/" + scope},
                      done);
  }

 private:
  // Gives null for a 404.
  void call(const std::string& method, const std::string& path, const std::string& jwt,
            const Done<Json>& done) {
    const auto url = options_.api_url + path;
    const auto answered = [method, url, done](const Result<os::HttpResponse>& response) {
      if (!response) return done(fail(ErrorKind::transient, response.error().cause));
      if (response->status == 404) return done(Json{});
      if (response->status / 100 == 2) return done(parse_json(response->body));
      Error error = error_of(method, url, *response);
      // A token that was made but not received does no harm.
      if (error.kind == ErrorKind::uncertain) error.kind = ErrorKind::transient;
      done(std::unexpected{error});
    };
    http_.send({.method = method, .url = url, .headers = api_headers(jwt)},
               lifetime_.guard(answered));
  }

  // Tries `places` from the last to the first.
  void find_installation(const std::string& jwt, const std::string& owner,
                         std::vector<std::string> places, const Done<Token>& done) {
    if (places.empty()) return done(not_installed(owner));
    const auto path = places.back() + "/installation";
    places.pop_back();
    call("GET", path, jwt, then(done, [=, this](const Json& installation) {
           const auto id = integer_at(installation, "id");
           if (id == 0) return find_installation(jwt, owner, places, done);
           installations_[owner] = id;
           exchange(jwt, owner, done);
         }));
  }

  void exchange(const std::string& jwt, const std::string& owner, const Done<Token>& done) {
    const auto path = fmt::format("/app/installations/{}/access_tokens", installations_[owner]);
    call("POST", path, jwt, then(done, [this, owner, done](const Json& grant) {
           const auto secret = string_at(grant, "token");
           if (secret.empty()) {
             installations_.erase(owner);  // Installing the App again gives it another id.
             return done(not_installed(owner));
           }
           log::add_secret(secret);
           const auto end = parse_time(string_at(grant, "expires_at")).value_or(Time::max());
           done(Token{secret, std::clamp<Duration>(end - system_now(), 1s, 1h) * 9 / 10, true});
         }));
  }

  static std::unexpected<Error> not_installed(const std::string& owner) {
    return fail(ErrorKind::needs_operator,
                "The GitHub App is not installed on this repository of " + owner + ".",
                "Install it from the App's settings page.");
  }

  os::Loop& loop_;
  os::HttpClient& http_;
  const Options& options_;
  std::map<std::string, std::int64_t> installations_;  // By owner.
  Lifetime lifetime_;
};

}  // namespace

std::unique_ptr<Credentials> credentials_of_app(os::Loop& loop, os::HttpClient& http,
                                                const Options& options) {
  return std::make_unique<AppCredentials>(loop, http, options);
}

}  // namespace superagent::github
