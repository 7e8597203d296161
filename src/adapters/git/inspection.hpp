#pragma once

#include <deque>

#include "linked.hpp"
#include "rewrites.hpp"

namespace superagent::git {

// An operation on a worker's commits, which lie in quarantine. It has the checks that `admit` makes
// and `push` repeats, since the remote may change between the two.
class Inspection : public LinkFetcher {
 protected:
  using LinkFetcher::LinkFetcher;

  os::Command quarantined(Arguments arguments) const;
  // Runs git on the worker's objects, so a failure is taken for their fault.
  void inspect(Arguments arguments, std::string input, WithOutput next);
  void unpack(Result<std::string> pack, Step next);
  void remove_quarantine() const;

  // Refuses commits that a force-push has removed. `target` says only where `head` is to go.
  void check_removed(const std::string& head, History target, Step next);
  // Only after `check_removed`.
  const History& history() const { return history_; }

  using WithCommits = std::function<void(std::vector<Commit>)>;
  // Parents first. `options` are those of `git log`.
  void list_commits(const std::vector<std::string>& revisions, WithCommits next,
                    const Arguments& options = {});

 private:
  void list_into(std::vector<Commit>& commits, const std::vector<std::string>& revisions,
                 Step next);
  std::vector<std::string> outside_branches(std::vector<std::string> revisions) const;
  void find_rewrites_elsewhere(Step next);
  void collect_removed(Step next);
  bool is_elsewhere(const Rewrite& rewrite) const;

  History history_;
  std::deque<Rewrite> rewrites_;  // Those that bear on the history, and are yet to be read.
};

}  // namespace superagent::git
