// No commit of the agent's changes a protected path, though a rebase carries a person's along.
#include <algorithm>

#include "admit.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_rebased_commits = 30;

Arguments raw_diff(const std::string& range) {
  return {"diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none", range};
}

Arguments raw_log(const Arguments& revisions) {
  Arguments arguments{"log",    "--format=%H",  "--raw",       "-z",
                      "--root", "--no-renames", "--no-abbrev", "--ignore-submodules=none"};
  arguments.insert(arguments.end(), revisions.begin(), revisions.end());
  return arguments;
}

}  // namespace

// The commits that the work stands in for are the branch's, or at first a fork's.
void Admit::check_protected_paths() {
  if (candidate_.protected_paths.empty()) return list_gains();
  const auto tip = mirror_.tip(admission_.branch);
  const auto old = tip.empty() ? candidate_.confirmed_commit : tip;
  if (old.empty() || (!tip.empty() && candidate_.rewriting == Rewriting::none))
    return check_each_commit();
  inspect(raw_log({"--ignore-missing", "--reverse", old, "--not", head_, mirror_.tip(base_),
                   "refs/heads/" + remote_.default_branch}),
          "", [this, old](const std::string& log) {
            std::deque<std::string> commits;
            for (const auto& [commit, change] : parse_log(log)) {
              if (!is_protected(change.path, candidate_.protected_paths)) continue;
              carried_.insert(change);
              const bool is_new = commits.empty() || commits.back() != commit;
              if (is_new && commits.size() < max_rebased_commits) commits.push_back(commit);
            }
            if (commits.empty()) return check_each_commit();
            commits.push_back(old);
            merge_base(
                quarantined({}), head_, mirror_.tip(base_),
                [this, commits](const std::string& onto) { rebase_as_git_would(onto, commits); });
          });
}

// Where the base has changed a protected file too, only git's own merge of the two is let through.
void Admit::rebase_as_git_would(const std::string& onto, std::deque<std::string> commits) {
  if (commits.empty()) return check_each_commit();
  const auto commit = commits.front();
  commits.pop_front();
  attempt(quarantined({"merge-tree", "--write-tree", onto, commit}), {},
          [=, this](const os::Exit& exit) {
            // With 1 there are conflicts, which may all be in other files.
            const auto tree = exit.output.substr(0, exit.output.find('\n'));
            if ((!exit.ok() && exit.code != 1) || !check_commit_id(tree))
              return check_each_commit();
            inspect(raw_diff(onto + ".." + tree), "", [=, this](const std::string& diff) {
              const auto changes = parse_changes(diff);
              carried_.insert(changes.begin(), changes.end());
              if (commits.empty()) carried_in_all_ = changes;
              rebase_as_git_would(onto, commits);
            });
          });
}

// A merge is compared twice. Against git's own merge, which shows a hidden edit or a dropped
// change; and against all its parents, which shows an edit that git carried along a rename.
void Admit::check_each_commit() {
  if (most_parents_ > 2) {
    return finish(refuse("A merge of more than two parents cannot be checked.",
                         "Merge one branch at a time instead, then publish again."));
  }
  check_changes("--remerge-diff", [this] {
    if (most_parents_ < 2) return list_gains();
    check_changes("-c", [this] { list_gains(); });
  });
}

void Admit::check_changes(const std::string& merge_option, Step next) {
  inspect(raw_log({merge_option, head_, "--not", "--branches"}), "",
          [this, next = std::move(next)](const std::string& log) {
            const auto clean = check_paths(log, candidate_.protected_paths, carried_);
            clean ? next() : finish(clean);
          });
}

// What the pull request would change against its base, less what it changed before. Commits of
// other branches count too.
void Admit::list_gains() {
  inspect(raw_diff(mirror_.tip(base_) + "..." + head_), "", [this](const std::string& diff) {
    const auto changes = parse_changes(diff);
    gains_ = {changes.begin(), changes.end()};
    for (const auto& change : carried_in_all_) gains_.erase(change);
    discount(mirror_.tip(admission_.branch), [this] {
      discount(candidate_.confirmed_commit, [this] {
        auto clean = check_paths(gains_, base_, candidate_.protected_paths);
        clean ? check_secrets() : finish(clean);
      });
    });
  });
}

// A commit that is gone, or unrelated to the base, exempts no change from the check.
void Admit::discount(const std::string& commit, Step next) {
  if (commit.empty()) return next();
  attempt(git(raw_diff(mirror_.tip(base_) + "..." + commit)), {},
          [this, next = std::move(next)](const os::Exit& exit) {
            if (exit.ok()) {
              for (const auto& change : parse_changes(exit.output)) gains_.erase(change);
            }
            next();
          });
}

}  // namespace superagent::git
