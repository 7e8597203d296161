#include "pulls/follow_through.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "present/wording.hpp"
#include "pulls/audit.hpp"
#include "pulls/merging.hpp"
#include "pulls/review_requests.hpp"
#include "sessions/inbox.hpp"
#include "sessions/router_inbox.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "tickets/delivery.hpp"
#include "tickets/reviewing.hpp"
#include "tickets/revival.hpp"
#include "tickets/state.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

constexpr int max_red_pushes = 3;
constexpr std::size_t listed_bytes = 600;

std::optional<PullRecord> open_pull_at(Context& context, const Ticket& ticket, ThreadId thread) {
  for (const PullRecord& pull : context.store.pulls_of(ticket.id)) {
    if (pull.open && pull.thread == thread) return pull;
  }
  return std::nullopt;
}

// Its checks have nothing to mend, so they keep it a draft no longer.
void make_reviewable(Context& context, const PullRecord& pull) {
  context.change<Ticket>(pull.ticket, [](Ticket& ticket) { ticket.red_pushes = 0; });
  if (pull.awaits_green) enqueue(context, forge_lane(pull.ticket), effect::MarkReady{pull.id});
  context.change<PullRecord>(pull.id, [](PullRecord& stored) {
    stored.reviewable = true;
    if (std::exchange(stored.awaits_green, false)) stored.draft = false;
  });
  if (pull.awaits_green) request_review(context, pull.id);
}

void follow_green(Context& context, const PullRecord& pull, const std::string& commit) {
  make_reviewable(context, pull);
  merge_if_due(context, context.change<PullRecord>(
                            pull.id, [&](PullRecord& stored) { stored.green = commit; }));
}

// A repository may have no CI, or CI that leaves drafts out.
void follow_untested(Context& context, const PullRecord& pull) {
  make_reviewable(context, pull);
  if (!pull.awaits_green || !context.store.add_topic(pull.ticket, "untested")) return;
  say(context, pull.thread,
      fmt::format("No check has run on this draft, so I am not waiting for one to pass.{}",
                  context.settings.of(pull.repository).merge
                      ? " I will not merge it unless one does."
                      : ""),
      pull.ticket);
}

void follow_held(Context& context, const PullRecord& pull, const TriggerRecord& check) {
  if (!context.store.add_topic(pull.ticket, "held " + digest(check.text))) return;
  say(context, pull.thread,
      "These checks need a person, since no change of mine would make them pass:\n\n" +
          clip(check.text, listed_bytes),
      pull.ticket);
}

bool follow_red(Context& context, const PullRecord& pull, const TriggerRecord& check) {
  const bool new_red_push = check.commit == pull.head && pull.red != check.commit;
  context.change<PullRecord>(pull.id, [&](PullRecord& stored) {
    stored.red = check.commit;
    stored.green.clear();
    stored.reviewable = false;
  });
  const auto ticket = context.change<Ticket>(
      pull.ticket, [&](Ticket& stored) { stored.red_pushes += new_red_push; });
  const bool tries_again = ticket.red_pushes < max_red_pushes;
  deliver(context, ticket.id, check, tries_again, Priority::asked);
  if (tries_again || !new_red_push) return tries_again;

  const std::string text = fmt::format(
      "The checks have stayed red through {} of my pushes in a row, so I have stopped trying. "
      "Tell me here if you want me to go on, and what I should try.",
      max_red_pushes);
  say(context, pull.thread, text, ticket.id);
  if (own_stage(context.store, ticket).reason == WaitReason::review)
    apply_event(context, ticket.id, ticket_event::Await{WaitReason::blocked, text});
  return false;
}

void end_after(Context& context, const Ticket& ticket, const std::string& url, bool merged) {
  const std::string news = fmt::format("{} was {}", url, merged ? "merged" : "closed");
  // In review it has said all that it had to say.
  if (own_stage(context.store, ticket).reason != WaitReason::review && !ticket.silent) {
    for (const ThreadId thread : threads_to_tell(context, ticket)) {
      say(context, thread,
          fmt::format("{}, so I have ended {}. {}", news, label_of(ticket),
                      how_to_go_on(context, ticket)),
          ticket.id);
    }
  }
  apply_event(context, ticket.id, ticket_event::End{TicketState::done, news});
  tell_router(context, ticket.audience, ticket.id.str(),
              fmt::format("{} is done: {}.", label_of(ticket), news));
}

void follow_closing(Context& context, const Ticket& ticket, const TriggerRecord& closing) {
  const bool merged = closing.verdict == Verdict::merged;
  // Closing a thread is an answer too, and no other is likely to come.
  const bool awaits_answer = own_stage(context.store, ticket).reason == WaitReason::blocked;
  const auto pull = open_pull_at(context, ticket, closing.thread);
  if (closing.thread == ticket.thread &&
      end_review(context, ticket.id,
                 fmt::format("{} was {}", closing.url, merged ? "merged" : "closed")))
    return;
  if (!pull) {
    const auto key = context.store.get<ThreadRecord>(closing.thread).key;
    if (context.store.has_topic(ticket.id, closing_topic(key))) return;
    if (awaits_answer && closing.thread == ticket.thread && !has_open_pull(context, ticket))
      return end_after(context, ticket, closing.url, merged);
    return deliver(context, ticket.id, closing, false);
  }
  context.change<PullRecord>(pull->id, [&](PullRecord& stored) { stored.set_state(closing); });
  // A merge does not undo what someone asked for after the last push; a rejection does.
  const bool owes_work = merged && !awaits_answer && !owed_threads(context, ticket).empty();
  // Else to close and reopen it would lift a pause.
  const bool stays_paused =
      !merged && own_stage(context.store, ticket).reason == WaitReason::paused;
  if (!owes_work && !stays_paused && !has_open_pull(context, ticket)) {
    if (merged) enqueue(context, forge_lane(ticket.id), effect::DeleteBranch{pull->id});
    return end_after(context, ticket, pull->url, merged);
  }
  add_notice(context, ticket.session, pull->thread.str(),
             fmt::format("{} was {}. If work remains, `publish` opens a new pull request; else "
                         "`report`.",
                         pull->url, merged ? "merged" : "closed"),
             false);
}

void follow_inherited(Context& context, const PullRecord& pull, const TriggerRecord& check) {
  context.change<Ticket>(pull.ticket, [](Ticket& ticket) { ticket.red_pushes = 0; });
  if (!context.store.add_topic(pull.ticket, "inherited")) return;
  say(context, pull.thread,
      "I am leaving these red checks alone, since this change did not cause them or I am set to "
      "ignore them:\n\n" +
          clip(check.text, listed_bytes),
      pull.ticket);
}

}  // namespace

bool follow_news(Context& context, const Ticket& ticket, const TriggerRecord& news) {
  if (news.kind == TriggerKind::reopened) return false;
  // A worker that is still at work looks at it before it comes to rest.
  if (news.kind == TriggerKind::pushed)
    return ticket.reason == WaitReason::review && look_again(context, ticket.id);
  if (news.kind == TriggerKind::closed) {
    follow_closing(context, ticket, news);
    return false;
  }
  const auto pull = open_pull_at(context, ticket, news.thread);
  if (!pull || std::ranges::count(pull->superseded, news.commit) > 0) return false;

  if (news.verdict == Verdict::behind) {
    merge_if_due(context, *pull);
  } else if (news.kind == TriggerKind::conflict) {
    deliver(context, ticket.id, news, true, Priority::upkeep);
    return true;
  }
  if (news.verdict == Verdict::failed) return follow_red(context, *pull, news);
  if (news.verdict == Verdict::passed) follow_green(context, *pull, news.commit);
  if (news.verdict == Verdict::passed_as_draft) make_reviewable(context, *pull);
  if (news.verdict == Verdict::untested) follow_untested(context, *pull);
  if (news.verdict == Verdict::held) follow_held(context, *pull, news);
  if (news.verdict == Verdict::inherited) follow_inherited(context, *pull, news);
  return false;
}

void follow_again(Context& context, const Ticket& ticket, const std::string& why) {
  if (!owed_threads(context, ticket).empty()) return reopen_ticket(context, ticket.id, why);
  apply_event(context, ticket.id, ticket_event::Reopen{why});
}

void track_pull_state(Context& context, const TriggerRecord& news) {
  const bool reopened = news.kind == TriggerKind::reopened;
  for (const PullRecord& pull : context.store.pulls_at(news.thread)) {
    const auto ticket = context.store.get<Ticket>(pull.ticket);
    if (news.verdict == Verdict::merged) audit_merges(context, pull.repository);
    // An open ticket hears of a closing as one of the thread's followers.
    if (pull.open && (ticket.open() || reopened)) continue;
    context.change<PullRecord>(pull.id, [&](PullRecord& stored) {
      stored.set_state(news);
      stored.active_at = context.now();
    });
    if (!reopened || ticket.state != TicketState::done || !check_revival(context, ticket)) continue;
    follow_again(context, ticket, pull.url + " was reopened");
    catch_up_thread(context, news.thread, news.id);
  }
}

void follow_review(Context& context, const Ticket& ticket, const TriggerRecord& review) {
  const auto pull = open_pull_at(context, ticket, review.thread);
  const bool approves = review.verdict == Verdict::approved;
  if (!pull || review.role != Role::allowed ||
      (!approves && review.verdict != Verdict::changes_requested))
    return;
  merge_if_due(context, context.change<PullRecord>(pull->id, [&](PullRecord& stored) {
    const std::string commit = approves ? review.commit : "";
    if (std::exchange(stored.approved, commit) != commit) stored.updated.clear();
    std::erase(stored.to_ask, review.sender);
    if (!approves) stored.to_ask.push_back(review.sender);
  }));
}

void perform(Context& context, const Attempt& attempt, const effect::MarkReady& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  attempt.forge(context.store, pull.repository)
      .mark_ready(pull.repository, pull.number, attempt.done());
}

}  // namespace superagent::engine
