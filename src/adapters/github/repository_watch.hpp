#pragma once

#include <map>
#include <string>

#include "batch.hpp"
#include "feed.hpp"
#include "rescans.hpp"

namespace superagent::github {

// Polls one repository's issues, comments and review comments.
class RepositoryWatch {
 public:
  RepositoryWatch(Services& services, Intake& intake, std::string name);

  // A first contact counts what happened since `new_from`, if given, as new. Gives a problem that
  // did not stop the poll.
  void poll(std::optional<Time> new_from, Done<std::optional<Error>> done);

  // Whether its cursors are durable.
  bool has_contact() const { return announced_ != nullptr; }
  // By GitHub's clock.
  Time active_at() const { return active_at_; }

 private:
  using Examine = void (RepositoryWatch::*)(const BatchPtr&, const Json& items, Done<>);

  // A list's newest page, of the items that have changed since `since`.
  struct Newest {
    Reply page;
    Time since{};
  };

  void store_description(const RepoPtr& repo);
  void first_contact(const BatchPtr& batch, std::optional<Time> new_from, Done<> done);
  void read_newest(const RepoPtr& repo, const Feed& feed, const Done<Newest>& done);
  void resume(const BatchPtr& batch, Done<> done);
  void walk_feeds(const RepoPtr& repo, const BatchPtr& muted, Done<> done);
  void walk(Feed& feed, Examine examine, const RepoPtr& repo, const BatchPtr& muted, Done<> done);
  void examine_issues(const BatchPtr& batch, const Json& issues, Done<> done);
  void examine_comments(const BatchPtr& batch, const Json& comments, Done<> done);
  void examine_review_comments(const BatchPtr& batch, const Json& comments, Done<> done);

  Services& services_;
  Intake& intake_;
  std::string name_;
  RepoPtr announced_;
  RepoPtr described_;
  Feed issues_;
  Feed comments_;
  Feed review_comments_;
  Rescans rescans_;
  std::map<std::int64_t, std::string> titles_;  // Of the issues seen lately.
  Time active_at_{};
  bool failed_ = false;
};

}  // namespace superagent::github
