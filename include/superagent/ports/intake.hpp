#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/trigger.hpp"

namespace superagent {

struct Repository {
  std::string name;   // Lower case: "acme/widgets", or a local repository's short name.
  std::string forge;  // The key of its Forge in Ports.
  bool is_public = false;
};

inline constexpr Duration lapsing_cursor_life = 90 * 24h;

// Stored whole or not at all.
struct Delivery {
  std::vector<Repository> repositories;        // Added or updated, ahead of the triggers.
  std::vector<Trigger> triggers;               // Oldest first.
  std::map<std::string, std::string> cursors;  // Keys start with the source's name and "/".
  // Those of `cursors` that are erased once they have not been written for `lapsing_cursor_life`.
  std::set<std::string> lapsing;
};

// Each trigger counts once: `stored` ones are new and passed the filter.
struct Tally {
  int stored = 0;
  int duplicate = 0;
  int filtered = 0;
};

// An open pull request that a ticket follows.
struct FollowedPull {
  std::string repository;
  int number = 0;
  Time active_at{};  // When we last pushed to it.
};

// What the engine offers to sources.
class Intake {
 public:
  virtual ~Intake() = default;

  // `done` succeeds once all is durable. After a failure nothing of it was kept.
  virtual void receive(Delivery delivery, Done<Tally> done) = 0;

  virtual std::optional<std::string> cursor(const std::string& key) = 0;
  virtual bool has_trigger(const std::string& source, const std::string& key) = 0;
  virtual std::vector<FollowedPull> followed_pulls() = 0;

  // Says that `source` has made its first contact and that its cursors are durable.
  virtual void ready(const std::string& source) = 0;
  // Shows `problem` in `status` under `part` ("github acme/widgets"), or clears it. Cheap to
  // repeat.
  virtual void set_problem(const std::string& part, std::optional<Error> problem) = 0;
};

}  // namespace superagent
