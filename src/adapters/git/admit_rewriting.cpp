// A push that is no fast-forward loses nothing that someone else has pushed.
#include <fmt/core.h>

#include <algorithm>

#include "admit.hpp"

namespace superagent::git {

void Admit::check_branch_tip() {
  const auto tip = mirror_.tip(admission_.branch);
  merge_base(quarantined({}), head_, tip, [this, tip](const std::string& common) {
    if (common == tip) return list_own_commits();
    admission_.replaces = tip;
    if (history().must_replace_branch()) return list_own_commits();
    if (candidate_.rewriting == Rewriting::none) return finish(behind_remote(admission_.branch));
    check_rewrite();
  });
}

void Admit::check_rewrite() {
  std::vector<std::string> dropped{admission_.replaces, "^" + head_, "^" + mirror_.tip(base_),
                                   "^refs/heads/" + remote_.default_branch};
  if (!candidate_.replaceable.empty()) dropped.push_back("^" + candidate_.replaceable);
  const auto judge = [this](const std::vector<Commit>& commits,
                            const std::set<std::string>& copied) {
    std::vector<std::string> lost;
    for (const auto& commit : commits) {
      // A person who has amended a commit may have changed only its message.
      const bool is_copied =
          copied.contains(commit.id) && !history().removed_origins.contains(commit.origin);
      if (!is_copied && !history().own.contains(commit.id)) lost.push_back(commit.id);
    }
    if (candidate_.rewriting == Rewriting::persons_branch) {
      return lost.empty() ? check_authorship() : finish(pushed_meanwhile(admission_.branch, lost));
    }
    if (lost.empty()) return list_own_commits();
    finish(refuse(
        fmt::format("origin/{} has commits that you did not make, which you may not rewrite: {}.",
                    admission_.branch, short_ids(lost)),
        fmt::format("Call `fetch`, run `git reset --keep origin/{}`, and go on from there with "
                    "merges and new commits.",
                    admission_.branch)));
  };
  const auto find_copies = [this, judge](const std::vector<Commit>& commits) {
    if (commits.empty() || candidate_.rewriting != Rewriting::persons_branch)
      return judge(commits, {});
    list_commits({head_ + "..." + admission_.replaces},
                 [commits, judge](const std::vector<Commit>& unmatched) {
                   std::set<std::string> copied;
                   for (const auto& commit : commits) copied.insert(commit.id);
                   for (const auto& commit : unmatched) copied.erase(commit.id);
                   judge(commits, copied);
                 },
                 {"--right-only", "--cherry-pick"});
  };
  list_commits(dropped, find_copies, {"--ignore-missing"});
}

// `git reset --soft` and a new commit would make the agent the author of their work.
void Admit::check_authorship() {
  const auto outside_base = "^" + mirror_.tip(base_);
  list_commits(
      {admission_.replaces, "^" + head_, outside_base},
      [=, this](const std::vector<Commit>& replaced) {
        std::set<std::string> authors;
        std::string first;
        for (const auto& commit : replaced) {
          if (commit.is_merge || commit.author() == remote_.author_email) continue;
          authors.insert(commit.author());
          if (first.empty()) first = commit.id;
        }
        if (authors.empty()) return list_own_commits();
        list_commits({head_, outside_base}, [=, this](const std::vector<Commit>& work) {
          const auto is_theirs = [&](const Commit& commit) {
            return authors.contains(commit.author());
          };
          if (std::ranges::any_of(work, is_theirs)) return list_own_commits();
          finish(refuse("The rewritten commits have lost their author.",
                        fmt::format("Keep the author: `git rebase` does, and so does `git commit "
                                    "--amend -C {}` after a squash. Then publish again.",
                                    short_ids({first}))));
        });
      });
}

}  // namespace superagent::git
