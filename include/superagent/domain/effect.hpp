#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/ticket.hpp"

namespace superagent {

// The tool call that waits for an effect. Once the session's serial has moved on, nobody does.
struct CallRef {
  SessionId session;
  std::int64_t serial = 0;
};

BOOST_DEFINE_ENUM_CLASS(AlarmKind, end_wait, new_day, relay_report, show_progress, evict, schedule,
                        tidy, expire_work, end_look, end_review, keep_warm, end_second_look,
                        remind_reviewers)

// What a request for a summary is shown.
BOOST_DEFINE_ENUM_CLASS(SummaryOf, history,
                        text,        // All of the history as one message, with no tools.
                        transcript)  // The same of its end, in short.

// Things to do outside the store, as plain data. `kind` is the name in the store and in `status`.
// An effect with `writes` changes something remote, so a doubtful try is left to settle first.
namespace effect {

struct RouteTrigger {
  static constexpr std::string_view kind = "route";
  TriggerId trigger;
};
struct Identify {
  static constexpr std::string_view kind = "identify";
  TriggerId trigger;
};
struct FetchBrief {
  static constexpr std::string_view kind = "brief";
  TriggerId trigger;
  bool follow_up = false;  // It goes to a worker that has the thread already.
};
// Accepts a trigger for several repositories or another than its own, where its sender may ask.
struct CheckAccess {
  static constexpr std::string_view kind = "check_access";
  TriggerId trigger;
  std::string repository;
  std::string reply;
  std::vector<Assignment> assignments;  // If empty, as before format 4, the two above say it.
};
struct React {
  static constexpr std::string_view kind = "react";
  TriggerId trigger;
};
struct SendPost {
  static constexpr std::string_view kind = "post";
  static constexpr bool writes = true;
  PostId post;
};
struct ShowProgress {
  static constexpr std::string_view kind = "progress";
  TicketId ticket;
};

struct Advance {
  static constexpr std::string_view kind = "advance";
  SessionId session;
};
struct AskModel {
  static constexpr std::string_view kind = "model";
  SessionId session;
  bool trial = false;  // Leaves the history out, to learn whether the provider takes any request.
};
struct Summarise {
  static constexpr std::string_view kind = "summary";
  SessionId session;
  SummaryOf of = SummaryOf::history;
};

struct CheckOut {
  static constexpr std::string_view kind = "checkout";
  TicketId ticket;
};
struct OpenWorkspace {
  static constexpr std::string_view kind = "open_workspace";
  TicketId ticket;
};
struct CloseWorkspace {
  static constexpr std::string_view kind = "close_workspace";
  TicketId ticket;
};
struct EvictWorkspace {
  static constexpr std::string_view kind = "evict_workspace";
  TicketId ticket;
};
// Of an ended ticket. What is unpublished stays until its DiscardWork.
struct RemoveWorkspace {
  static constexpr std::string_view kind = "remove_workspace";
  TicketId ticket;
  std::string machine;
};
struct DiscardWork {
  static constexpr std::string_view kind = "discard_work";
  TicketId ticket;
};

// Waits until someone's own computer answers, then goes on as the job's RunJob or the call's
// UseFile. Unlike those it is safe to repeat.
struct Reach {
  static constexpr std::string_view kind = "reach";
  std::string machine;
  JobId job;
  CallRef call;
};
// Waits until a pool machine answers again, for all the tickets that wait for it.
struct Probe {
  static constexpr std::string_view kind = "probe";
  std::string machine;
  std::string image;  // One that cannot be pulled must not keep others from the machine.
};

struct RunJob {
  static constexpr std::string_view kind = "job";
  JobId job;
};
struct StopJob {
  static constexpr std::string_view kind = "stop_job";
  JobId job;
};
struct DiscardOutputs {
  static constexpr std::string_view kind = "discard_outputs";
  std::vector<JobId> jobs;
};
// The call's name and arguments say what to do.
struct UseFile {
  static constexpr std::string_view kind = "file";
  CallRef call;
};
// Gives the awaited `read` of a job its page of the whole output.
struct ReadOutput {
  static constexpr std::string_view kind = "read_output";
  CallRef call;
};
// Asks a forge or a channel what the awaited `view`, `list`, `read` or `search` needs.
struct Look {
  static constexpr std::string_view kind = "look";
  CallRef call;
};
// Asks an outside agent to end its present stretch of work soon.
struct HurryAgent {
  static constexpr std::string_view kind = "hurry_agent";
  TicketId ticket;
};
struct Fetch {
  static constexpr std::string_view kind = "fetch";
  CallRef call;
};

// Of an outside tool server.
struct CallTool {
  static constexpr std::string_view kind = "tool";
  CallRef call;
};

// The steps of `publish`, in order.
struct CheckPull {
  static constexpr std::string_view kind = "check_pull";
  CallRef call;
  Publication publication;
};
struct Admit {
  static constexpr std::string_view kind = "admit";
  CallRef call;
  Publication publication;
};
// Gets the diff, which tells what there is to prove.
struct PlanTests {
  static constexpr std::string_view kind = "plan_tests";
  CallRef call;
  Publication publication;
};
// Its jobs run side by side. Each is unset if there is no call for it.
struct Verify {
  static constexpr std::string_view kind = "test";
  CallRef call;
  Publication publication;
  JobId job;  // `test`
  JobId lint;
  JobId proof;    // `test` on the base with the changed tests.
  JobId control;  // `test` on the base as it is.
  PartialChange tests;
  std::string remarks;  // For the footer: what the diff alone shows.
};
// Gets the diff for a reviewer, whose verdict lets it go on.
struct ShowChange {
  static constexpr std::string_view kind = "show_change";
  CallRef call;
  Publication publication;
};
struct FindDuplicates {
  static constexpr std::string_view kind = "find_duplicates";
  CallRef call;
  Publication publication;
};
// Shows a person what would go out. Their "yes" lets it go on.
struct AskApproval {
  static constexpr std::string_view kind = "ask_approval";
  CallRef call;
  Publication publication;
};
struct Push {
  static constexpr std::string_view kind = "push";
  static constexpr bool writes = true;
  CallRef call;
  Publication publication;
};
struct AddPictures {
  static constexpr std::string_view kind = "pictures";
  CallRef call;
  Publication publication;
};
struct Propose {
  static constexpr std::string_view kind = "pull_request";
  static constexpr bool writes = true;
  CallRef call;
  Publication publication;
};

// Looks for unpublished work before a worker's last word counts: the awaited `report`, or else the
// text of its last reply.
struct Conclude {
  static constexpr std::string_view kind = "conclude";
  CallRef call;
};

// The call's arguments hold the review.
struct PostReview {
  static constexpr std::string_view kind = "review";
  static constexpr bool writes = true;
  CallRef call;
};
// The call's name and arguments say what to do to an issue.
struct Act {
  static constexpr std::string_view kind = "act";
  static constexpr bool writes = true;
  CallRef call;
};
// Names, in the text of `pull`, another pull request of the same request.
struct LinkPull {
  static constexpr std::string_view kind = "link";
  PullId pull;
  std::string line;
};
// Deletes an acknowledgement that a review has replaced.
struct Retract {
  static constexpr std::string_view kind = "retract";
  PostId post;
};
struct Rerun {
  static constexpr std::string_view kind = "rerun";
  CallRef call;
  PullId pull;
};
struct MarkReady {
  static constexpr std::string_view kind = "mark_ready";
  PullId pull;
};
struct RequestReview {
  static constexpr std::string_view kind = "request_review";
  PullId pull;
  std::vector<std::string> reviewers;
};
struct ResolveThread {
  static constexpr std::string_view kind = "resolve_thread";
  PullId pull;
  std::string reply_to;  // As in InlineComment.
};
struct UpdateBranch {
  static constexpr std::string_view kind = "update_branch";
  PullId pull;
  std::string commit;
};
struct Merge {
  static constexpr std::string_view kind = "merge";
  static constexpr bool writes = true;
  PullId pull;
  std::string commit;
};
struct DeleteBranch {
  static constexpr std::string_view kind = "delete_branch";
  PullId pull;
};
// Learns whether people added to our merged pull requests, or have reverted them.
struct AuditMerges {
  static constexpr std::string_view kind = "audit";
  std::string repository;
};

// Nothing but a moment to act at.
struct Alarm {
  static constexpr std::string_view kind = "alarm";
  AlarmKind what = AlarmKind::new_day;
  std::int64_t subject = 0;
};

}  // namespace effect

using Effect = std::variant<
    effect::RouteTrigger, effect::Identify, effect::FetchBrief, effect::CheckAccess, effect::React,
    effect::SendPost, effect::ShowProgress, effect::Advance, effect::AskModel, effect::Summarise,
    effect::CheckOut, effect::OpenWorkspace, effect::CloseWorkspace, effect::EvictWorkspace,
    effect::RemoveWorkspace, effect::DiscardWork, effect::Reach, effect::Probe, effect::RunJob,
    effect::StopJob, effect::DiscardOutputs, effect::UseFile, effect::ReadOutput, effect::Look,
    effect::HurryAgent, effect::Fetch, effect::CallTool, effect::CheckPull, effect::Admit,
    effect::Verify, effect::ShowChange, effect::AskApproval, effect::Conclude, effect::Push,
    effect::Propose, effect::PostReview, effect::Act, effect::LinkPull, effect::Retract,
    effect::Rerun, effect::MarkReady, effect::Merge, effect::DeleteBranch, effect::Alarm,
    effect::PlanTests, effect::FindDuplicates, effect::AddPictures, effect::RequestReview,
    effect::ResolveThread, effect::UpdateBranch, effect::AuditMerges>;

std::string_view kind_of(const Effect& effect);
bool writes_remotely(const Effect& effect);

// The wait after the `attempts`-th failure. `entropy` spreads callers that fail together.
Duration retry_delay(const Error& error, int attempts, Duration base, std::uint64_t entropy);

}  // namespace superagent
