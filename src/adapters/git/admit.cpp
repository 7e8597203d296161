#include "admit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "folder.hpp"
#include "held.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/branches.hpp"

namespace superagent::git {

Admit::Admit(os::Loop& loop, Mirror& mirror, const Remote& remote, Candidate candidate,
             Done<Admission> done)
    : Inspection{loop, mirror, remote},
      candidate_{std::move(candidate)},
      base_{candidate_.base_branch.empty() ? remote.default_branch : candidate_.base_branch},
      head_{candidate_.commit},
      admission_{.branch = candidate_.branch},
      done_{std::move(done)} {}

void Admit::begin() {
  const auto check_if_given = [](const std::string& commit) {
    return commit.empty() ? Result<>{} : check_commit_id(commit);
  };
  for (const auto& valid :
       {check_commit_id(head_), check_push_target(remote_, candidate_.branch),
        check_if_given(candidate_.confirmed_commit), check_if_given(candidate_.replaceable)}) {
    if (!valid) return finish(valid);
  }
  if (base_ == candidate_.branch) return finish(refuse(base_ + " cannot be its own base."));
  refresh([this] {
    if (mirror_.tip(candidate_.branch).empty()) {
      admission_.branch = free_branch(candidate_.branch, candidate_.ticket, mirror_.tips());
    }
    recognise_repeat();
  });
}

void Admit::recognise_repeat() {
  open_quarantine(mirror_.path);
  const auto admitted = read_whole(admission_note());
  if (!check_commit_id(admitted)) return unpack_bundle();
  if (const auto pack = held_pack(mirror_.path, candidate_.ticket, admitted);
      std::filesystem::exists(pack)) {
    head_ = admitted;
    return unpack(read_whole(pack), [this] { list_new_commits(); });
  }
  // A rewrite may lead back to a commit that the branch has.
  if (candidate_.rewriting != Rewriting::none) return unpack_bundle();
  is_ancestor(admitted, mirror_.tip(admission_.branch), [this, admitted](bool is_pushed) {
    if (!is_pushed) return unpack_bundle();
    head_ = admitted;
    finish({});
  });
}

void Admit::unpack_bundle() {
  if (candidate_.bundle.empty()) return list_new_commits();
  unpack(read_pack(candidate_.bundle), [this] { list_new_commits(); });
}

void Admit::list_new_commits() {
  inspect({"rev-list", "--parents", "--topo-order", "--reverse", head_ + "^{commit}", "--not",
           "--branches"},
          "", [this](const std::string& listing) {
            for (const auto& line : split(listing, '\n')) {
              const auto ids = split(line, ' ');
              new_commits_.push_back(ids.front());
              parents_[ids.front()].assign(ids.begin() + 1, ids.end());
              most_parents_ = std::max(most_parents_, ids.size() - 1);
            }
            if (new_commits_.empty() || new_commits_.back() == head_) return check_base();
            finish(refuse(head_ + " is a tag.", "Check out a commit, then publish again."));
          });
}

void Admit::check_base() {
  if (mirror_.tip(base_).empty()) {
    return finish(refuse(
        fmt::format("There is no branch {} to be the base.", first_words(base_, 80)),
        "If it was merged or renamed, call `fetch`, and publish again with the right `base`."));
  }
  merge_base(quarantined({}), head_, mirror_.tip(base_), [this](const std::string& common) {
    if (common == head_) {
      return finish(refuse(fmt::format("HEAD has no commit that origin/{} lacks.", base_),
                           "Commit your changes with `git add` and `git commit`, then publish "
                           "again. If nothing needs changing, report that instead."));
    }
    if (common.empty()) {
      return finish(
          refuse(fmt::format("HEAD shares no history with origin/{}.", base_),
                 fmt::format("Make your commits on top of origin/{}, then publish again.", base_)));
    }
    check_forks();
  });
}

void Admit::check_forks() {
  if (!mirror_.has_refs("refs/forks/")) return check_history();
  inspect(
      without_others({"rev-list", "--glob=refs/forks"}), "", [this](const std::string& listing) {
        const auto lines = split(listing, '\n');
        const std::set<std::string> unconfirmed{lines.begin(), lines.end()};
        for (const auto& commit : new_commits_) {
          if (!unconfirmed.contains(commit)) continue;
          return finish(refuse(
              fmt::format("Commit {} comes from a fork's pull request, and no allowed person has "
                          "confirmed it.",
                          commit),
              "Leave it out of your history and publish again, or report `blocked` and ask the "
              "requester to confirm that commit."));
        }
        check_history();
      });
}

void Admit::check_history() {
  check_removed(head_,
                {.branch = admission_.branch,
                 .base = base_,
                 .may_replace = candidate_.rewriting != Rewriting::none,
                 .own = {candidate_.own_commits.begin(), candidate_.own_commits.end()}},
                [this] { check_own_size(); });
}

void Admit::check_own_size() {
  inspect(without_others(
              {"rev-list", "--objects", "--in-commit-order", "--topo-order", "--reverse", head_}),
          "", [this](const std::string& objects) {
            // Commits are the lines with no path.
            const auto lines = split(objects, '\n');
            const std::set<std::string> listed{lines.begin(), lines.end()};
            std::ranges::copy_if(new_commits_, std::back_inserter(own_commits_),
                                 [&](const auto& commit) { return listed.contains(commit); });
            inspect({"cat-file", "--batch-check=%(objecttype) %(objectsize) %(rest)"}, objects,
                    [this, objects](const std::string& sizes) {
                      if (auto fits = check_size(sizes); !fits) return finish(fits);
                      own_objects_ = commits_and_files(objects, sizes);
                      check_protected_paths();
                    });
          });
}

// A commit that the mirror has was pushed by someone, even if its branch is gone.
void Admit::list_own_commits() {
  if (own_commits_.empty()) return keep();
  run(git({"cat-file", "--batch-check"}), join(own_commits_, "\n") + "\n",
      [this](const std::string& listing) {
        for (const auto& commit : own_commits_) {
          if (!listing.contains(commit + " missing")) continue;
          admission_.own_commits.push_back(copies_.contains(commit) ? copies_.at(commit) : commit);
        }
        keep();
      });
}

void Admit::keep() {
  auto revisions = head_ + "\n";
  for (const auto& [branch, tip] : mirror_.tips()) revisions += "^" + tip + "\n";
  const std::string prefix = quarantine_of(mirror_.path) / "kept";
  run(quarantined({"pack-objects", "--quiet", "--revs", prefix}), revisions,
      [this, prefix](const std::string& name) {
        hold_lfs_objects([this, pack = fmt::format("{}-{}.pack", prefix, trim(name))] {
          hold(mirror_.path, candidate_.ticket, head_, pack, base_);
          write_whole(admission_note(), head_);
          finish({});
        });
      });
}

void Admit::answer(const Result<>& outcome) {
  remove_quarantine();
  std::error_code ignored;
  for (const auto& file : {candidate_.bundle, candidate_.lfs_objects})
    std::filesystem::remove(file, ignored);
  if (!outcome) return done_(std::unexpected{outcome.error()});
  admission_.commit = head_;
  done_(admission_);
}

// What was given for this candidate before.
std::filesystem::path Admit::admission_note() const {
  return private_folder(mirror_.path) / "admitted" /
         fmt::format("{}-{}", candidate_.ticket.str(), candidate_.commit);
}

// Leaves the remote's and the confirmed commits out of a `rev-list`.
Arguments Admit::without_others(Arguments arguments) const {
  arguments.insert(arguments.begin() + 1, "--ignore-missing");
  arguments.insert(arguments.end(), {"--not", "--branches"});
  if (!candidate_.confirmed_commit.empty()) arguments.push_back(candidate_.confirmed_commit);
  return arguments;
}

OperationPtr make_admit(os::Loop& loop, Mirror& mirror, const Remote& remote,
                        const Candidate& candidate, Done<Admission> done) {
  return std::make_shared<Admit>(loop, mirror, remote, candidate, std::move(done));
}

}  // namespace superagent::git
