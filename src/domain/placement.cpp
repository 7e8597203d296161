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

}  // namespace superagent
