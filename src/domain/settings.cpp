#include "superagent/domain/settings.hpp"

namespace superagent {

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
