#include "superagent/domain/settings.hpp"

#include "superagent/base/text.hpp"

namespace superagent {

std::string Settings::person(const std::string& source, const std::string& login) const {
  for (const auto& [name, accounts] : people) {
    for (const Account& account : accounts) {
      if (account.source == source && equal_ignoring_case(account.login, login)) return name;
    }
  }
  return source + ":" + lowercase(login);
}

const RepositorySettings& Settings::of(const std::string& repository) const {
  const auto owner = repository.substr(0, repository.find('/'));
  for (const auto& name : {repository, owner + "/*"}) {
    if (const auto found = repositories.find(name); found != repositories.end()) {
      return found->second;
    }
  }
  return defaults;
}

}  // namespace superagent
