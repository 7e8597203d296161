#include "pull_commits.hpp"

#include <algorithm>
#include <set>

#include "rewrites.hpp"
#include "rules.hpp"

namespace superagent::git {
namespace {

using Commits = std::vector<Commit>;

// Newest first.
void list(const ReadMirror& git, const Arguments& revisions, std::function<void(Commits)> next) {
  Arguments arguments{"log", commit_format, "--topo-order", "--ignore-missing",
                      "--max-count=" + std::to_string(max_commits + 1)};
  arguments.insert(arguments.end(), revisions.begin(), revisions.end());
  git(std::move(arguments), [next](const std::string& log) { next(parse_commits(log)); });
}

// A merge by rebase leaves a copy of each commit, and a squash one commit that is no copy.
Commits as_landed(Commits landed, const Commits& proposed) {
  std::multiset<std::string> origins;
  for (const auto& commit : proposed) origins.insert(commit.origin);
  auto end = landed.begin();
  while (end != landed.end() && !origins.extract(end->origin).empty()) ++end;
  landed.erase(std::max(end, landed.begin() + 1), landed.end());
  return landed;
}

}  // namespace

void find_pull_commits(const ReadMirror& git, const PullHead& pull, const std::string& base,
                       const std::function<void(std::vector<std::string>)>& done) {
  const auto give = [done](const Commits& commits) {
    std::vector<std::string> ids;
    for (const auto& commit : commits) ids.insert(ids.begin(), commit.id);
    done(std::move(ids));
  };
  const auto& merge = pull.merge_commit;
  if (merge.empty()) return list(git, {"--no-merges", pull.commit, "^" + base}, give);
  if (!check_commit_id(merge) || !check_commit_id(pull.commit)) return done({});
  if (merge == pull.commit) {  // A fast-forward.
    if (!check_commit_id(pull.base_commit)) return done({});
    return list(git, {"--no-merges", merge, "^" + pull.base_commit}, give);
  }
  list(git, {"--first-parent", merge}, [=](const Commits& landed) {
    if (landed.empty()) return done({});
    if (landed.front().is_merge)
      return list(git, {"--no-merges", merge + "^2", "^" + merge + "^"}, give);
    list(git, {"--no-merges", pull.commit, "^" + merge},
         [=](const Commits& proposed) { give(as_landed(landed, proposed)); });
  });
}

}  // namespace superagent::git
