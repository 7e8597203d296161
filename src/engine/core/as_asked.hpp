#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/context.hpp"

namespace superagent::engine {

// Whoever asked cannot have meant what a stranger wrote or changed afterwards.
class AsAsked {
 public:
  // As of the latest of `requests`.
  AsAsked(Context& context, const std::vector<TriggerRecord>& requests);

  Time at() const { return at_; }
  bool came_later(const Note& note, const std::optional<Thread>& thread) const;

 private:
  Store& store_;
  Time at_{};
  std::set<std::string> in_briefs_;  // The versions that came with the requests.
};

}  // namespace superagent::engine
