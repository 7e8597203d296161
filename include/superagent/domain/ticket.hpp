#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "superagent/domain/brief.hpp"
#include "superagent/domain/ids.hpp"
#include "superagent/domain/ticket_state.hpp"
#include "superagent/domain/workspace.hpp"

namespace superagent {

BOOST_DEFINE_ENUM_CLASS(ReportStatus, progress, ready, blocked, failed, dropped)

// Who gets a free slot first.
BOOST_DEFINE_ENUM_CLASS(Priority, asked, upkeep, speculative)

// One `publish` call on its way to a pull request.
struct Publication {
  std::string title;
  std::string body;
  bool draft = false;
  std::string commit;
  std::string evidence;  // What the daemon's own test run showed.
  bool tests_failed = false;
  bool approved = false;              // A person has said that it may go out as it is.
  std::string remarks;                // For the worker.
  std::optional<std::string> report;  // The `ready` report that released a held publication.
  std::string base;                   // The worker's wish, if any.
  bool rewrite = false;
  std::string replaces;               // As in Admission.
  std::vector<std::string> owners;    // As in Change.
  std::vector<std::string> pictures;  // Paths in the workspace.
  // Others' pull requests for the same issue, in words. Unset until the forge has been asked.
  std::optional<std::string> duplicates;
};

// What reviewers have made of the change for one branch, before its pull request opened.
struct SecondLook {
  std::string branch;
  int rounds = 0;                     // How often findings went back to the worker.
  std::string judged;                 // A digest of the commit and text that were last judged.
  std::vector<std::string> findings;  // Of that.
  std::string verdict;                // For the footer.
};

struct Spend {
  std::int64_t requests = 0;
  std::int64_t input_tokens = 0;
  std::int64_t cached_tokens = 0;
  std::int64_t output_tokens = 0;
  double usd = 0;
  std::int64_t model_ms = 0;         // Spent waiting for the replies.
  std::int64_t estimated = 0;        // Those of `requests` whose usage the provider never stated.
  std::int64_t weighted_tokens = 0;  // All tokens, with cached ones counted by their price.
};

// The Router's words for one ticket of a request.
struct Assignment {
  std::string repository;
  std::string name;
  std::string mandate;
  std::string reply;
  std::string base;
  std::string model;
};

struct Ticket {
  TicketId id;
  std::string name;
  std::string repository;
  std::string audience;
  TriggerId origin;
  ThreadId thread;
  std::string requester;
  std::string mandate;
  SessionId session;

  // Its Stage, which only the engine's `apply_event` writes.
  TicketState state = TicketState::queued;
  WaitReason reason = WaitReason::none;
  Hold hold = Hold::none;
  std::string detail;

  Priority priority = Priority::asked;
  bool speculative = false;  // Nobody asked for it.
  bool silent = false;       // Speculative, and still invisible outside.
  bool launched = false;     // Its worker has the mandate.

  // Spent since the budget was last renewed.
  std::int64_t requests = 0;
  double usd = 0;

  std::string machine;                     // The pool machine that holds its workspace, if any.
  std::vector<std::string> left_machines;  // On which it began a workspace, and did not stay.
  bool visited = false;  // It has been on someone's own computer, which any of its jobs may show.
  bool lost_mirror = false;  // The store was restored without its mirror and workspace.
  std::string agent;         // The outside coding agent that works on it, if any.
  std::string mirror;
  std::string branch;
  std::string base_branch;
  std::string commit;  // Where the work started, then what was last published.
  std::string start_commit;
  std::string replaced_head;  // Of its branch, by a rewrite that no report has told of yet.
  std::string trusted_commit;
  std::string author_name;
  std::string author_email;
  std::optional<PullHead> subject;  // The pull request that it was asked about, as confirmed.
  std::string workspace_owner;
  std::optional<KeptWork> kept;  // From when its workspace is put away until its worker is told.

  PostId acknowledgement;
  std::string progress;
  Time progress_shown_at{};
  std::string red_commit;  // The last that was refused because its tests failed.
  // Of a narrower audience than its repository, and read by its worker beyond what was asked there.
  ThreadId private_thread;
  std::optional<Publication> held;
  int red_pushes = 0;
  int bot_rounds = 0;

  int tidied = 0;  // Once it has ended: 1 when its outputs are gone, 2 when its transcript is too.

  Time created_at{};
  Time updated_at{};
  std::string model;  // A key of Settings::named_models, or empty for the usual one.

  int looks = 0;                // Heads of its subject that it has reviewed, or been woken for.
  std::string reviewed_commit;  // The last of them, while it follows up on that review.

  std::optional<SecondLook> second_look;
  std::optional<Spend> reviewer_spend;  // A part of the ticket's.

  bool open() const { return state <= TicketState::waiting; }
  // Only a person's word, or a new day's budget, lets it go on.
  bool held_back() const { return Stage{.hold = hold}.held_back(); }
  bool taken_over() const { return hold == Hold::takeover; }
};

// Where a ticket comes to rest after a report that ends its worker's turn.
struct Rest {
  TicketState state;
  WaitReason reason = WaitReason::none;
};
Rest rest_after(ReportStatus status, bool has_open_pull, bool silent);

// Lower-case letters, digits and inner dashes, so it is safe in a branch name. Never empty.
std::string ticket_name(std::string_view wish);

}  // namespace superagent
