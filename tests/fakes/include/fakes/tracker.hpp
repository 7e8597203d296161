#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "fakes/forge.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::testing {

struct FakeIssue {
  bool open = true;
  Time state_changed_at{};
  std::string reason;
  std::set<std::string> labels;
  std::set<std::string> assignees;
};

// One thing that the agent really changed.
struct Deed {
  std::string thread;
  std::string what;  // "open", "close", "reopen", "label", "assign", "comment" or "retarget".
  std::string text;
  std::string marker;
  Time at{};
};

// Every number below 100 is an issue. The labels are "bug" and "question".
class FakeTracker final : public Tracker {
 public:
  FakeTracker(Timeline& timeline, FakeChannel& channel, FakeForge& forge)
      : timeline_{timeline}, channel_{channel}, forge_{forge} {}

  void person_reopens(const std::string& thread);
  // "close acme/widgets#2", for each deed.
  std::vector<std::string> summary() const;

  void update(const IssueChange& change, Done<Acted> done) override;
  void open(const NewIssue& issue, Done<Acted> done) override;
  void add_to_footer(const std::string& repository, int number, const std::string& line,
                     Done<> done) override;
  void delete_comment(const std::string& repository, const std::string& item, Done<> done) override;
  void find_fixes(const std::string& repository, int issue, Done<std::vector<Fix>> done) override;
  void read_landing(const std::string& repository, int number, Done<Landing> done) override;
  void read_issue_at(const std::string& repository, int number, Time when,
                     Done<std::string> done) override;
  void request_review(const std::string& repository, int number,
                      const std::vector<std::string>& reviewers, Done<> done) override;
  void resolve_thread(const std::string& repository, int number, const std::string& reply_to,
                      Done<> done) override;
  void update_branch(const std::string& repository, int number, const std::string& commit,
                     Done<std::string> done) override;
  void add_pictures(const std::string& repository, const std::vector<Image>& pictures,
                    Done<std::vector<std::string>> done) override;

  std::vector<std::string> asked;           // "acme/widgets#101 maya", for each review request.
  std::vector<std::string> resolved;        // Review threads.
  std::map<std::string, FakeIssue> issues;  // By thread.
  std::vector<Deed> deeds;

 private:
  Result<std::optional<Acted>> objection_to(const IssueRequest& request) const;
  Result<Acted> apply(const IssueChange& change);
  FakePull* pull_at(const std::string& thread);
  void record(Deed deed);

  Timeline& timeline_;
  FakeChannel& channel_;
  FakeForge& forge_;
};

}  // namespace superagent::testing
