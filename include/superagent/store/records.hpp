#pragma once

#include <optional>
#include <string>
#include <vector>

#include "superagent/domain/effect.hpp"
#include "superagent/domain/message.hpp"
#include "superagent/domain/ticket.hpp"
#include "superagent/domain/trigger.hpp"

// One struct for each table. A new field also goes into src/store/shapes.hpp and a migration.
namespace superagent {

struct ThreadRecord {
  ThreadId id;
  std::string source;
  std::string key;
  std::string audience;
  std::string repository;
  std::string title;
  std::string url;

  Thread address() const { return {source, key, audience, repository, title, url}; }
};

// What became of a trigger.
BOOST_DEFINE_ENUM_CLASS(Fate,
                        pending,  // Waits for a lookup.
                        offered,  // Waits for the Router.
                        filtered, context,
                        delivered,  // Went straight to workers.
                        handled,    // By code alone.
                        accepted, attached, stopped, ignored, answered, observed,
                        unconfirmed,  // A stranger's text may have changed under the request.
                        undecided, set_aside)

struct TriggerRecord {
  TriggerId id;
  ThreadId thread;
  std::string source;
  std::string key;
  TriggerKind kind = TriggerKind::message;
  std::string sender;
  Role role = Role::unknown;
  Addressee addressee = Addressee::nobody;
  std::string words;
  std::string item;
  std::string version;
  std::string url;
  Time at{};
  bool edited = false;
  Verdict verdict = Verdict::none;
  std::string commit;
  std::optional<Standing> given;

  Time received_at{};
  Standing standing = Standing::ignore;
  Fate fate = Fate::pending;
  std::string reason;
  TicketId ticket;
  bool reacted = false;
  std::string returned;  // Why a ticket gave it back to the Router.
  std::string decision;  // The Router's, with the three below.
  std::string repository;
  std::string name;
  std::string mandate;

  std::vector<InlineComment> comments;
  std::string text;
  std::string model;  // The named one that the Router chose for its ticket.

  bool is_explicit() const { return standing == Standing::explicit_; }
};

struct BriefRecord {
  BriefId id;  // Has its trigger's number.
  Brief brief;
};

struct RepositoryRecord {
  std::string name;
  std::string forge;
  bool is_public = false;
  bool listed = true;  // If not, it has left the config and takes no new work.
};

// An operator's shell in a ticket's workspace.
struct TakeoverRecord {
  TicketId id;
  std::string mark;
  std::string message;
  // The Stage that the ticket goes to afterwards.
  TicketState state = TicketState::queued;
  WaitReason reason = WaitReason::none;
  Hold hold = Hold::none;
  std::string detail;
};

// A pull request that a ticket has published to.
struct PullRecord {
  PullId id;
  TicketId ticket;
  std::string repository;
  int number = 0;
  std::string branch;
  ThreadId thread;
  std::string url;
  bool open = true;
  bool merged = false;
  bool announced = false;  // If not, its worker owes a report.
  bool pushed_this_turn = false;
  bool draft = false;         // As of our last push.
  bool awaits_green = false;  // A draft only until its checks pass.
  bool tests_failed = false;  // On our last push.
  std::string evidence;
  std::string head;                     // Our last push.
  std::vector<std::string> superseded;  // Our earlier ones.
  // The latest commit of which each is known.
  std::string green;
  std::string red;
  std::string approved;
  std::string rerun;
  Time active_at{};
  bool reviewable = false;          // Its checks no longer keep it a draft.
  std::string updated;              // The head that merges of the base have made of `approved`.
  std::vector<std::string> to_ask;  // For a review, once a push is out and it is no draft.
  std::vector<std::string> asked;   // The last time.
  Time asked_at{};
  bool reminded = false;

  // For `outcomes`.
  Time closed_at{};
  // From its Landing. `touched` is unset until that has been read.
  std::optional<bool> touched;
  int review_rounds = 0;
  std::vector<std::string> landed;
  bool reverted = false;
  Time audited_at{};

  void set_state(const TriggerRecord& news) {
    open = news.kind == TriggerKind::reopened;
    merged = news.verdict == Verdict::merged;
    closed_at = open ? Time{} : news.at;
  }
};

BOOST_DEFINE_ENUM_CLASS(SessionRole, router, worker, subagent, reviewer,
                        setup,  // A worker that looks for its repository's recipe.
                        agent)  // A worker whose steps an outside coding agent takes.

BOOST_DEFINE_ENUM_CLASS(SessionState,
                        idle,      // Until an input wakes it.
                        due,       // Needs a request, with or without new input.
                        thinking,  // A request is out.
                        calling)   // Works through the calls of `step`.

// How the calls of a step have gone so far.
BOOST_DEFINE_ENUM_CLASS(StepOutcome, sound,
                        failed,       // So no later one may reach people.
                        interrupted)  // A wait ended early, so no later one runs.

// What a reviewer judges.
struct Reviewing {
  CallRef call;  // The `publish` that waits.
  Publication publication;
  std::vector<std::string> paths;     // That it changes.
  std::vector<std::string> left_out;  // Those whose diffs it was not shown.
  int steps = 0;
  int refusals = 0;  // Of its findings.
};

// A person's wish to agree to a plan before anything is published.
struct PlanWish {
  std::string person;  // As Settings::person names them.
  std::optional<Time> shown_at;
};

struct Session {
  SessionId id;
  SessionRole role = SessionRole::router;
  std::string audience;
  TicketId ticket;
  JobId job;  // Of a subagent or a reviewer: the one that its answer ends.
  SessionState state = SessionState::idle;

  MessageId step;  // The latest assistant message.
  int next_call = 0;
  bool call_pending = false;
  std::int64_t serial = 0;  // Counts finished calls.
  JobId awaited_job;
  std::int64_t step_bytes = 0;  // Of this step's results so far.
  bool step_was_valid = false;  // Some call named a tool and fit its schema.
  bool step_looked_up = false;
  StepOutcome step_outcome = StepOutcome::sound;
  std::optional<Publication> unapproved;  // What the pending call waits for a person to allow.

  int strikes = 0;    // Steps in a row with nothing usable.
  int lookups = 0;    // Steps in a row spent only on recall.
  int reminders = 0;  // Steps in a row with no call, while someone waits for an answer.
  bool warned_of_unpublished = false;     // Since its last report.
  int repeats = 0;                        // Steps in a row whose calls were among `recent_calls`.
  std::vector<std::string> recent_calls;  // Digests of the last few different steps.

  MessageId first_message;  // Earlier ones have been compacted away.
  std::string summary;
  std::int64_t tokens = 0;  // The estimated size of the next request.
  std::int64_t bytes = 0;
  std::int64_t window = 0;  // If the provider has shown it to be smaller than configured.
  int overflows = 0;
  std::int64_t cut_at = 0;    // The tokens of the last reply, if it hit the output limit.
  bool passed_trial = false;  // The provider has just taken a request without the history.
  bool restarted = false;     // The last compaction was to get round a refusal.

  Time cached_at{};            // When the provider was last sent its history.
  int warmings = 0;            // Requests since the last step that only kept the cache.
  MessageId shortened_before;  // Up to here, bulky results are shown as handles.

  // Paths of its ticket's instruction files.
  std::vector<std::string> due_instructions;  // It gets them at the end of the step.
  std::vector<std::string> given_instructions;

  bool awaits_consent = false;  // The pending call acts on an issue, and needs a person's yes.
  MessageId consented_step;     // The one whose acts a person has seen and allowed.
  // Since the last request.
  int issues_updated = 0;
  int issues_opened = 0;

  std::optional<Reviewing> reviewing;
  std::optional<PlanWish> plan;
};

struct MessageRecord {
  MessageId id;
  SessionId session;
  Speaker speaker = Speaker::user;
  std::string call_id;
  std::vector<ToolCall> calls;
  std::string text;
  std::string reasoning;
  std::vector<Image> images;
  Time at{};
};

// From `job` on they are owed no answer, and are deleted once read.
BOOST_DEFINE_ENUM_CLASS(InputKind, trigger, report, mandate, note, job, memory, notice)
BOOST_DEFINE_ENUM_CLASS(InputState, unread,
                        open,  // Read, and owed an answer.
                        settled)

struct Input {
  InputId id;
  SessionId session;
  InputKind kind = InputKind::notice;
  InputState state = InputState::unread;
  bool wakes = true;
  TriggerId trigger;
  ReportId report;
  bool overheard = false;  // An inferred trigger for a Router, which waits behind requests.
  int offers = 0;
  bool excused = false;  // Its sender has been told of a delay.
  // Of a Router's input.
  std::string refusal;  // Why a call of this step that cites it was refused.
  bool acted = false;   // It has caused a memory, a schedule or a note.
  PostId answer;        // The reply that settled it.
  std::string line;     // JSON, as the model sees it.
  std::vector<Image> images;
  int batch_limit = 0;  // If it was in a batch that the provider refused: the most in its next.
  std::vector<Assignment> accepted;  // By the Router, in this step.
};

struct Job {
  JobId id;
  TicketId ticket;
  SessionId session;    // That started it, and gets its result.
  SessionId subagent;   // If set, `command` is its task.
  std::string machine;  // If it visits someone's own computer.
  std::string command;
  Duration timeout{};
  bool running = true;
  std::optional<int> exit_code;
  std::string ending;
  std::int64_t output_bytes = 0;
  Time started_at{};
  Time ended_at{};
  std::vector<std::string> refused_hosts;
  std::string output;            // Its head and tail.
  std::int64_t shown_bytes = 0;  // Of the start of its output, which its session saw while it ran.
};

// A worker's report, as it goes to one thread.
struct Report {
  ReportId id;
  TicketId ticket;
  ThreadId thread;
  ReportStatus status = ReportStatus::ready;
  std::string text;
  std::vector<std::string> facts;  // What code adds to the reply, whatever a model writes.
  bool relayed = false;
  Time at{};
};

struct PostRecord {
  PostId id;
  ThreadId thread;
  TicketId ticket;
  std::string text;
  std::string reply_to;
  std::string item;  // Once it is out.
  Time at{};
  std::string marker;
  std::optional<Time> sent_at;
};

struct Memory {
  MemoryId id;
  std::string scope;  // "team", "repository:NAME" or "person:NAME".
  std::string audience;
  std::string text;
  TriggerId cause;  // None for the operator's own.
  Time at{};
  // Of a lesson from a review, which is only for work on these paths.
  std::vector<std::string> globs;
  std::string url;  // Of the comment.
  Time used_at{};

  bool is_lesson() const { return !globs.empty(); }
};

struct Schedule {
  ScheduleId id;
  std::string name;  // Of one from the config.
  ThreadId thread;
  std::string sender;
  TriggerId cause;
  std::string text;
  std::string cron;  // Empty for a one-off.
  std::string time_zone;
  Time next_at{};
};

BOOST_DEFINE_ENUM_CLASS(EffectState,
                        behind,  // Another is ahead of it in its lane.
                        ready, running, dead)

struct EffectRecord {
  EffectId id;
  std::string lane;
  std::string kind;
  EffectState state = EffectState::ready;
  TicketId ticket;  // Cancelled when this ticket is interrupted.
  Time not_before{};
  int attempts = 0;       // That failed.
  int faults = 0;         // Times that our own code threw.
  bool doubtful = false;  // An earlier try may have happened.
  std::string error;
  Effect effect;
  Time failing_since{};
};

struct Problem {
  std::string part;
  std::string text;
  Time since{};
};

}  // namespace superagent
