#pragma once

#include "superagent/store/store.hpp"

namespace superagent {

// How the board sorts tickets. One that waits for a machine counts as queued.
BOOST_DEFINE_ENUM_CLASS(TicketGroup, needs_person, working, queued, review, ended)

// What a list shows of a ticket.
struct TicketLine {
  TicketId id;
  std::string name;
  TicketState state = TicketState::queued;
  WaitReason reason = WaitReason::none;
  bool silent = false;
  std::string repository;
  std::string requester;
  std::string detail;  // While it works, its progress.
  Time updated_at{};
  std::string pulls;     // Their addresses, one a line.
  std::string question;  // What its worker has asked, until somebody answers.
};

// What decides which problems are in an open ticket's way.
struct OpenTicket {
  TicketId id;
  TicketState state = TicketState::queued;
  WaitReason reason = WaitReason::none;
  bool launched = false;
  std::string machine;
  std::string repository;
  std::string forge;
  std::string source;  // Of its own thread.
};

BOOST_DEFINE_ENUM_CLASS(MomentKind, trigger, job, report, post, note)

// One entry of a ticket's timeline.
struct Moment {
  MomentKind kind = MomentKind::trigger;
  std::int64_t number = 0;
};

// A copy of what `note` passed to a worker, for the timeline.
struct SentNote {
  std::string sender;
  std::string text;
  Time at{};
};

// What an operation that came with a key did.
struct Receipt {
  std::string request;  // Tells a repeat from another use of the key.
  std::string answer;
  Time at{};
};

// A thread in which the operator has spoken.
struct Conversation {
  std::string key;
  std::string opening;  // The start of its first message.
  Time last_at{};
};

// The time from a request's arrival to the delivery of each answer, if that has come.
struct Waits {
  Time asked_at{};
  std::optional<Duration> acknowledgement;
  std::optional<Duration> result;
};

struct SourceTraffic {
  std::string source;
  Time last_at{};
};

struct DaySpend {
  std::string day;
  bool routers = false;
  Spend spend;
};

struct NamedSpend {
  std::string name;
  Spend spend;
};

// What `outcomes` needs of a ticket.
struct TicketOutcome {
  TicketId id;
  TriggerId origin;
  std::string repository;
  TicketState state = TicketState::queued;
  bool speculative = false;
  Time asked_at{};
};

struct TicketCost {
  TicketId ticket;
  double usd = 0;
  std::string model;  // The last that its worker had.
};

// Likewise of a pull request that a ticket has opened.
struct PullOutcome {
  PullId id;
  TicketId ticket;
  bool open = true;
  bool merged = false;
  std::optional<bool> touched;
  bool reverted = false;
  int review_rounds = 0;
  Time closed_at{};
};

enum class Spender { repository, requester, ticket };

// The queries that only operators need. Lists are newest first unless a comment says otherwise.
class Overview {
 public:
  explicit Overview(Store& store) : database_{*store.database_} {}

  // Grows with each row that this connection writes.
  std::int64_t changes();

  std::vector<TicketLine> all_tickets();  // Oldest first.
  std::optional<TicketLine> ticket(TicketId id);
  std::int64_t count_tickets(TicketGroup group);
  // The last to have moved.
  std::vector<TicketLine> latest_tickets(TicketGroup group, int limit);
  // Each word of `text` is part of the id, name, repository, requester or state, in any letter
  // case, or is the key or address of one of the ticket's threads.
  std::vector<TicketLine> find_tickets(std::optional<TicketGroup> group, const std::string& text,
                                       TicketId before, int limit);
  std::vector<Moment> timeline(TicketId ticket, std::int64_t skipped, int limit);
  void add_note(TicketId ticket, const SentNote& note);
  SentNote note(std::int64_t number);
  std::optional<Receipt> receipt(const std::string& key);
  void add_receipt(const std::string& key, const Receipt& receipt);
  // Gives how many went.
  int erase_receipts(Time before, int limit);
  std::vector<Job> jobs(TicketId ticket, JobId before, int limit);
  std::vector<Job> subagent_jobs(SessionId parent, TicketId ticket, int limit);

  std::vector<MessageRecord> messages_after(SessionId session, MessageId after,
                                            int limit);  // Oldest first.
  std::vector<TriggerRecord> triggers(std::optional<Fate> fate, TriggerId before, int limit);
  std::int64_t count_observed(Time since, int at_most);
  // A thread's triggers and posts, from just `before` one of them if that is given.
  std::vector<Moment> exchange(ThreadId thread, std::optional<Moment> before, int limit);
  // By their last trigger.
  std::vector<Conversation> conversations(const std::string& source, std::int64_t skipped,
                                          int limit);
  // Of the last `triggers` to arrive.
  std::vector<SourceTraffic> traffic(int triggers);

  // The effects that wait for a machine which has failed to answer.
  std::vector<EffectRecord> waits_for_machines(int limit);
  std::vector<OpenTicket> open_tickets();
  // What the forge last said of a pull request's head and its checks.
  std::optional<TriggerRecord> last_check(ThreadId thread);
  // Whether its issue or pull request has been closed after it arrived.
  bool is_closed_since(TriggerId trigger);

  std::vector<DaySpend> spend_by_day(const std::string& first_day);  // Oldest first.
  Spend routers_spend(const std::string& first_day);
  // Of tickets, the dearest first.
  std::vector<NamedSpend> top_spend(Spender spender, const std::string& first_day, int limit);
  // Of tickets that somebody asked for.
  std::vector<Waits> waits(Time since, int limit);

  // These three are in the order of their tickets, oldest first.
  std::vector<TicketOutcome> ticket_outcomes(Time since);
  std::vector<TicketCost> ticket_costs(TicketId first);
  std::vector<PullOutcome> pull_outcomes(TicketId first);
  // Our merged pull requests that were last audited within `watch` of their merge, or never. Those
  // that have waited longest come first.
  std::vector<PullRecord> unsettled_merges(const std::string& repository, Duration watch,
                                           int limit);
  std::vector<std::string> repositories_with_unsettled_merges(Duration watch);

 private:
  Database& database_;
};

}  // namespace superagent
