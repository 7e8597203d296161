#pragma once

#include <optional>
#include <string>
#include <vector>

#include "superagent/base/enum.hpp"
#include "superagent/base/time.hpp"

namespace superagent {

struct Account {
  std::string source;
  std::string login;  // As the source spells it in Trigger::sender; compared in any letter case.
};

// A stream of triggers: an issue, a pull request, a chat topic.
struct Thread {
  std::string source;      // The channel's name: "github", "cli".
  std::string key;         // Unique within the source: "acme/widgets#12".
  std::string audience;    // See audience.hpp.
  std::string repository;  // Lower case; empty if the thread belongs to none.
  std::string title;       // Empty if the event did not say.
  std::string url;
};

BOOST_DEFINE_ENUM_CLASS(TriggerKind, issue_opened, pull_opened, comment, review, assigned, labelled,
                        check, conflict, closed,
                        reopened,  // Of a pull request.
                        pushed,    // To a pull request that the agent has reviewed.
                        edited,    // A later version of an item, kept only to date its changes.
                        message, mail, calendar, schedule)

// Who a sender is to us. It comes from their identity, never from their text.
BOOST_DEFINE_ENUM_CLASS(Role,
                        unknown,  // Not looked up; the engine asks the channel if it matters.
                        allowed, stranger, bot,
                        review_bot,  // A bot that the operator listed.
                        system,      // The forge itself: checks, conflicts, merges.
                        self)

BOOST_DEFINE_ENUM_CLASS(Standing, ignore, inferred, explicit_)

// `agent` is a mention, a direct message, an assignment, a review request or the configured label.
// `quoted` is like `nobody`, but the agent's name stands where it is no mention, such as in a
// quote.
BOOST_DEFINE_ENUM_CLASS(Addressee, nobody, agent, others, quoted)

BOOST_DEFINE_ENUM_CLASS(
    Verdict, none,
    approved,           // Of a review.
    changes_requested,  // Of a review.
    passed,             // Of checks: all have ended, none red.
    failed,             // Of checks: red, and for this head to fix.
    inherited,          // Of checks: each red one is red on the base too, or ignored.
    merged,             // Of `closed`.
    passed_as_draft,    // Of checks. More may run once it is no draft.
    untested,           // Of checks: none has run, and none is coming.
    held,               // Of checks: the rest wait for a person.
    behind)             // Of a `conflict` that is none: a rule wants the base's latest commits.

struct InlineComment {
  std::string reply_to;  // What Post::reply_to takes to answer in this comment's thread.
  std::string path;
  int line = 0;  // The last that it is about; zero if it is about the whole file.
  std::string hunk;
  std::string text;
  int start_line = 0;     // Zero for a single line.
  bool old_side = false;  // The lines are those of the file before the change.
  bool outdated = false;  // They have changed since.
  bool is_reply = false;
  bool answers_agent = false;  // It replies to the agent, in a thread that the agent began.
};

// One immutable event from a source.
struct Trigger {
  std::string key;  // Unique within the source. A second trigger with this key is dropped.
  Thread thread;
  TriggerKind kind = TriggerKind::message;
  std::string sender;
  Role role = Role::unknown;
  bool verified = true;  // False if `sender` is only claimed, as by a From line.
  Addressee addressee = Addressee::nobody;
  std::string text;     // The author's words, with nothing added.
  std::string words;    // For a short text to the agent: the same without the mention.
  std::string item;     // The channel's name for the message, as in Note::item and Channel::react.
  std::string version;  // A digest of the item's content, as in Note::version.
  std::string url;
  Time at{};            // When this version was written, by the source's clock.
  bool edited = false;  // Someone other than `sender` may have changed the text before we saw it.
  Verdict verdict = Verdict::none;
  std::string commit;  // The head that a review, check or conflict is about.
  std::vector<InlineComment> comments;
  std::optional<Standing> standing;  // Set by the operator's own sources, in place of the policy.
};

}  // namespace superagent
