#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "items.hpp"
#include "services.hpp"

namespace superagent::github {

// What the first contact with a repository found.
struct Baseline {
  Time start{};  // Nothing older is acted on.
  // Of the issues and comments made since these times, those with a mention were noted.
  Time issues_known_from{};
  Time comments_known_from{};

  static std::optional<Baseline> parse(const std::string& text);
  std::string str() const;
};

// What is known about an item's earlier text.
enum class MentionHistory { none, without_mention, with_mention, unknown };

// A request made by assigning the agent, asking for its review, or adding the label.
BOOST_DEFINE_ENUM_CLASS(AskKind, assigned, review_requested, labeled)
BOOST_DEFINE_ENUM_CLASS(Origin, poll, webhook)

// Turns what GitHub says about one repository into triggers, leaves out what was delivered before,
// and delivers the rest at once. Polls and webhooks both use it, and so agree on keys.
//
// Beside each item's trigger it stores a cursor with the item's version and whether it has
// mentioned the agent, which is what tells an edit from other activity, and a new mention from an
// old one. That cursor expires if the item is newer than the baseline and never had the mention. So
// an item that is old enough to have lost its cursor is news only if it has one now.
class Batch {
 public:
  Batch(Services& services, Intake& intake, RepoPtr repo);

  const RepoPtr& repo() const { return repo_; }
  // None before the first contact.
  const std::optional<Baseline>& baseline() const { return baseline_; }
  void set_baseline(const Baseline& baseline);
  // While muted, items are remembered as old, and give no triggers.
  void set_muted(bool muted) { muted_ = muted; }

  std::optional<std::string> cursor(const std::string& name) const;
  enum class CursorKind { permanent, expiring };
  void set_cursor(const std::string& name, std::string value,
                  CursorKind kind = CursorKind::permanent);
  bool has_trigger(const std::string& key) const;

  // A webhook may know the `history` of an item that is older than the baseline.
  void add_issue(const Json& issue, std::optional<MentionHistory> history = {});
  void add_comment(const Json& comment, const std::string& title,
                   std::optional<MentionHistory> history = {});
  void remember_old(const Note& note);
  // Takes an issue or a pull request.
  void add_closed(const Json& issue, Origin origin = Origin::poll);
  // A pull request that a poll found open at `read_at`, which is news if it was known as closed.
  void add_open(const Json& pull, Time read_at);
  // A webhook's word that it was reopened.
  void add_reopened(const Json& pull);

  // Whether `subject`, an issue's event or a webhook's payload, asks the agent in this way.
  bool asks(AskKind kind, const Json& subject) const;
  void add_ask(AskKind kind, Origin origin, const Json& issue, const Json& actor, Time at);

  // Whether the review could give a trigger, so that its comments are worth reading.
  bool wants_review(const Json& review) const;
  // Whether the inline comment could, so that the pull request's reviews are worth reading.
  bool wants_review_comment(const Json& comment) const;
  // Ahead of `add_open`, for which a head that the agent has not reviewed is then news.
  void note_own_reviews(const Thread& thread, const Json& reviews);
  void add_reviews(const Thread& thread, const Json& reviews, const Json& comments);

  // `key` is unique within the repository.
  void add_from_system(const std::string& key, Trigger trigger);

  Thread thread_of(const Json& issue) const;

  // Writes nothing if there is no trigger, unless `always`. Says whether there was any.
  // `done` may run inside this call.
  void commit(Done<bool> done, bool always = false);

 private:
  struct SeenItem {
    std::string version;  // The last one delivered.
    Time at{};
    bool mentioned = false;  // In any version so far.

    std::string str() const;
  };
  struct Ask {
    std::string name;
    Origin origin;
    Trigger trigger;
  };
  // A reading of whether a pull request is open.
  struct State {
    std::string name;
    Origin origin;
    Trigger trigger;
    Time read_at = Time::max();
  };

  std::string full_key(const std::string& name) const;
  std::optional<SeenItem> memo(const std::string& item) const;
  Trigger trigger_of(TriggerKind kind, Thread thread, const Note& note, const Json& json) const;
  std::optional<MentionHistory> mention_history_of(const Note& note, Time known_from,
                                                   std::optional<MentionHistory> told) const;
  bool may_be_forgotten(Time created_at) const;
  bool mentions_agent(const Json& item) const;
  void add_text(const Note& note, Trigger trigger, MentionHistory history);
  void add_review(const Thread& thread, const Json& review, Note note,
                  const std::vector<const Json*>& comments, const std::set<const Json*>& replies);
  std::set<const Json*> replies_to_agent(const Json& comments) const;
  void add_push(const Json& pull);
  void add_state(const Json& pull, Origin origin, Trigger trigger, Time read_at = Time::max());
  Trigger reopening_of(const Json& pull) const;
  void settle(Ask ask);
  void settle(State state);
  void add(const std::string& key, Trigger trigger);

  Services& services_;
  Intake& intake_;
  RepoPtr repo_;
  Delivery delivery_;
  std::optional<Baseline> baseline_;
  std::map<std::string, std::string> reviewed_;  // The commit of our last review, by thread.
  std::vector<Ask> asks_;
  std::vector<State> states_;
  bool muted_ = false;
};
using BatchPtr = std::shared_ptr<Batch>;

}  // namespace superagent::github
