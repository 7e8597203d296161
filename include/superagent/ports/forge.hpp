#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/brief.hpp"
#include "superagent/domain/change.hpp"
#include "superagent/domain/ids.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent {

class ForgeReader;
class Tracker;

// What a mirror is to hold, beside the remote's branches and tags.
struct CheckoutRequest {
  std::string repository;
  std::optional<PullHead> pull;
  // Branches and commit ids whose submodules and LFS files are needed, beside those of the default
  // branch and of `pull`. Unknown ones are passed over.
  std::vector<std::string> revisions;
  // The only other repositories that submodules may be fetched from with a credential.
  std::vector<std::string> readable;
};

// What a fresh mirror says about where work starts.
struct Checkout {
  std::string mirror;
  std::string default_branch;
  std::string base_commit;  // Its tip. A pull request's base may hold a model's commits.
  std::vector<InstructionFile> instructions;  // From the default branch.
  std::string pull_template;                  // From the default branch.
  std::string author_name;
  std::string author_email;
  std::map<std::string, std::string> branches;  // Their tips, by name.
  std::vector<std::string> warnings;            // For the worker: what could not be fetched.
  std::vector<Skill> skills;                    // From the default branch.
  // Of the request's `pull`, oldest first. If it was merged, they are as they landed.
  std::vector<std::string> pull_commits;

  // The tip of the operator's `base_branch`, else of the default one. The agent pushes to neither.
  std::string trusted_commit(const std::string& base_branch) const {
    const auto found = branches.find(base_branch);
    return found == branches.end() ? base_commit : found->second;
  }
};

// Whose branch a push may replace. On a person's, copies may stand for commits, and they keep their
// authorship.
enum class Rewriting { none, own_branch, persons_branch };

// Commits that a worker wants to publish.
struct Candidate {
  std::string repository;
  TicketId ticket;
  std::string bundle;  // Path of a git bundle, removed by the forge. Empty if the mirror has all.
  std::string commit;
  std::string branch;
  std::string base_branch;
  std::vector<std::string> protected_paths;
  std::string confirmed_commit;  // A fork's head that an allowed person has asked about, if any.
  std::vector<std::string> secret_fixtures;
  Rewriting rewriting = Rewriting::none;
  // A rewrite may replace only these, which earlier admissions gave, and `replaceable` with its
  // ancestors.
  std::vector<std::string> own_commits;
  std::string replaceable;
  std::string lfs_objects;            // As in Bundle; removed by the forge.
  std::vector<std::string> readable;  // As in CheckoutRequest.
  bool sign_off = false;
};

struct Admission {
  std::string commit;    // The candidate's, or its signed or signed-off copy.
  std::string branch;    // The candidate's, unless another branch's name rules that one out.
  std::string replaces;  // The branch's tip, if the push will be no fast-forward.
  std::vector<std::string> own_commits;  // Those that nobody had pushed.
};

struct PullText {
  std::string repository;
  std::string branch;
  std::string base_branch;
  std::string title;
  std::string body;
  std::string footer;    // The daemon's own words, which nothing in `body` may hide.
  bool draft = false;    // An open pull request is turned into a draft, or out of one, to match.
  std::string assignee;  // Optional; failing to assign is no error.
  // Set if an earlier try, made after this time, may have opened it. If someone has closed that
  // one, it is the answer.
  std::optional<Time> tried_since;
};

struct Pull {
  int number = 0;  // Zero where a forge has only branches.
  Thread thread;  // Its `url` is the address to give people: for a mere branch, words that name it.
  bool draft = false;  // Its state after the call, which a person may have chosen.
  std::string edits;   // For the worker: what people changed, and so was kept. Empty if nothing.
};

struct ReviewComment {
  std::string path;
  int line = 0;  // In the new version of the file.
  std::string text;
};

// Never an approval.
struct Review {
  std::string repository;
  int number = 0;
  std::string commit;
  std::string marker;
  std::string text;
  std::vector<ReviewComment> comments;
};

// Where repositories and pull requests live. Each call is one attempt and is safe to repeat: it
// looks for what an earlier attempt did. The text of a permanent error may be shown to a worker.
class Forge {
 public:
  virtual ~Forge() = default;

  // Null where there are only branches.
  virtual ForgeReader* reader() { return nullptr; }

  // Null where there are no issues.
  virtual Tracker* tracker() { return nullptr; }

  // Brings the mirror up to date; with `pull`, it then holds that very commit too.
  virtual void checkout(const CheckoutRequest& request, Done<Checkout> done) = 0;

  // Checks each new commit, and holds them where no other ticket's job can read them. Refuses
  // protected paths, secrets, oversized changes, pointers to LFS files or submodules' commits that
  // nobody has, a fork's unconfirmed commits, commits that a force-push removed, nothing new, and a
  // history that lacks commits of the remote branch which it may not replace.
  virtual void admit(const Candidate& candidate, Done<Admission> done) = 0;

  // The messages and patches of an admitted `commit`, and of those below it that the remote lacks.
  virtual void show_commits(const std::string& repository, const std::string& commit,
                            Done<std::string> done) = 0;
  virtual void show_change(const std::string& repository, const std::string& commit,
                           const std::string& base_branch, Done<Change> done) = 0;

  // Fast-forwards or creates the branch, never the default one, and checks that it got there. It
  // replaces a branch only while that is at `replaces`. Refuses what a force-push has removed since
  // `admit`.
  virtual void push(const std::string& repository, const Admission& admitted, Done<> done) = 0;

  // Opens a pull request from our own `branch`, or updates the open one. What a person changed
  // there stays: title, text and draft state. The footer is always brought up to date.
  virtual void propose(const PullText& text, Done<Pull> done) = 0;

  // The commits of `branch` from `since` on whose messages speak of a revert.
  virtual void find_reverts(const std::string& repository, const std::string& branch, Time since,
                            Done<std::vector<CommitMessage>> done) = 0;

  virtual void find_pull(const std::string& repository, int number, Done<PullHead> done) = 0;
  // Leaves a draft that a person made one.
  virtual void mark_ready(const std::string& repository, int number, Done<> done) = 0;

  // Refuses comments on lines outside the diff, naming them and the lines that are inside.
  virtual void review(const Review& review, Done<> done) = 0;

  virtual void rerun_failed_checks(const std::string& repository, const std::string& commit,
                                   Done<> done) = 0;

  // Refuses unless the head is `commit`, its checks are green and it changes at most `max_lines`.
  // Does nothing while it is a draft or a check has not ended, since a later trigger tells of that.
  // An approval must stand of `commit`, or of `approved`, from which Tracker::update_branch made
  // it. Where there is a merge queue, it joins that.
  virtual void merge(const std::string& repository, int number, const std::string& commit,
                     const std::string& approved, int max_lines, Done<> done) = 0;

  // Of our own merged pull request. A branch stays if it has moved since, or if an open pull
  // request uses it.
  virtual void delete_branch(const std::string& repository, int number, Done<> done) = 0;
};

}  // namespace superagent
