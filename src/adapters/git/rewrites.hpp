#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"

// Force-pushes, and what they mean for a worker's history, as functions of git's output.
namespace superagent::git {

// A fetch found `branch` at `after`, which lacks `before`.
struct Rewrite {
  std::string before;
  std::string after;
  std::string branch;

  // It points at `before`. Workspaces read these too, when they fetch.
  std::string ref() const;
  static std::optional<Rewrite> of_ref(std::string_view ref);
};

struct Commit {
  std::string id;
  bool is_merge = false;
  // Author, date and subject: what a rebase, a cherry-pick or a signature leaves as it is.
  std::string origin;

  std::string author() const { return origin.substr(0, origin.find(' ')); }
};

inline constexpr const char* commit_format = "--format=%H %P%x00%ae %at %s";
std::vector<Commit> parse_commits(std::string_view log);

// What is known of a history that is to go to `branch`. Lists have parents first.
struct History {
  std::string branch;
  std::string base;
  bool may_replace = false;   // The push need be no fast-forward.
  std::set<std::string> own;  // The commits that the agent made for the branch.
  bool branch_exists = false;
  std::vector<Commit> work;         // Those that the base lacks.
  std::vector<Commit> published;    // The same of the remote's `branch`.
  std::vector<Commit> unpublished;  // Those of the work that no branch has.
  std::vector<Commit> novel;        // Those of them that no branch was rewritten from or to.
  // The rewritten branch, by a removed commit's id, and by its origin.
  std::map<std::string, std::string> removed;
  std::map<std::string, std::string> removed_origins;

  // Whether the remote's branch has removed commits, and otherwise only the agent's. No
  // fast-forward can mend that.
  bool must_replace_branch() const;
  // Refuses a removed commit and a copy of one, with the commands that leave them out.
  Result<> check() const;
};

}  // namespace superagent::git
