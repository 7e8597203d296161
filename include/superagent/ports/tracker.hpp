#pragma once

#include <optional>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/message.hpp"

namespace superagent {

// What changing an issue and opening one have in common.
struct IssueRequest {
  std::string repository;
  // The logins of those for whom it is done. Each must have the right to do it there.
  std::vector<std::string> requesters;
  std::string marker;  // Of the comment or the issue. The same text of a ticket has the same one.
  std::vector<std::string> labels;            // To add.
  std::vector<std::string> labels_to_create;  // Those of `labels` that need not exist yet.
};

BOOST_DEFINE_ENUM_CLASS(IssueState, open, closed)

struct IssueChange : IssueRequest {
  int number = 0;
  bool may_be_pull = false;
  std::vector<std::string> remove_labels;
  std::vector<std::string> assign;
  std::vector<std::string> unassign;
  std::string comment;
  std::optional<IssueState> state;  // Of an issue, or of a pull request that the agent opened.
  std::string reason;               // For closing: "completed", "not_planned" or "duplicate".
  int duplicate_of = 0;
  std::string base;  // Of a pull request that the agent opened.
  // Set if an earlier try, made after this time, may have happened. What anybody has changed since
  // then stays.
  std::optional<Time> tried_since;
};

struct NewIssue : IssueRequest {
  std::string title;
  std::string body;
  Time since{};  // An issue with `marker` can be no older.
};

struct Acted {
  enum class Outcome {
    done,
    missing,    // There is no such issue.
    forbidden,  // To one of the requesters.
    is_pull,    // And `may_be_pull` is not set.
  };
  Outcome outcome = Outcome::done;
  int number = 0;
  bool is_closed = false;
  std::string text;  // For the worker: how it stands now, or who may not.
};

// An open or merged pull request that says it closes an issue of its own repository.
struct Fix {
  int number = 0;
  std::string url;
  std::optional<Time> merged_at;
};

// How a pull request was merged.
struct Landing {
  bool touched = false;              // One of its commits is a person's.
  std::vector<std::string> commits;  // Its own, and the one that its merge made.
  int review_rounds = 0;             // How many of its heads people have reviewed.
};

// A forge's issues, and what surrounds its pull requests. Each call is one attempt and is safe to
// repeat. The text of a permanent error may be shown to a worker.
class Tracker {
 public:
  virtual ~Tracker() = default;

  // Changes nothing unless all of it seems possible.
  virtual void update(const IssueChange& change, Done<Acted> done) = 0;
  virtual void open(const NewIssue& issue, Done<Acted> done) = 0;

  // Adds `line` to the footer of our own pull request, unless it has been there before.
  virtual void add_to_footer(const std::string& repository, int number, const std::string& line,
                             Done<> done) = 0;
  // Of our own. One that is gone already is no error.
  virtual void delete_comment(const std::string& repository, const std::string& item,
                              Done<> done) = 0;

  virtual void find_fixes(const std::string& repository, int issue,
                          Done<std::vector<Fix>> done) = 0;
  virtual void read_landing(const std::string& repository, int number, Done<Landing> done) = 0;
  // The title and text of an issue as they stood at `when`; for a pull request, those of the first
  // issue that it closes. Empty if there is none, or if the forge cannot tell what it said then.
  virtual void read_issue_at(const std::string& repository, int number, Time when,
                             Done<std::string> done) = 0;
  // Of logins and "org/team". Those who cannot review it are passed over.
  virtual void request_review(const std::string& repository, int number,
                              const std::vector<std::string>& reviewers, Done<> done) = 0;
  virtual void resolve_thread(const std::string& repository, int number,
                              const std::string& reply_to, Done<> done) = 0;
  // Has the forge merge the base into the head `commit`, if a rule demands that. Gives the head
  // that came of it, or nothing.
  virtual void update_branch(const std::string& repository, int number, const std::string& commit,
                             Done<std::string> done) = 0;
  // Keeps them outside every branch, for the repository's readers alone. Gives their addresses.
  virtual void add_pictures(const std::string& repository, const std::vector<Image>& pictures,
                            Done<std::vector<std::string>> done) = 0;
};

}  // namespace superagent
