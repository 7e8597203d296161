#include "rewrites.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::string_view ref_prefix = "refs/rewritten/";
constexpr std::size_t id_digits = 40;
constexpr std::size_t max_named_commits = 10;

std::string short_id(const Commit& commit) { return commit.id.substr(0, 12); }

std::set<std::string> ids_of(const std::vector<Commit>& commits) {
  std::set<std::string> ids;
  for (const auto& commit : commits) ids.insert(commit.id);
  return ids;
}

template <class Ids>
bool has_any(const std::vector<Commit>& commits, const Ids& ids) {
  return std::ranges::any_of(commits,
                             [&](const Commit& commit) { return ids.contains(commit.id); });
}

}  // namespace

std::string Rewrite::ref() const {
  return fmt::format("{}{}/{}/{}", ref_prefix, before, after, branch);
}

std::optional<Rewrite> Rewrite::of_ref(std::string_view ref) {
  if (!ref.starts_with(ref_prefix) || ref.size() <= ref_prefix.size() + 2 * (id_digits + 1)) {
    return std::nullopt;
  }
  const std::string rest{ref.substr(ref_prefix.size())};
  return Rewrite{rest.substr(0, id_digits), rest.substr(id_digits + 1, id_digits),
                 rest.substr(2 * (id_digits + 1))};
}

std::vector<Commit> parse_commits(std::string_view log) {
  std::vector<Commit> commits;
  for (const auto& line : split(log, '\n')) {
    const auto first = line.find('\0');
    if (first == line.npos) continue;
    commits.push_back({.id = line.substr(0, id_digits),
                       .is_merge = first > 2 * id_digits + 1,
                       .origin = line.substr(first + 1)});
  }
  return commits;
}

bool History::must_replace_branch() const {
  const auto may_go = [&](const Commit& one) {
    return removed.contains(one.id) || own.contains(one.id);
  };
  return has_any(published, removed) && has_any(published, own) &&
         std::ranges::all_of(published, may_go);
}

Result<> History::check() const {
  const bool replaces = (may_replace && has_any(published, removed)) || must_replace_branch();
  // A person who rebased their branch left its commits alive, and they may be rebased again.
  std::set<std::string> alive;
  for (const auto& commit : published) {
    if (may_replace && !removed.contains(commit.id)) alive.insert(commit.origin);
  }
  const auto on_branch = ids_of(published);
  const auto on_no_branch = ids_of(unpublished);
  const auto may_be_copies = ids_of(novel);
  std::vector<std::string> offences;
  std::vector<std::string> kept;
  for (const auto& commit : work) {
    // A push cannot bring back what a branch that people share has already.
    if (on_branch.contains(commit.id) && !replaces) continue;
    if (removed.contains(commit.id)) {
      offences.push_back(fmt::format("{} (from {})", short_id(commit), removed.at(commit.id)));
    } else if (may_be_copies.contains(commit.id) && removed_origins.contains(commit.origin) &&
               !alive.contains(commit.origin)) {
      offences.push_back(fmt::format("{} (a copy of one from {})", short_id(commit),
                                     removed_origins.at(commit.origin)));
    } else if (!commit.is_merge &&
               (on_branch.contains(commit.id) || on_no_branch.contains(commit.id))) {
      kept.push_back(short_id(commit));
    }
  }
  if (offences.empty()) return {};
  if (offences.size() > max_named_commits) {
    const auto more = offences.size() - max_named_commits;
    offences.resize(max_named_commits);
    offences.push_back(fmt::format("and {} more", more));
  }
  return refuse(
      fmt::format("Someone rewrote a branch with a force-push, and your history has commits that "
                  "they removed: {}. Removed commits are never pushed again.",
                  join(offences, ", ")),
      fmt::format("Call `fetch`, then rebase without them: `git reset --keep origin/{}{}`. A "
                  "merge, a revert or a plain `git rebase` would keep them. Merge again any "
                  "branch that you still need, and publish again.{}",
                  branch_exists && !replaces ? branch : base,
                  kept.empty() ? "" : " && git cherry-pick " + join(kept, " "),
                  replaces ? fmt::format(" That will replace origin/{}.", branch) : ""));
}

}  // namespace superagent::git
