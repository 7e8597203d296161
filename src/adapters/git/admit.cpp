#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "contents.hpp"
#include "folder.hpp"
#include "held.hpp"
#include "inspection.hpp"
#include "rules.hpp"
#include "signing.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_searched_commits = 8;
constexpr std::size_t max_pointers_bytes = std::size_t{16} << 20;

// The bundle is unpacked and examined in quarantine. After every check, what the commit needs is
// held for the push. The steps run in the order in which they are written.
class Admit final : public Inspection {
 public:
  Admit(os::Loop& loop, Mirror& mirror, const Remote& remote, Candidate candidate,
        Done<Admission> done)
      : Inspection{loop, mirror, remote},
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
    const auto admitted = read_whole(admission_note());
    if (!check_commit_id(admitted)) return unpack_bundle();
    if (const auto pack = held_pack(mirror_.path, candidate_.ticket, admitted);
        std::filesystem::exists(pack)) {
      head_ = admitted;
      return unpack(read_whole(pack), [this] { list_new_commits(); });
    }
    attempt(git({"merge-base", "--is-ancestor", admitted, "refs/heads/" + candidate_.branch}), {},
            [this, admitted](const os::Exit& exit) {
              if (!exit.ok()) return unpack_bundle();
              head_ = admitted;
              finish({});
            });
  }

  void unpack_bundle() {
    if (candidate_.bundle.empty()) return list_new_commits();
    unpack(read_pack(candidate_.bundle), [this] { list_new_commits(); });
  }

  void list_new_commits() {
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

  void check_history() {
    check_removed(head_, candidate_.branch, base_, [this] { check_own_size(); });
  }

  void check_own_size() {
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

  // A merge is compared twice. Against git's own merge, which shows a hidden edit or a dropped
  // change; and against all its parents, which shows an edit that git carried along a rename.
  void check_protected_paths() {
    if (candidate_.protected_paths.empty()) return list_gains();
    if (most_parents_ > 2) {
      return finish(refuse("A merge of more than two parents cannot be checked.",
                           "Merge one branch at a time instead, then publish again."));
    }
    check_changes("--remerge-diff", [this] {
      if (most_parents_ < 2) return list_gains();
      check_changes("-c", [this] { list_gains(); });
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

  // What the pull request would change against its base, less what it changed before. Commits of
  // other branches count too.
  void list_gains() {
    inspect(diff_from_base(head_), "", [this](const std::string& diff) {
      const auto changes = parse_changes(diff);
      gains_ = {changes.begin(), changes.end()};
      discount(mirror_.tip(candidate_.branch), [this] {
        discount(candidate_.confirmed_commit, [this] {
          auto clean = check_paths(gains_, base_, candidate_.protected_paths);
          clean ? check_secrets() : finish(clean);
        });
      });
    });
  }

  Arguments diff_from_base(const std::string& commit) const {
    return {"diff",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
            "--ignore-submodules=none",
            mirror_.tip(base_) + "..." + commit};
  }

  // A commit that is gone, or unrelated to the base, exempts no change from the check.
  void discount(const std::string& commit, Step next) {
    if (commit.empty()) return next();
    attempt(git(diff_from_base(commit)), {}, [this, next = std::move(next)](const os::Exit& exit) {
      if (exit.ok()) {
        for (const auto& change : parse_changes(exit.output)) gains_.erase(change);
      }
      next();
    });
  }

  // Every version of every file is read whole, so one that a later commit removes is too.
  void check_secrets() {
    inspect({"cat-file", "--batch"}, batch_request(own_objects_), [this](const std::string& batch) {
      const auto leaks = find_leaks(own_objects_, batch, candidate_.secret_fixtures);
      if (leaks.empty()) return check_lfs();
      std::string lines;
      for (const auto& leak : leaks) lines += leak.line + "\n";
      Arguments search{"grep", "--text", "-h", "--only-matching", "--fixed-strings", "-f", "-"};
      std::ranges::copy(starting_points(), std::back_inserter(search));
      attempt(quarantined(search), {.input = lines}, [this, leaks](const os::Exit& exit) {
        const auto known = split(exit.output, '\n');
        auto clean = check_leaks(leaks, {known.begin(), known.end()});
        clean ? check_lfs() : finish(clean);
      });
    });
  }

  // Commits of the remote. A secret that they hold is no new leak.
  std::set<std::string> starting_points() const {
    const std::set<std::string> own{own_commits_.begin(), own_commits_.end()};
    std::set<std::string> points{mirror_.tip(base_)};
    for (const auto& commit : own_commits_) {
      for (const auto& parent : parents_.at(commit)) {
        if (!own.contains(parent) && points.size() < max_searched_commits) points.insert(parent);
      }
    }
    return points;
  }

  void check_lfs() {
    std::vector<NewObject> files;
    std::ranges::copy_if(own_objects_, std::back_inserter(files),
                         [](const NewObject& object) { return !object.path.empty(); });
    // A file that was moved or copied is no new object.
    for (const auto& change : gains_) {
      if (change.mode.starts_with("100")) files.push_back({change.id, head_, change.path});
    }
    std::string paths;
    for (const auto& file : files) paths += file.path + '\0';
    inspect({"read-tree", head_}, "", [=, this](const auto&) {
      inspect({"check-attr", "--cached", "--stdin", "-z", "filter"}, paths,
              [=, this](const std::string& attributes) {
                check_lfs_files(lfs_files(files, attributes));
              });
    });
  }

  void check_lfs_files(const std::vector<NewObject>& files) {
    if (files.empty()) return sign_next();
    attempt(quarantined({"cat-file", "--batch"}),
            {.input = batch_request(files), .max_output = max_pointers_bytes},
            [this, files](const os::Exit& exit) {
              if (!exit.ok() && !exit.truncated) return finish(mirror_fault(complaint(exit)));
              auto clean = check_pointers(files, exit.output);
              clean ? sign_next() : finish(clean);
            });
  }

  void sign_next() {
    if (remote_.signing_key.empty() || copies_.size() == own_commits_.size()) {
      if (copies_.contains(head_)) head_ = copies_.at(head_);
      // After signing, since the remote holds the signed copies of earlier commits.
      return check_branch_tip(head_, [this] { keep(); });
    }
    run(quarantined({"cat-file", "commit", own_commits_[copies_.size()]}), "",
        [this](const std::string& commit) { sign(text_to_sign(commit, copies_, remote_)); });
  }

  void sign(const std::string& text) {
    const auto note =
        private_folder(mirror_.path) / "signatures" / signing_digest(text, remote_.signing_key);
    if (const auto known = read_whole(note); !known.empty()) return take_copy(text, known);
    attempt(sign_command(remote_.signing_key), {.input = text}, [=, this](const os::Exit& exit) {
      if (!exit.ok()) {
        return finish(fail(ErrorKind::needs_operator, "Cannot sign a commit: " + complaint(exit),
                           "Set signing_key to an SSH private key that has no passphrase."));
      }
      write_whole(note, exit.output);
      take_copy(text, exit.output);
    });
  }

  void take_copy(const std::string& text, const std::string& signature) {
    run(quarantined({"hash-object", "-t", "commit", "-w", "--stdin"}),
        with_signature(text, signature), [this](const std::string& copy) {
          copies_.emplace(own_commits_[copies_.size()], trim(copy));
          sign_next();
        });
  }

  void keep() {
    auto revisions = head_ + "\n";
    for (const auto& [branch, tip] : mirror_.tips()) revisions += "^" + tip + "\n";
    const std::string prefix = quarantine_of(mirror_.path) / "kept";
    run(quarantined({"pack-objects", "--quiet", "--revs", prefix}), revisions,
        [this, prefix](const std::string& name) {
          hold(mirror_.path, candidate_.ticket, head_,
               fmt::format("{}-{}.pack", prefix, trim(name)), base_);
          write_whole(admission_note(), head_);
          finish({});
        });
  }

  void answer(const Result<>& outcome) override {
    remove_quarantine();
    std::error_code ignored;
    std::filesystem::remove(candidate_.bundle, ignored);
    if (!outcome) return done_(std::unexpected{outcome.error()});
    done_(Admission{head_, candidate_.branch});
  }

  // What was given for this candidate before.
  std::filesystem::path admission_note() const {
    return private_folder(mirror_.path) / "admitted" /
           fmt::format("{}-{}", candidate_.ticket.str(), candidate_.commit);
  }

  // Leaves the remote's and the confirmed commits out of a `rev-list`.
  Arguments without_others(Arguments arguments) const {
    arguments.insert(arguments.begin() + 1, "--ignore-missing");
    arguments.insert(arguments.end(), {"--not", "--branches"});
    if (!candidate_.confirmed_commit.empty()) arguments.push_back(candidate_.confirmed_commit);
    return arguments;
  }

  const Candidate candidate_;
  const std::string base_;
  std::string head_;  // The candidate's commit, then its signed copy.
  Done<Admission> done_;
  std::vector<std::string> new_commits_;  // Not on the remote's branches. Parents come first.
  std::vector<std::string> own_commits_;  // Those of them that are not the confirmed fork's.
  std::map<std::string, std::vector<std::string>> parents_;
  std::size_t most_parents_ = 0;
  std::vector<NewObject> own_objects_;
  std::set<Change> gains_;
  std::map<std::string, std::string> copies_;
};

}  // namespace

OperationPtr make_admit(os::Loop& loop, Mirror& mirror, const Remote& remote,
                        const Candidate& candidate, Done<Admission> done) {
  return std::make_shared<Admit>(loop, mirror, remote, candidate, std::move(done));
}

}  // namespace superagent::git
