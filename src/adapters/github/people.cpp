#include "people.hpp"

#include <algorithm>

#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr Duration cache_time = 1min;
constexpr Duration team_cache_time = 10min;
constexpr std::string_view ghost = "ghost";

std::string cache_key(const Repo& repo, const Json& user) {
  return repo.name + " " + lowercase(login_of(user));
}

// Copilot reviews under one login, and comments on lines under another.
std::string usual_login(const std::string& login) {
  return login == "copilot" ? "copilot-pull-request-reviewer[bot]" : login;
}

Role role_with(const std::string& permission) {
  const bool writes = permission == "write" || permission == "maintain" || permission == "admin" ||
                      permission == "owner";
  return writes ? Role::allowed : Role::stranger;
}

}  // namespace

std::string login_of(const Json& user) {
  auto login = string_at(user, "login");
  return login.empty() ? std::string{ghost} : login;
}

bool People::is_self(const Json& user) const {
  return equal_ignoring_case(login_of(user), repositories_.identity().login);
}

Role People::role_of(const Repo& repo, const Json& user) const {
  if (is_self(user)) return Role::self;
  const auto login = usual_login(lowercase(login_of(user)));
  const auto is_in = [&](const std::vector<std::string>& logins) {
    return std::ranges::any_of(logins, [&](const std::string& one) {
      return login == usual_login(one) || login == one + "[bot]";
    });
  };
  if (is_in(options_.review_bots)) return Role::review_bot;
  if (is_in(options_.bots) || login.ends_with("[bot]") || string_at(user, "type") == "Bot") {
    return Role::bot;
  }
  if (login == ghost) return Role::stranger;
  if (!options_.allow.empty()) return is_in(options_.allow) ? Role::allowed : Role::stranger;
  const auto found = cache_.find(cache_key(repo, user));
  return found != cache_.end() && steady_now() < found->second.until ? found->second.role
                                                                     : Role::unknown;
}

bool People::is_own_team(const Json& team) const { return teams_.contains(integer_at(team, "id")); }

void People::read_teams(const RepoPtr& repo, Done<> done) {
  // An App is in no team.
  if (options_.app || steady_now() < teams_until_) return done({});
  api_.get_all({.scope = repo->name, .url = "/user/teams", .tolerate = {403, 404}},
               then(done, [this, done](const Reply& reply) {
                 teams_.clear();
                 for (const Json& team : reply.body) teams_.insert(integer_at(team, "id"));
                 teams_until_ = steady_now() + team_cache_time;
                 done({});
               }));
}

void People::identify(const RepoPtr& repo, const Json& user, Done<Role> done) {
  if (const Role role = role_of(*repo, user); role != Role::unknown) return done(role);
  const auto key = cache_key(*repo, user);
  lookups_.join(key, std::move(done), [&](const Done<Role>& found) {
    api_.get(repo->maybe_at("/collaborators/" + url_encoded(login_of(user)) + "/permission"),
             then(found, [this, key, found](const Reply& reply) {
               const Time now = steady_now();
               std::erase_if(cache_, [&](const auto& entry) { return entry.second.until <= now; });
               const Role role = role_with(string_at(reply.body, "permission"));
               cache_[key] = {role, now + cache_time};
               found(role);
             }));
  });
}

}  // namespace superagent::github
