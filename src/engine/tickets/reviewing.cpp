#include "tickets/reviewing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "present/describe.hpp"
#include "sessions/inbox.hpp"
#include "superagent/domain/policy.hpp"
#include "superagent/ports/tracker.hpp"
#include "tickets/delivery.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/state.hpp"

namespace superagent::engine {
namespace {

constexpr int max_looks = 4;
constexpr Duration review_life = 14 * 24h;
constexpr int recent_triggers = 100;

bool is_reply(const TriggerRecord& trigger) {
  return std::ranges::any_of(trigger.comments, &InlineComment::answers_agent);
}

bool only_waits(Context& context, const Ticket& ticket) {
  return ticket.reason == WaitReason::review && !has_open_pull(context, ticket);
}

// The newest trigger of the ticket's thread that came after its request, and `fits`.
template <class Fits>
std::optional<TriggerRecord> latest_news(Context& context, const Ticket& ticket, Fits fits) {
  auto triggers = context.store.latest_triggers(ticket.thread, recent_triggers);
  for (TriggerRecord& trigger : triggers | std::views::reverse) {
    if (trigger.id > ticket.origin && fits(trigger)) return std::move(trigger);
  }
  return std::nullopt;
}

void retract_acknowledgement(Context& context, const Ticket& ticket) {
  const auto post = context.store.find<PostRecord>(ticket.acknowledgement);
  if (!post || post->thread != ticket.thread || !siblings_of(context, ticket).empty()) return;
  clear_alarm(context, {AlarmKind::show_progress, ticket.id.value()});
  context.change<Ticket>(ticket.id, [](Ticket& stored) { stored.acknowledgement = {}; });
  enqueue(context, outbox_lane(post->thread), effect::Retract{post->id});
}

}  // namespace

bool passes_by_review(Context& context, const Ticket& ticket, const TriggerRecord& trigger) {
  if (!is_unasked_review(ticket) && !(follows_review(ticket) && only_waits(context, ticket)))
    return false;
  if (trigger.thread != ticket.thread) return false;
  const bool stops =
      trigger.addressee == Addressee::agent && keyword_of(trigger.words) == Keyword::stop;
  return !is_forge_news(trigger.kind) && !is_reply(trigger) && !stops && !ticket.held_back();
}

void start_review(Context& context, const TriggerRecord& opening) {
  const auto brief = context.store.find<BriefRecord>(BriefId{opening.id.value()});
  if (!brief || !brief->brief.pull || !brief->brief.pull->open)
    return set_fate(context, opening.id, Fate::ignored, "the pull request is no longer open");
  const PullHead& pull = *brief->brief.pull;
  const bool is_ours = opening.role == Role::allowed;
  if (!is_ours && !may_speculate(context))
    return set_fate(context, opening.id, Fate::ignored, "budget.daily_silent_tickets is reached");
  // Only a request vouches for commits that someone outside the team can have pushed.
  const bool may_run = is_ours && !pull.from_fork;
  const Assignment assignment{
      may_run ? context.store.get<ThreadRecord>(opening.thread).repository : "",
      fmt::format("review-{}", pull.number),
      fmt::format(
          "Review this pull request{}. Nobody asked, so change nothing, and post a `review` "
          "only of what matters, in at most 5 short comments. Then report; that is not "
          "posted.",
          may_run ? "" : fmt::format(", whose diff `view` shows as #{}/files", pull.number))};
  const Ticket ticket = open_ticket(context, opening, assignment, opening.reason);
  context.change<Ticket>(ticket.id, [&](Ticket& stored) { stored.subject = pull; });
}

std::string request_topic(Context& context, const Ticket& ticket, const std::string& what) {
  const auto open = context.store.inputs(ticket.session, InputState::open);
  return fmt::format("{} {}", what, open.empty() ? "" : open.back().id.str());
}

bool is_review_asked_for(Context& context, const Ticket& ticket) {
  return std::ranges::any_of(
      context.store.inputs(ticket.session, InputState::open), [&](const Input& input) {
        if (input.kind == InputKind::mandate) return !ticket.speculative;
        return input.trigger && context.store.get<TriggerRecord>(input.trigger).is_explicit();
      });
}

void note_review(Context& context, TicketId id) {
  const auto before = context.store.get<Ticket>(id);
  context.store.add_topic(id, request_topic(context, before, "review"));
  if (before.looks == 0) retract_acknowledgement(context, before);
  const auto last = latest_news(
      context, before, [](const TriggerRecord& trigger) { return opens_or_closes(trigger.kind); });
  const bool is_open = !last || last->kind == TriggerKind::reopened;
  context.change<Ticket>(id, [&](Ticket& stored) {
    stored.silent = false;
    stored.looks = std::max(stored.looks, 1);
    stored.reviewed_commit = is_open ? stored.subject->commit : "";
  });
  set_alarm(context, {AlarmKind::end_review, id.value()}, context.now() + review_life);
  take_over_review(context, before);
}

void take_over_review(Context& context, const Ticket& ticket) {
  for (const Ticket& other : context.store.subscribers(ticket.thread)) {
    if (other.id != ticket.id && other.thread == ticket.thread)
      end_review(context, other.id, ticket.id.str() + " has taken over the review");
  }
}

bool is_told_by_review(Context& context, const Ticket& ticket, ReportStatus status) {
  if (is_unasked_review(ticket)) return true;
  if (ticket.looks == 0) return false;
  const auto is_news = [](const PullRecord& pull) {
    return pull.pushed_this_turn || !pull.announced;
  };
  if (std::ranges::any_of(context.store.pulls_of(ticket.id), is_news)) return false;
  const bool has_reviewed =
      status == ReportStatus::ready &&
      context.store.has_topic(ticket.id, request_topic(context, ticket, "review"));
  const auto open = context.store.inputs(ticket.session, InputState::open);
  return !open.empty() && std::ranges::all_of(open, [&](const Input& input) {
    if (!input.trigger) return input.kind == InputKind::mandate && has_reviewed;
    const auto trigger = context.store.get<TriggerRecord>(input.trigger);
    return trigger.thread == ticket.thread &&
           (has_reviewed || trigger.kind == TriggerKind::pushed || is_reply(trigger));
  });
}

std::vector<OpenReply> open_replies(Context& context, const Ticket& ticket) {
  std::vector<OpenReply> replies;
  for (const Input& input : context.store.inputs(ticket.session, InputState::open)) {
    const auto trigger = context.store.find<TriggerRecord>(input.trigger);
    if (!trigger) continue;
    const auto was_answered = [&](const std::string& id) {
      return context.store.has_topic(ticket.id, request_topic(context, ticket, "answer " + id));
    };
    std::optional<OpenReply> first;
    bool answered = was_answered(trigger->id.str());
    for (std::size_t at = 0; at < trigger->comments.size(); ++at) {
      answered |= was_answered(comment_id(trigger->id, at));
      if (!first && trigger->comments[at].answers_agent)
        first = {trigger->thread, trigger->comments[at].reply_to};
    }
    if (first && !answered) replies.push_back(*first);
  }
  return replies;
}

bool look_again(Context& context, TicketId id) {
  const auto ticket = context.store.get<Ticket>(id);
  // A stranger's push wakes nobody, and a branch that the ticket pushes to is its own work.
  if (!follows_review(ticket) || ticket.subject->from_fork || ticket.looks >= max_looks ||
      ticket.repository.empty() || has_open_pull(context, ticket)) {
    return false;
  }
  // A request that was attached has brought the head of its own time.
  const auto push = latest_news(context, ticket, [](const TriggerRecord& trigger) {
    return trigger.kind == TriggerKind::pushed || trigger.fate == Fate::attached;
  });
  if (!push || push->kind != TriggerKind::pushed || push->commit == ticket.reviewed_commit)
    return false;
  context.change<Ticket>(id, [&](Ticket& stored) {
    ++stored.looks;
    stored.reviewed_commit = stored.subject->commit = push->commit;
  });
  add_notice(context, ticket.session, id.str(),
             fmt::format("Look at what has changed since your review: `fetch`, then `git diff {} "
                         "{}`. Change nothing. Use `review` only for a new problem that matters, "
                         "with no nits. Then report; that is not posted.",
                         ticket.reviewed_commit, push->commit),
             false);
  deliver(context, id, *push, true, Priority::upkeep);
  return true;
}

bool end_review(Context& context, TicketId id, const std::string& why) {
  const auto ticket = context.store.get<Ticket>(id);
  if (!ticket.open() || !(follows_review(ticket) || is_unasked_review(ticket))) return false;
  context.change<Ticket>(id, [](Ticket& stored) { stored.reviewed_commit.clear(); });
  clear_alarm(context, {AlarmKind::end_review, id.value()});
  const bool is_idle = own_stage(context.store, ticket).reason == WaitReason::review &&
                       !has_open_pull(context, ticket);
  if (!is_idle && !is_unasked_review(ticket)) return false;
  apply_event(context, id, ticket_event::End{TicketState::done, why});
  return true;
}

void perform(Context& context, const Attempt& attempt, const effect::Retract& effect) {
  const auto post = context.store.get<PostRecord>(effect.post);
  const std::string repository = context.store.get<ThreadRecord>(post.thread).repository;
  Tracker* tracker = attempt.forge(context.store, repository).tracker();
  if (!tracker || post.item.empty()) return attempt.finish([] {});
  // One that has to stay does no harm.
  tracker->delete_comment(repository, post.item, attempt.done([](const Error&) {}));
}

}  // namespace superagent::engine
