#pragma once

#include <map>
#include <set>
#include <string>

#include "repositories.hpp"

namespace superagent::github {

// "ghost" for a deleted account.
std::string login_of(const Json& user);

// Who people are to the agent, in each repository.
class People {
 public:
  People(Api& api, const Repositories& repositories, const Options& options)
      : api_{api}, repositories_{repositories}, options_{options} {}

  bool is_self(const Json& user) const;
  // Asks nobody, so it may be `unknown`.
  Role role_of(const Repo& repo, const Json& user) const;
  // May call `done` at once.
  void identify(const RepoPtr& repo, const Json& user, Done<Role> done);
  // As of the last `read_teams`, which may call `done` at once.
  bool is_own_team(const Json& team) const;
  void read_teams(const RepoPtr& repo, Done<> done);

 private:
  struct Entry {
    Role role = Role::unknown;
    Time until{};
  };

  Api& api_;
  const Repositories& repositories_;
  const Options& options_;
  std::map<std::string, Entry> cache_;
  SharedCalls<Role> lookups_;
  std::set<std::int64_t> teams_;
  Time teams_until_{};
};

}  // namespace superagent::github
