#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>

#include "superagent/store/records.hpp"

// The fields of all that is stored. Their names are the columns' names and the keys in JSON.
namespace superagent {

template <class T>
using Fields = boost::describe::describe_members<T, boost::describe::mod_public>;

template <class T>
concept Shaped = boost::describe::has_describe_members<T>::value;

struct AnyField {
  template <class T>
  operator T() const;
};

template <class T, std::size_t... index>
constexpr bool has_more_fields(std::index_sequence<index...>) {
  return requires { T{AnyField{}, std::conditional_t<true, AnyField, char[index + 1]>{}...}; };
}

template <Shaped T, class Visitor>
void for_each_field(Visitor visit) {
  static_assert(!has_more_fields<T>(std::make_index_sequence<boost::mp11::mp_size<Fields<T>>{}>{}),
                "a field is missing from shapes.hpp, so it would not be stored");
  boost::mp11::mp_for_each<Fields<T>>(visit);
}

template <class Record>
inline constexpr const char* table_of = nullptr;

#define SHAPE(type, ...) BOOST_DESCRIBE_STRUCT(type, (), (__VA_ARGS__))
#define TABLE(table, type, ...) \
  SHAPE(type, __VA_ARGS__)      \
  template <>                   \
  inline constexpr const char* table_of<type> = #table;

// Boost describes at most 52 fields of a type.
// clang-format off
TABLE(threads, ThreadRecord, id, source, key, audience, repository, title, url)
TABLE(triggers, TriggerRecord, id, thread, source, key, kind, sender, role, addressee, words, item,
      version, url, at, edited, verdict, commit, given, received_at, standing, fate, reason,
      ticket, reacted, returned, decision, repository, name, mandate, comments, text, model)
TABLE(briefs, BriefRecord, id, brief)
TABLE(posts, PostRecord, id, thread, ticket, text, reply_to, item, at, marker, sent_at)
TABLE(repositories, RepositoryRecord, name, forge, is_public, listed)
TABLE(problems, Problem, part, text, since)
TABLE(tickets, Ticket, id, name, repository, audience, origin, thread, requester, mandate, session,
      state, reason, hold, detail, priority, speculative, silent, launched, requests, usd, machine,
      left_machines, visited, lost_mirror, agent, mirror, branch,
      base_branch, commit, start_commit, replaced_head,
      trusted_commit, author_name, author_email, subject,
      workspace_owner, kept, acknowledgement,
      progress, progress_shown_at, red_commit, private_thread, held, red_pushes, bot_rounds, tidied,
      created_at,
      updated_at, model, looks, reviewed_commit,
      second_look, reviewer_spend)
TABLE(takeovers, TakeoverRecord, id, mark, message, state, reason, hold, detail)
TABLE(directors, Account, source, login)
TABLE(instructions, InstructionFile, path, globs, text)
TABLE(pulls, PullRecord, id, ticket, repository, number, branch, thread, url, open, merged,
      announced, pushed_this_turn, draft, awaits_green, tests_failed,
      evidence, head, superseded, green, red, approved, rerun, active_at, reviewable, updated,
      to_ask, asked, asked_at, reminded, closed_at, touched, review_rounds, landed, reverted, audited_at)
TABLE(jobs, Job, id, ticket, session, subagent, machine,
      command, timeout, running, exit_code, ending, output_bytes, started_at,
      ended_at, refused_hosts, output, shown_bytes)
TABLE(reports, Report, id, ticket, thread, status, text, facts, relayed, at)
TABLE(sessions, Session, id, role, audience, ticket, job,
      state, step, next_call, call_pending, serial,
      awaited_job, step_bytes, step_was_valid, step_looked_up, step_outcome, unapproved,
      strikes, lookups, reminders, warned_of_unpublished, repeats,
      recent_calls,
      first_message, summary, tokens, bytes, window, overflows, cut_at, passed_trial, restarted,
      cached_at, warmings, shortened_before, due_instructions, given_instructions,
      awaits_consent, consented_step, issues_updated, issues_opened,
      reviewing, plan)
TABLE(messages, MessageRecord, id, session, speaker, call_id, calls, text, reasoning, images, at)
TABLE(messages, Message, speaker, text, calls, call_id, reasoning, images)
TABLE(inputs, Input, id, session, kind, state, wakes, trigger, report, overheard, offers,
      excused, refusal, acted, answer, line, images, batch_limit,
      accepted)
TABLE(memories, Memory, id, scope, audience, text, cause, at, globs, url, used_at)
TABLE(schedules, Schedule, id, name, thread, sender, cause, text, cron, time_zone, next_at)
TABLE(effects, EffectRecord, id, lane, kind, state, ticket, not_before, attempts, faults, doubtful,
      error, effect, failing_since)
TABLE(triggers, Sighting, version, at)

SHAPE(Spend, requests, input_tokens, cached_tokens, output_tokens, usd, model_ms, estimated,
      weighted_tokens)
SHAPE(Image, media_type, base64)
SHAPE(ToolCall, id, name, arguments)
SHAPE(InlineComment, reply_to, path, line, hunk, text, start_line, old_side, outdated, is_reply,
      answers_agent)
SHAPE(Note, item, version, author, role, text, created_at, changed_at)
SHAPE(PullHead, number, open, from_fork, commit, branch, base_branch,
      author, base_commit, merge_commit)
SHAPE(LinkedThread, thread, title, notes, facts, left_out, relation)
SHAPE(ReviewNote, note, verdict, place)
SHAPE(AttachedFile, name, note)
SHAPE(Relative, relation, url)
SHAPE(Brief, title, notes, pull, images, linked, answer, facts, left_out, relatives, reviews,
      red_checks, attachments, other_images)
SHAPE(Publication, title, body, draft, commit, evidence, tests_failed, approved, remarks, report,
      base, rewrite, replaces, owners, pictures, duplicates)
SHAPE(PartialChange, base, paths)
SHAPE(PlanWish, person, shown_at)
SHAPE(Assignment, repository, name, mandate, reply, base, model)
SHAPE(KeptWork, as, commits, files, until)
SHAPE(CallRef, session, serial)
SHAPE(SecondLook, branch, rounds, judged, findings, verdict)
SHAPE(Reviewing, call, publication, paths, left_out, steps, refusals)

namespace effect {
SHAPE(RouteTrigger, trigger)
SHAPE(Identify, trigger)
SHAPE(FetchBrief, trigger, follow_up)
SHAPE(CheckAccess, trigger, repository, reply,
      assignments)
SHAPE(React, trigger)
SHAPE(SendPost, post)
SHAPE(ShowProgress, ticket)
SHAPE(Advance, session)
SHAPE(AskModel, session, trial)
SHAPE(Summarise, session, of)
SHAPE(CheckOut, ticket)
SHAPE(OpenWorkspace, ticket)
SHAPE(CloseWorkspace, ticket)
SHAPE(EvictWorkspace, ticket)
SHAPE(RemoveWorkspace, ticket, machine)
SHAPE(DiscardWork, ticket)
SHAPE(Reach, machine, job, call)
SHAPE(Probe, machine, image)
SHAPE(RunJob, job)
SHAPE(StopJob, job)
SHAPE(DiscardOutputs, jobs)
SHAPE(UseFile, call)
SHAPE(Fetch, call)
SHAPE(CallTool, call)
SHAPE(CheckPull, call, publication)
SHAPE(Admit, call, publication)
SHAPE(PlanTests, call, publication)
SHAPE(Verify, call, publication, job, lint, proof, control, tests, remarks)
SHAPE(FindDuplicates, call, publication)
SHAPE(AddPictures, call, publication)
SHAPE(ShowChange, call, publication)
SHAPE(Push, call, publication)
SHAPE(Propose, call, publication)
SHAPE(ReadOutput, call)
SHAPE(Look, call)
SHAPE(HurryAgent, ticket)
SHAPE(AskApproval, call, publication)
SHAPE(Conclude, call)
SHAPE(PostReview, call)
SHAPE(Act, call)
SHAPE(LinkPull, pull, line)
SHAPE(Retract, post)
SHAPE(Rerun, call, pull)
SHAPE(MarkReady, pull)
SHAPE(RequestReview, pull, reviewers)
SHAPE(ResolveThread, pull, reply_to)
SHAPE(UpdateBranch, pull, commit)
SHAPE(Merge, pull, commit)
SHAPE(DeleteBranch, pull)
SHAPE(AuditMerges, repository)
SHAPE(Alarm, what, subject)
}  // namespace effect
// clang-format on

#undef TABLE
#undef SHAPE

}  // namespace superagent
