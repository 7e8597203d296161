#pragma once

#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/base/json_fwd.hpp"
#include "superagent/domain/settings.hpp"
#include "superagent/store/store.hpp"

// What operators see. These only read, so they work on a read-only store, with or without a daemon.
// Times are RFC 3339. A `spend` is {requests, input_tokens, cached_tokens, output_tokens, usd,
// model_ms, estimated: the requests whose usage is our own estimate}.
namespace superagent::views {

// Part of a list. A view that takes one says in `more` whether the list goes on.
struct Page {
  std::string before;  // An id.
  std::string after;
  std::int64_t offset = 0;
  int limit = 0;
};

// What the store cannot say of the daemon.
struct Live {
  bool running = true;
  std::vector<Problem> problems;  // Such as that the store cannot be written.
};

// From the arguments of the same names, with the limit at 50 unless given, and at most 200.
Page page_in(const Json& arguments);

Json json_of_spend(const Spend& spend);
// {id, ticket, command, started_at, running or exit_code and ms, ending?, machine?,
//  subagent?: a session}
Json row_of(const Job& job);
Result<Ticket> ticket_named(Store& store, const std::string& id);
bool has_published(const Ticket& ticket);

// All that is wrong, one entry for each cause. It is empty only if nothing holds work up.
// [{part, text: the cause and the remedy, cause: the same less ids and figures, since?, held: how
//   many tickets it holds up, tickets: the first 20 of those}]
// A ticket or trigger that one of them holds up has it in `held_by: [{part, text}]`.
Json problems(Store& store, const Live& live);

// {running, ready, paused, problems, tickets: {STATE: n}, triggers: {total, pending},
//  effects: {pending, dead}, jobs: {running},
//  active: [as in `tickets`; the first 20 open ones, those that need a person first],
//  stuck: [{id, kind, ticket?, dead, attempts, error, retry_at?}],
//  spend: {today, month, by_day, by_repository, by_requester: {NAME: spend}}}
Json status(Store& store, const Live& live, Time now);

// [{id, name, state, reason?, detail?, question?: its worker's, until that is answered, held_by?,
//   repository, requester, pulls: [url], updated_at}]
Json tickets(Store& store, const Live& live);

// {GROUP: {count, tickets: the last few to have moved}}, for each TicketGroup.
Json board(Store& store, const Live& live);

// {tickets, more}, newest first. `group` and `text` narrow it, unless they are empty.
Result<Json> browse(Store& store, const Live& live, const std::string& group,
                    const std::string& text, const Page& page);

// As in `tickets`, with {mandate, session, created_at, spend, pull_requests, threads, branch?,
// machine?, agent?, published?: a commit, kept_work?}
Result<Json> ticket(Store& store, const Live& live, const std::string& id);

// {entries: [{type: trigger, job, report, post or note, id, at, ...}], more}, newest first.
Result<Json> timeline(Store& store, const std::string& id, const Page& page);

// {jobs, more}, newest first.
Result<Json> jobs(Store& store, const std::string& id, const Page& page);

// For a ticket or a session: {session, role, state, audience, ticket?: as in `tickets`, parent?,
//   messages: [{id, at, from: user, assistant or tool, text, calls?: [{id, name, arguments}],
//   call_id?, images?}], more, unread: [line], subagents: [job],
//   error?: why its last request failed}
// Messages are oldest first: the last ones, those just `before` an id, or those just `after` one or
// after "start". A user's text and `unread` hold one JSON input a line. Long texts lose the middle.
Result<Json> transcript(Store& store, const std::string& id, const Page& page);

// [{session, audience, state, tokens}]
Json routers(Store& store);

// {triggers: [as in `why`, with thread and its title], more}, newest first.
Result<Json> inbox(Store& store, const Live& live, const std::string& fate, const Page& page);

// The end of a thread, or what is just `before` a message, oldest first and whole:
// {messages: [as in `why`, or {id, at, text, ticket?}], more, deciding}
Result<Json> chat(Store& store, const std::string& source, const std::string& thread_key,
                  const Page& page);

// {conversations: [{thread, title, at}], more}, the last in which somebody spoke first.
Json conversations(Store& store, const std::string& source, const Page& page);

// {days: [{day, routers: spend, workers: spend, acknowledgement_ms, result_ms}],
// acknowledgement_ms,
//  result_ms, repositories, requesters, tickets: [{name, id?, spend}]}. The times are medians, from
// a request's arrival to the answer's delivery, and null where there was none.
Json spend(Store& store, Time now, int days);

// What became of the requests of the last `days`, or of all: a tally, with {repositories, models,
// weeks: [a tally with its name], failures: [{ticket, name, repository, kind, text}]}.
// docs/outcomes.md defines a tally's members.
Json outcomes(Store& store, Time now, std::optional<int> days);

// {paused, needs_person, observed: in the last day and up to 100, problems}
Json attention(Store& store, const Live& live, Time now);

// [{name, failing, last_at?}]
Json sources(Store& store, const std::vector<std::string>& configured);

// [{name, kind: local, pool or personal, slots, working, offline, error?, description?}]
Json machines(Store& store, const Settings& settings);

// Any object by its id: {id, type, text, ...}.
Result<Json> show(Store& store, const std::string& id);

// {matches: [{id, type, text, excerpt: [text], ...}], total, capped, more}, best first, for any
// text. Every second part of an excerpt is a matching word. If `capped`, there are older matches
// that were neither counted nor ranked.
Json search(Store& store, const std::string& query, const Page& page);

// For a trigger's id, key or address, or a thread's:
// [{id, url, sender, role, at, text, standing, fate, reason, held_by?, ticket?, now?: where that
//   ticket stands and what it waits for}], oldest first. A ticket's id stands for its request.
Result<Json> why(Store& store, const Live& live, const std::string& subject);

// What observe mode would have done:
// [{id, url, sender, at, text, thread, title?, closed?, decision, name, mandate, reason}]
Json observed(Store& store);

// [{id, scope, audience, text, cause?, at}]
Json memories(Store& store);

// [{id, text, thread, sender, next_at, cron?, time_zone?, name?: of one from the config}]
Json schedules(Store& store);

// What a judge of progress needs, for each working ticket:
// [{id, name, mandate, request, since, last_step_at?, last_step: its message's id, state: its
//   session's, jobs: [{id, command, started_at}], steps: [{id, from, text}]}]
Json activity(Store& store);

// {replies: [text], settled}. It is settled when no more will come unless someone speaks or a pull
// request moves.
Json conversation(Store& store, const std::string& source, const std::string& thread_key);

}  // namespace superagent::views
