#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "fakes/channel.hpp"
#include "superagent/ports/forge.hpp"

namespace superagent::testing {

class FakeReader;

class FakeTracker;

struct FakePull {
  PullText text;
  int number = 0;
  std::string thread;
  std::string url;
  TicketId ticket;  // Whose push the agent opened it for.
  bool open = true;
  bool reopened = false;
  bool retitled = false;
  std::string merged_by;
  std::string green;        // The commit whose checks passed.
  bool is_behind = false;   // A rule wants the base merged into it.
  std::vector<int> closes;  // Issues.
  Time merged_at{};
  bool touched = false;  // A person has pushed to it.
};

struct Pushed {
  std::string repository;
  std::string branch;
  std::string commit;
  TicketId ticket;       // For which it was admitted.
  std::string replaced;  // The former tip, if it was no fast-forward.
  Time at{};
};

// Repositories, as a graph of named commits, and their pull requests. Every trunk starts at "base".
class FakeForge final : public Forge {
 public:
  FakeForge(Timeline& timeline, FakeChannel& channel) : timeline_{timeline}, channel_{channel} {}

  std::string commit_on(const std::vector<std::string>& parents);
  // One commit on `parent` with the changes of `head`.
  std::string squash(const std::string& head, const std::string& parent);
  // Whether `commit` has `other`, or a squash of it.
  bool has_changes_of(const std::string& commit, const std::string& other) const;
  // The newest commit of a branch that one of `commits` contains.
  std::string newest_within(const std::string& tip, const std::vector<std::string>& commits) const;
  // Empty if there is no such branch.
  std::string tip(const std::string& repository, const std::string& branch) const;
  std::string head_of(const FakePull& pull) const;
  bool contains(const std::string& commit, const std::string& ancestor) const;

  Change change{.base = "base", .files = {{"parser.c", "+leap_day();\n"}}};  // Of every commit.
  std::vector<CommitMessage> reverts;                                        // On every branch.

  // What people and CI do.
  FakePull& person_opens(const std::string& author, const std::string& repository,
                         const std::string& branch, bool from_fork = false);
  std::string person_pushes(const FakePull& pull);
  // Takes the head commit off the branch with a force-push.
  void person_removes_head(const FakePull& pull);
  void person_retargets(FakePull& pull, const std::string& base);
  void person_retitles(FakePull& pull, const std::string& title);
  void person_closes(FakePull& pull, const std::string& merged_by = "");
  void person_reopens(FakePull& pull);
  void falls_behind(FakePull& pull);
  // Gives the head that merging the base makes or has made of `commit`, if any.
  std::string update(FakePull& pull, const std::string& commit);
  // On the head, unless `commit` is given.
  void checks_end(FakePull& pull, Verdict verdict, const std::string& commit = "");
  Trigger person_reviews(const FakePull& pull, const std::string& sender, Verdict verdict,
                         const std::string& text = "", std::vector<InlineComment> comments = {});

  ForgeReader* reader() override;
  FakeTracker& issues();
  Tracker* tracker() override;

  void checkout(const CheckoutRequest& request, Done<Checkout> done) override;
  void admit(const Candidate& candidate, Done<Admission> done) override;
  void show_commits(const std::string& repository, const std::string& commit,
                    Done<std::string> done) override;
  void show_change(const std::string& repository, const std::string& commit,
                   const std::string& base_branch, Done<Change> done) override;
  void push(const std::string& repository, const Admission& admitted, Done<> done) override;
  void propose(const PullText& text, Done<Pull> done) override;
  void find_reverts(const std::string& repository, const std::string& branch, Time since,
                    Done<std::vector<CommitMessage>> done) override;
  void find_pull(const std::string& repository, int number, Done<PullHead> done) override;
  void mark_ready(const std::string& repository, int number, Done<> done) override;
  void review(const Review& review, Done<> done) override;
  void rerun_failed_checks(const std::string& repository, const std::string& commit,
                           Done<> done) override;
  void merge(const std::string& repository, int number, const std::string& commit,
             const std::string& approved, int max_lines, Done<> done) override;
  void delete_branch(const std::string& repository, int number, Done<> done) override;

  std::vector<InstructionFile> instructions;
  std::vector<Skill> skills;
  std::vector<FakePull> pulls;
  std::vector<Pushed> pushes;  // The agent's that moved a branch.
  std::set<std::string> persons_commits;
  std::map<std::string, std::string> updates;  // Each with the head that it was made of.
  std::vector<Review> reviews;
  std::map<std::string, Time> reviewed_at;  // The last time, by thread.
  std::set<std::string> reruns;             // Commits.

 private:
  FakePull& add_pull(const PullText& text, bool from_fork);
  void announce_push(const FakePull& pull);
  FakePull& numbered(int number);
  void move_branch(const std::string& repository, const std::string& branch,
                   const std::string& commit);
  Result<> check_push(const Pushed& push) const;
  bool may_replace(const Candidate& candidate, const std::string& old) const;

  Timeline& timeline_;
  FakeChannel& channel_;
  std::shared_ptr<FakeTracker> tracker_;
  std::shared_ptr<FakeReader> reader_;
  std::map<std::string, std::set<std::string>> ancestors_{{"base", {}}};
  std::map<std::string, std::string> first_parents_;
  std::map<std::string, std::string> squashed_;  // The heads that commits stand for.
  std::set<std::string> removed_;
  std::map<std::string, TicketId> admitted_;
  std::map<std::pair<std::string, std::string>, std::string> branches_;
};

}  // namespace superagent::testing
