#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "folder.hpp"
#include "operation.hpp"
#include "rules.hpp"
#include "signing.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr Duration inspection_timeout = 2min;
constexpr std::size_t max_listing_bytes = std::size_t{16} << 20;

// The bundle is unpacked and examined in quarantine. Only what the commit needs enters the mirror,
// and only after every check. The steps run in the order in which they are written.
class Admit final : public Operation {
 public:
  Admit(os::Loop& loop, Mirror& mirror, const Remote& remote, Candidate candidate,
        Done<std::string> done)
      : Operation{loop, mirror, remote},
        candidate_{std::move(candidate)},
        base_{candidate_.base_branch.empty() ? remote.default_branch : candidate_.base_branch},
        head_{candidate_.commit},
        done_{std::move(done)} {}

 private:
  void begin() override {
    const auto& confirmed = candidate_.confirmed_commit;
    for (const auto& valid : {check_commit_id(head_), check_push_target(remote_, candidate_.branch),
                              confirmed.empty() ? Result<>{} : check_commit_id(confirmed)}) {
      if (!valid) return finish(valid);
    }
    refresh([this] { recognise_repeat(); });
  }

  void recognise_repeat() {
    open_quarantine(mirror_.path);
    const auto admitted = mirror_.commit_at(ticket_ref());
    if (admitted.empty()) return unpack();
    head_ = admitted;
    merge_base(git({}), head_, mirror_.tip(candidate_.branch), [this](const std::string& common) {
      if (common == head_) return finish({});
      list_new_commits();
    });
  }

  void unpack() {
    if (candidate_.bundle.empty()) return list_new_commits();
    auto pack = read_pack(candidate_.bundle);
    if (!pack) return finish(std::unexpected{pack.error()});
    inspect({"index-pack", "--stdin", "--fix-thin", "--strict"}, std::move(*pack),
            [this](const auto&) { list_new_commits(); });
  }

  void list_new_commits() {
    inspect({"rev-list", "--parents", "--topo-order", "--reverse", head_ + "^{commit}", "--not",
             "--branches"},
            "", [this](const std::string& listing) {
              for (const auto& line : split(listing, '\n')) {
                const auto ids = split(line, ' ');
                new_commits_.push_back(ids.front());
                most_parents_ = std::max(most_parents_, ids.size() - 1);
              }
              if (new_commits_.empty() || new_commits_.back() == head_) return check_base();
              finish(refuse(head_ + " is a tag.", "Check out a commit, then publish again."));
            });
  }

  void check_base() {
    if (mirror_.tip(base_).empty()) {
      return finish(refuse(fmt::format("The base branch {} no longer exists.", base_),
                           "Report this to the requester."));
    }
    merge_base(quarantined({}), head_, mirror_.tip(base_), [this](const std::string& common) {
      if (common == head_) {
        return finish(refuse(fmt::format("HEAD has no commit that origin/{} lacks.", base_),
                             "Commit your changes with `git add` and `git commit`, then publish "
                             "again. If nothing needs changing, report that instead."));
      }
      if (common.empty()) {
        return finish(refuse(
            fmt::format("HEAD shares no history with origin/{}.", base_),
            fmt::format("Make your commits on top of origin/{}, then publish again.", base_)));
      }
      check_forks();
    });
  }

  void check_forks() {
    if (!mirror_.has_refs("refs/forks/")) return check_own_size();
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
          check_own_size();
        });
  }

  void check_own_size() {
    inspect(without_others({"rev-list", "--objects", head_}), "",
            [this](const std::string& objects) {
              // Commits are the lines with no path.
              const auto lines = split(objects, '\n');
              const std::set<std::string> listed{lines.begin(), lines.end()};
              std::ranges::copy_if(new_commits_, std::back_inserter(own_commits_),
                                   [&](const auto& commit) { return listed.contains(commit); });
              inspect({"cat-file", "--batch-check=%(objecttype) %(objectsize) %(rest)"}, objects,
                      [this](const std::string& sizes) {
                        if (auto fits = check_size(sizes); !fits) return finish(fits);
                        check_protected_paths();
                      });
            });
  }

  // A merge is compared twice. Against git's own merge, which shows a hidden edit or a dropped
  // change; and against all its parents, which shows an edit that git carried along a rename.
  void check_protected_paths() {
    if (candidate_.protected_paths.empty()) return sign_next();
    if (most_parents_ > 2) {
      return finish(refuse("A merge of more than two parents cannot be checked.",
                           "Merge one branch at a time instead, then publish again."));
    }
    check_changes("--remerge-diff", [this] {
      if (most_parents_ < 2) return sign_next();
      check_changes("-c", [this] { sign_next(); });
    });
  }

  void check_changes(const std::string& merge_option, Step next) {
    inspect({"log", "--format=%H", "--raw", "-z", "--root", "--no-renames",
             "--ignore-submodules=none", merge_option, head_, "--not", "--branches"},
            "", [this, next = std::move(next)](const std::string& log) {
              if (auto clean = check_paths(log, candidate_.protected_paths); !clean) {
                return finish(clean);
              }
              next();
            });
  }

  void sign_next() {
    if (remote_.signing_key.empty() || copies_.size() == own_commits_.size()) {
      if (copies_.contains(head_)) head_ = copies_.at(head_);
      return check_branch_tip();
    }
    run(quarantined({"cat-file", "commit", own_commits_[copies_.size()]}), "",
        [this](const std::string& commit) { sign(text_to_sign(commit, copies_, remote_)); });
  }

  void sign(const std::string& text) {
    const auto ref = signed_ref(text, remote_.signing_key);
    if (const auto known = mirror_.commit_at(ref); !known.empty()) return take_copy(ref, known);
    attempt(sign_command(remote_.signing_key), {.input = text}, [=, this](const os::Exit& exit) {
      if (!exit.ok()) {
        return finish(fail(ErrorKind::needs_operator, "Cannot sign a commit: " + complaint(exit),
                           "Set signing_key to an SSH private key that has no passphrase."));
      }
      run(quarantined({"hash-object", "-t", "commit", "-w", "--stdin"}),
          with_signature(text, exit.output),
          [this, ref](const std::string& copy) { take_copy(ref, std::string{trim(copy)}); });
    });
  }

  void take_copy(const std::string& ref, const std::string& copy) {
    copies_.emplace(own_commits_[copies_.size()], copy);
    new_refs_.emplace(ref, copy);
    sign_next();
  }

  // After signing, since the remote holds the signed copies of earlier commits.
  void check_branch_tip() {
    const auto tip = mirror_.tip(candidate_.branch);
    merge_base(quarantined({}), head_, tip, [this, tip](const std::string& common) {
      if (common != tip) return finish(behind_remote(candidate_.branch));
      keep();
    });
  }

  void keep() {
    new_refs_.emplace(ticket_ref(), head_);
    auto revisions = head_ + "\n";
    for (const auto& [ref, commit] : mirror_.refs) {
      if (ref.starts_with("refs/heads/")) revisions += "^" + commit + "\n";
    }
    run(quarantined({"pack-objects", "--quiet", "--revs", "--local", "--non-empty",
                     mirror_.path / "objects/pack/pack"}),
        revisions, [this](const auto&) { set_refs(new_refs_, [this] { finish({}); }); });
  }

  void answer(const Result<>& outcome) override {
    std::error_code ignored;
    std::filesystem::remove_all(quarantine_of(mirror_.path), ignored);
    std::filesystem::remove(candidate_.bundle, ignored);
    if (!outcome) return done_(std::unexpected{outcome.error()});
    done_(head_);
  }

  std::string ticket_ref() const {
    return fmt::format("refs/tickets/{}/{}", candidate_.ticket.str(), candidate_.commit);
  }

  // Leaves the remote's and the confirmed commits out of a `rev-list`.
  Arguments without_others(Arguments arguments) const {
    arguments.insert(arguments.begin() + 1, "--ignore-missing");
    arguments.insert(arguments.end(), {"--not", "--branches"});
    if (!candidate_.confirmed_commit.empty()) arguments.push_back(candidate_.confirmed_commit);
    return arguments;
  }

  os::Command quarantined(Arguments arguments) const {
    auto command = git(std::move(arguments));
    command.env["GIT_OBJECT_DIRECTORY"] = quarantine_of(mirror_.path);
    // A small pack can ask for any amount of memory.
    command.env["GIT_ALLOC_LIMIT"] = "256m";
    return command;
  }

  // Runs git on the worker's objects, so a failure is taken for their fault.
  void inspect(Arguments arguments, std::string input, WithOutput next) {
    attempt(
        quarantined(std::move(arguments)),
        {.input = std::move(input), .timeout = inspection_timeout, .max_output = max_listing_bytes},
        [this, next = std::move(next)](const os::Exit& exit) {
          if (exit.truncated || exit.timed_out || exit.errors.contains("over limit")) {
            return finish(too_large("Your commits are too large to check."));
          }
          if (exit.ok()) return next(exit.output);
          if (!exit.code || exit.errors.contains("No space left")) {
            return finish(mirror_fault(complaint(exit)));
          }
          finish(refuse("git found your commits damaged or incomplete: " + complaint(exit),
                        "Make the commits again with ordinary git commands, then publish again."));
        });
  }

  const Candidate candidate_;
  const std::string base_;
  std::string head_;  // The candidate's commit, then its signed copy.
  Done<std::string> done_;
  std::vector<std::string> new_commits_;  // Not on the remote's branches. Parents come first.
  std::vector<std::string> own_commits_;  // Those of them that are not the confirmed fork's.
  std::size_t most_parents_ = 0;
  std::map<std::string, std::string> copies_;
  std::map<std::string, std::string> new_refs_;
};

}  // namespace

OperationPtr make_admit(os::Loop& loop, Mirror& mirror, const Remote& remote,
                        const Candidate& candidate, Done<std::string> done) {
  return std::make_shared<Admit>(loop, mirror, remote, candidate, std::move(done));
}

}  // namespace superagent::git
