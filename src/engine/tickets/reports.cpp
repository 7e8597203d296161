#include "tickets/reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "sessions/router_inbox.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "tickets/plans.hpp"
#include "tickets/reviewing.hpp"
#include "tickets/state.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

// How long the Router gets to put a report into its own words.
constexpr Duration relay_deadline = 3min;
// Eight busy workers then use a third of GitHub's 500 writes an hour.
constexpr Duration progress_gap = 3min;
constexpr std::size_t progress_bytes = 400;
constexpr std::size_t detail_bytes = 200;

// What people must be told beside the worker's words, since code knows it and a model may not say.
std::vector<std::string> facts_of(Context& context, const Ticket& ticket, ReportStatus status,
                                  const Unpublished& work, bool waits = false) {
  std::vector<std::string> facts;
  bool has_published = false;
  const auto pulls = context.store.pulls_of(ticket.id);
  for (const PullRecord& pull : pulls) {
    has_published |= pull.pushed_this_turn;
    if (!pull.announced) facts.push_back(pull.url);
    if (pull.open && pull.draft && (pull.pushed_this_turn || !pull.announced))
      facts.emplace_back("The pull request is a draft.");
    if (!pull.evidence.empty() && (!pull.announced || (pull.open && pull.tests_failed))) {
      facts.push_back(pull.evidence);
    }
    if (pull.open && pull.red == pull.head && !pull.reviewable) {
      facts.emplace_back("Its checks failed on my last commit.");
    }
  }
  if (!ticket.repository.empty() && !siblings_of(context, ticket).empty())
    facts.insert(facts.begin(), "This is the part in " + ticket.repository + ".");
  if (!ticket.replaced_head.empty()) {
    facts.push_back(
        fmt::format("I rewrote the branch's history. Its head was {}.", ticket.replaced_head));
  }
  const bool has_work = work.commits + work.files > 0;
  if (!ticket.repository.empty() && !has_published &&
      (has_work || status != ReportStatus::blocked)) {
    facts.emplace_back(pulls.empty() ? "No change was published." : "No new change was published.");
  }
  if (has_work && !ticket.red_commit.empty()) {
    facts.emplace_back("The tests or lint failed on the last commit that I tried to publish.");
  }
  if (has_work) facts.push_back("My workspace has " + words_for(work) + ".");
  if (has_work && !waits &&
      rest_after(status, has_open_pull(context, ticket), ticket.silent).state !=
          TicketState::waiting) {
    facts.back() += " " + how_to_go_on(context, ticket);
  }
  return facts;
}

void mark_announced(Context& context, TicketId id) {
  for (const PullRecord& pull : context.store.pulls_of(id)) {
    context.change<PullRecord>(pull.id, [](PullRecord& stored) {
      stored.announced = true;
      stored.pushed_this_turn = false;
    });
  }
}

// A report may repeat anything that it answers, so it goes only where all of that may be read.
// Removes and gives the threads that need a report of their own.
std::vector<ThreadId> take_wider_threads(Context& context, std::vector<ThreadId>& threads) {
  const auto audience_of = [&](ThreadId id) {
    return context.store.get<ThreadRecord>(id).audience;
  };
  std::string narrowest = audience_of(threads.front());
  for (const ThreadId thread : threads) {
    if (may_read(audience_of(thread), narrowest)) narrowest = audience_of(thread);
  }
  std::vector<ThreadId> wider;
  std::erase_if(threads, [&](ThreadId thread) {
    if (audience_of(thread) == narrowest) return false;
    wider.push_back(thread);
    return true;
  });
  return wider;
}

void settle_inputs(Context& context, const Ticket& ticket, bool mandate_too,
                   const std::vector<ThreadId>& still_owed = {}) {
  for (const Input& input : context.store.inputs(ticket.session, InputState::open)) {
    const bool is_mandate = input.kind == InputKind::mandate;
    const ThreadId thread = input.trigger ? context.store.get<TriggerRecord>(input.trigger).thread
                            : is_mandate  ? ticket.thread
                                          : ThreadId{};
    if ((is_mandate && !mandate_too) || std::ranges::count(still_owed, thread) > 0) continue;
    set_state(context, input.id, InputState::settled);
  }
  context.change<Session>(ticket.session, [](Session& session) {
    session.reminders = 0;
    session.warned_of_unpublished = false;
    session.overflows = 0;
  });
}

void rest(Context& context, const Ticket& ticket, ReportStatus status, const std::string& detail) {
  // Someone spoke while the report was being written, so the worker reads on.
  if (has_unread_words(context, ticket.session)) return;
  if (status != ReportStatus::blocked && look_again(context, ticket.id)) return;
  const Rest rest =
      rest_after(status, has_open_pull(context, ticket) || follows_review(ticket), ticket.silent);
  if (rest.state == TicketState::waiting) {
    apply_event(context, ticket.id, ticket_event::Await{rest.reason, detail});
  } else {
    apply_event(context, ticket.id, ticket_event::End{rest.state, detail});
  }
}

// It is kept for the operator, and posted only to a reply that has had no other answer.
void file_beside_review(Context& context, const Ticket& ticket, ReportStatus status,
                        const std::string& text, const Unpublished& work) {
  Report report{{}, ticket.id, ticket.thread, status, text, {}, /*relayed=*/true, context.now()};
  if (status == ReportStatus::blocked) report.status = ReportStatus::ready;
  if (work.commits + work.files > 0) report.facts = facts_of(context, ticket, status, work);
  context.store.insert(report);
  context.store.index(Searchable::report, report.id.value(), text);
  if (const auto replies = open_replies(context, ticket); !replies.empty())
    say(context, replies.back().thread, with_facts(report, text), ticket.id,
        replies.back().reply_to);
  settle_inputs(context, ticket, true);
  rest(context, ticket, report.status, "reviewed: " + first_words(text, detail_bytes));
}

}  // namespace

void file_report(Context& context, TicketId id, ReportStatus status, const std::string& text,
                 const Unpublished& work) {
  if (const auto reviewer = context.store.get<Ticket>(id);
      is_unasked_review(reviewer) ||
      (work.commits == 0 && is_told_by_review(context, reviewer, status))) {
    return file_beside_review(context, reviewer, status, text, work);
  }
  const auto ticket = context.change<Ticket>(id, [&](Ticket& stored) {
    if (status == ReportStatus::ready) stored.silent = false;
  });
  auto threads = threads_to_tell(context, ticket);
  const auto later = take_wider_threads(context, threads);
  const bool may_be_plan = status == ReportStatus::ready || status == ReportStatus::blocked;
  const auto plan = may_be_plan ? show_plan(context, ticket) : std::nullopt;
  // A `ready` report may claim a change, so it keeps the facts of one.
  auto facts = facts_of(context, ticket, status, work, plan.has_value());
  if (plan) {
    status = ReportStatus::blocked;
    facts.push_back(*plan);
  }
  if (later.empty()) {
    mark_announced(context, id);
    context.change<Ticket>(id, [](Ticket& stored) { stored.replaced_head.clear(); });
  }
  flush_progress(context, id);
  std::vector<Report> reports;
  for (const ThreadId thread : threads) {
    Report report{{}, id, thread, status, text, facts, /*relayed=*/ticket.silent, context.now()};
    context.store.insert(report);
    if (thread == threads.front()) context.store.index(Searchable::report, report.id.value(), text);
    if (ticket.silent) break;
    reports.push_back(report);
    set_alarm(context, {AlarmKind::relay_report, report.id.value()},
              context.now() + relay_deadline);
  }
  settle_inputs(context, ticket, status != ReportStatus::blocked || !later.empty(), later);
  if (later.empty()) {
    rest(context, ticket, status,
         fmt::format("{}: {}", name_of(status), first_words(text, detail_bytes)));
  } else {
    add_notice(context, ticket.session, id.str(),
               fmt::format("That report went only to {}, which is more private than {}. Now "
                           "`report` for that thread too, and leave out what was said in private.",
                           threads.front().str(), later.front().str()),
               true);
  }
  // Last, so that the Router sees where the ticket has come to rest.
  for (const Report& report : reports) offer_report(context, report);
}

bool last_reported_blocked(Context& context, TicketId id) {
  const auto last = context.store.latest_reports(id, 1);
  return !last.empty() && last.front().status == ReportStatus::blocked;
}

void rest_quietly(Context& context, TicketId id) {
  const auto ticket = context.store.get<Ticket>(id);
  settle_inputs(context, ticket, true);
  mark_announced(context, id);
  rest(context, ticket,
       last_reported_blocked(context, id) ? ReportStatus::blocked : ReportStatus::ready,
       "it had nothing to add");
}

std::string with_facts(const Report& report, std::string text) {
  std::vector<std::string> missing;
  std::ranges::copy_if(report.facts, std::back_inserter(missing), [&](const std::string& fact) {
    const bool is_address = !fact.contains(' ');
    return !is_address || !text.contains(fact);
  });
  return missing.empty() ? text : text + "\n\n" + join(missing, "\n");
}

void relay_report(Context& context, const Report& report, const std::string& text,
                  ThreadId thread) {
  say(context, thread, with_facts(report, text), report.ticket);
  context.change<Report>(report.id, [](Report& stored) { stored.relayed = true; });
  withdraw_report(context, report.id);
  clear_alarm(context, {AlarmKind::relay_report, report.id.value()});
}

void post_report_as_written(Context& context, ReportId id) {
  const auto report = context.store.get<Report>(id);
  if (report.relayed) return;
  const char* opening = report.status == ReportStatus::failed    ? "I could not finish this. "
                        : report.status == ReportStatus::blocked ? "I need your answer to go on. "
                                                                 : "";
  const std::string text =
      fitted(context, report.thread, opening + report.text, id.str(), join(report.facts, " "));
  relay_report(context, report, text, report.thread);
}

void note_progress(Context& context, TicketId id, const std::string& text) {
  const auto ticket = context.change<Ticket>(id, [&](Ticket& stored) {
    stored.progress = first_words(log::redact(text), progress_bytes);
  });
  if (!ticket.acknowledgement) return;
  set_alarm(context, {AlarmKind::show_progress, id.value()},
            ticket.progress_shown_at + progress_gap);
}

void show_progress(Context& context, TicketId id) {
  const auto ticket =
      context.change<Ticket>(id, [&](Ticket& stored) { stored.progress_shown_at = context.now(); });
  const auto post = context.store.get<PostRecord>(ticket.acknowledgement);
  enqueue(context, outbox_lane(post.thread), effect::ShowProgress{id});
}

void flush_progress(Context& context, TicketId id) {
  if (clear_alarm(context, {AlarmKind::show_progress, id.value()})) show_progress(context, id);
}

void perform(Context& context, const Attempt& attempt, const effect::ShowProgress& effect) {
  const auto ticket = context.store.get<Ticket>(effect.ticket);
  if (!ticket.acknowledgement) return attempt.finish([] {});
  const auto post = context.store.get<PostRecord>(ticket.acknowledgement);
  const Thread thread = context.store.get<ThreadRecord>(post.thread).address();
  Channel* channel = attempt.channel(thread.source);
  // Stale progress is not worth holding up the thread's replies.
  if (!channel || post.item.empty() || attempt.failures() > 0) return attempt.finish([] {});
  std::string below;
  const auto sharing = context.store.tickets_from(ticket.origin);
  for (const Ticket& one : sharing) {
    if (one.progress.empty() || one.acknowledgement != post.id) continue;
    below += fmt::format("\n\n**Progress{}:** {}", sharing.size() > 1 ? " of " + one.name : "",
                         one.progress);
  }
  channel->edit(thread, post.item, {post.marker, post.text + below},
                attempt.done([](const Error&) {}));
}

}  // namespace superagent::engine
