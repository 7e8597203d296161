#include "superagent/domain/placement.hpp"

#include <algorithm>

namespace superagent {

std::vector<std::string> machines_with(const Settings& settings,
                                       const std::vector<std::string>& wanted) {
  std::vector<std::string> homes;
  for (const auto& entry : settings.machines) {
    const auto has = [&](const std::string& label) {
      return label == entry.first || std::ranges::count(entry.second.labels, label) > 0;
    };
    if (entry.second.in_pool() && std::ranges::all_of(wanted, has)) homes.push_back(entry.first);
  }
  return homes;
}

bool works_locally(const Settings& settings) {
  return settings.defaults.runs_on.empty() ||
         std::ranges::any_of(settings.repositories,
                             [](const auto& entry) { return entry.second.runs_on.empty(); });
}

}  // namespace superagent
