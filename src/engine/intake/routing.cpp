#include "intake/routing.hpp"

#include <algorithm>

#include "core/answered.hpp"
#include "core/attempt.hpp"
#include "core/outbox.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "intake/keywords.hpp"
#include "intake/lookups.hpp"
#include "intake/pass_through.hpp"
#include "sessions/router_inbox.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "superagent/domain/policy.hpp"
#include "tickets/followers.hpp"
#include "tickets/reviewing.hpp"

namespace superagent::engine {
namespace {

Situation situation_of(Context& context, const TriggerRecord& trigger, const ThreadRecord& thread) {
  // A direct chat is one thread about anything, and a worker's words can reach wider audiences.
  const bool direct = trigger.kind == TriggerKind::message && is_one_person(thread.audience);
  const bool for_router = direct || !trigger.returned.empty() ||
                          trigger.kind == TriggerKind::schedule ||
                          trigger.kind == TriggerKind::calendar;
  const bool is_of_our_pull =
      opens_or_closes(trigger.kind) && !context.store.pulls_at(trigger.thread).empty();
  // One that was set aside may have no standing yet.
  const bool keeps_standing = !trigger.returned.empty() && trigger.standing != Standing::ignore;
  return {.source = trigger.source,
          .kind = trigger.kind,
          .sender = trigger.sender,
          .role = trigger.role,
          .addressee = trigger.addressee,
          .given = keeps_standing ? trigger.standing : trigger.given,
          .bare_approval = trigger.verdict == Verdict::approved && trim(trigger.text).empty() &&
                           trigger.comments.empty(),
          .subscribed = is_of_our_pull || (!for_router && !followers_of(context, trigger).empty()),
          .reviews_pulls = context.settings.of(thread.repository).review_pulls};
}

// A worker on someone's pull request learns of a new head only through a new request there.
bool confirms_a_head(Context& context, const TriggerRecord& trigger) {
  return trigger.is_explicit() &&
         std::ranges::any_of(context.store.subscribers(trigger.thread), [&](const Ticket& ticket) {
           return ticket.thread == trigger.thread && ticket.subject && ticket.subject->from_fork;
         });
}

const Note* changed_under(Context& context, const TriggerRecord& request, const Brief& brief) {
  for (const Note& note : brief.notes) {
    if (note.role == Role::stranger &&
        may_have_changed(note, request.at, context.store.sightings(request.thread, note.item))) {
      return &note;
    }
  }
  return nullptr;
}

void ask_to_confirm(Context& context, const TriggerRecord& request, const Note& note) {
  set_fate(context, request.id, Fate::unconfirmed, note.author + "'s text may have changed since");
  say(context, request.thread,
      fmt::format("What `{}` wrote or pushed here may have changed since you asked, so I have not "
                  "acted on it. Please look at it as it is now, and mention me again to confirm.",
                  note.author));
}

// The thread shows an answer that this store does not know of.
bool was_answered(const TriggerRecord& request, const Situation& situation, const Brief& brief) {
  // The backup's tickets have not heard that they were stopped, or may go on.
  const bool steers = situation.subscribed && keyword_of(request.words) != Keyword::none;
  return !brief.answer.empty() && request.returned.empty() && !steers;
}

}  // namespace

std::optional<Effect> route(Context& context, TriggerId id) {
  auto trigger = context.store.get<TriggerRecord>(id);
  if (trigger.fate != Fate::pending) return std::nullopt;
  const auto thread = context.store.get<ThreadRecord>(trigger.thread);
  const Policy& policy = context.settings.of(thread.repository).policy;
  const Situation situation = situation_of(context, trigger, thread);
  if (needs_identity(situation, policy)) return effect::Identify{id};

  const Ruling ruling = rule_on(situation, policy);
  const bool in_channel = context.catalog.has_channel(trigger.source) && !trigger.item.empty();
  const bool reacts = ruling.standing == Standing::explicit_ && in_channel && !trigger.reacted;
  trigger = context.change<TriggerRecord>(id, [&](TriggerRecord& stored) {
    stored.standing = ruling.standing;
    stored.reason = ruling.reason;
    stored.reacted |= reacts;
    if (ruling.route == Route::drop) stored.fate = Fate::filtered;
  });
  if (ruling.route == Route::drop) return std::nullopt;
  if (reacts) enqueue(context, "react " + id.str(), effect::React{id});

  const auto brief = context.store.find<BriefRecord>(BriefId{id.value()});
  if (!brief && in_channel && !thread.repository.empty() && predates_restore(context, trigger))
    return effect::FetchBrief{id};
  if (brief && was_answered(trigger, situation, brief->brief)) {
    set_fate(context, id, Fate::handled,
             "it was answered before the store was restored from a backup: " + brief->brief.answer);
    return std::nullopt;
  }
  if (trigger.is_explicit() && obey_keyword(context, trigger)) return std::nullopt;

  // Then the requester stands behind the thread, and it must be as they saw it.
  const bool starts_work = ruling.route == Route::router || ruling.route == Route::review ||
                           confirms_a_head(context, trigger);
  // A mail's attachments are only in its brief.
  const bool wants_brief = starts_work || trigger.kind == TriggerKind::mail;
  if ((in_channel && wants_brief) || needs_more_than_its_words(context, trigger)) {
    if (!brief) return effect::FetchBrief{id, !wants_brief};
    const Note* changed = trigger.is_explicit() && starts_work
                              ? changed_under(context, trigger, brief->brief)
                              : nullptr;
    if (changed) {
      ask_to_confirm(context, trigger, *changed);
      return std::nullopt;
    }
  }

  if (ruling.route == Route::router) {
    offer_trigger(context, trigger);
  } else if (ruling.route == Route::review) {
    start_review(context, trigger);
  } else {
    pass_through(context, trigger, ruling.route == Route::workers);
  }
  return std::nullopt;
}

bool filter_out(Context& context, TriggerRecord& trigger, const ThreadRecord& thread) {
  const Policy& policy = context.settings.of(thread.repository).policy;
  const Situation situation = situation_of(context, trigger, thread);
  const Ruling ruling = rule_on(situation, policy);
  if (ruling.route != Route::drop || needs_identity(situation, policy)) return false;
  trigger.standing = ruling.standing;
  trigger.fate = Fate::filtered;
  trigger.reason = ruling.reason;
  return true;
}

void begin_routing(Context& context, const TriggerRecord& trigger) {
  const std::string lane = intake_lane(trigger.thread);
  if (context.store.first_in_lane(lane)) return route_later(context, trigger);
  try {
    context.store.atomically([&] {
      if (auto lookup = route(context, trigger.id)) enqueue(context, lane, std::move(*lookup));
    });
  } catch (const StorageFailure&) {
    throw;
  } catch (const std::exception& fault) {
    // The queue counts further faults, and sets the trigger aside in the end.
    log::error("routing {} threw: {}", trigger.id.str(), fault.what());
    route_later(context, trigger);
  }
}

void set_trigger_aside(Context& context, TriggerId id) {
  const auto trigger = context.store.get<TriggerRecord>(id);
  if (trigger.fate != Fate::pending) return;
  set_fate(context, id, Fate::set_aside, "its handler kept failing");
  if (trigger.is_explicit() ||
      (trigger.role == Role::allowed && trigger.addressee == Addressee::agent)) {
    say(context, trigger.thread,
        "I ran into a fault of my own on this message and have set it aside. My operator can see "
        "it in `superagent status`.");
  }
}

void perform(Context& context, const Attempt& attempt, const effect::RouteTrigger& effect) {
  attempt.finish([&context, effect] { return Next{route(context, effect.trigger)}; });
}

void perform(Context& context, const Attempt& attempt, const effect::React& effect) {
  const auto trigger = context.store.get<TriggerRecord>(effect.trigger);
  Channel* channel = attempt.channel(trigger.source);
  if (!channel) return attempt.finish([] {});
  // A message that is gone needs no reaction, and no operator.
  channel->react(context.store.get<ThreadRecord>(trigger.thread).address(), trigger.item,
                 attempt.done([](const Error&) {}));
}

}  // namespace superagent::engine
