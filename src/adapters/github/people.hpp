#pragma once

#include <map>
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
};

}  // namespace superagent::github
