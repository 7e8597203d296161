#include "pulls/review_requests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/attempt.hpp"
#include "core/identity.hpp"
#include "core/outbox.hpp"
#include "core/queue.hpp"
#include "superagent/base/text.hpp"
#include "superagent/ports/tracker.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_reviewers = 10;
constexpr int working_days = 2;
constexpr int max_resolve_failures = 3;
constexpr Duration catch_up = 5min;
constexpr int searched_triggers = 50;

// By UTC, since a team's own time zone is not known.
Time after_working_days(Time time) {
  using namespace std::chrono;
  const auto is_weekend = [&] { return weekday{floor<days>(time)}.iso_encoding() > 5; };
  for (int left = working_days; left > 0 || is_weekend(); time += days{1}) left -= !is_weekend();
  return time;
}

}  // namespace

std::vector<std::string> first_reviewers(Context& context, const Ticket& ticket,
                                         const Publication& publication) {
  auto reviewers = publication.owners;
  const Account requester{context.store.get<ThreadRecord>(ticket.thread).source, ticket.requester};
  const std::string login = forge_login(context, requester, ticket.repository);
  // The sender of a schedule from the config is no account.
  const bool is_nobody =
      ticket.requester == "operator" &&
      context.store.get<TriggerRecord>(ticket.origin).kind == TriggerKind::schedule;
  if (!ticket.speculative && !is_nobody && !login.empty()) {
    std::erase_if(reviewers, [&](const auto& owner) { return equal_ignoring_case(owner, login); });
    reviewers.insert(reviewers.begin(), login);
  }
  reviewers.resize(std::min(reviewers.size(), max_reviewers));
  return reviewers;
}

void request_review(Context& context, PullId id) {
  auto pull = context.store.get<PullRecord>(id);
  if (!pull.open || pull.draft || pull.to_ask.empty() ||
      !context.settings.of(pull.repository).request_reviews)
    return;
  pull.asked = std::exchange(pull.to_ask, {});
  pull.asked_at = context.now();
  context.store.update(pull);
  enqueue(context, forge_lane(pull.ticket), effect::RequestReview{id, pull.asked});
  if (!pull.reminded && !context.store.get<Ticket>(pull.ticket).speculative)
    set_alarm(context, {AlarmKind::remind_reviewers, id.value()},
              after_working_days(pull.asked_at));
}

void remind_reviewers(Context& context, PullId id) {
  const auto pull = context.store.get<PullRecord>(id);
  // The daemon was down, and has yet to hear what happened meanwhile.
  if (context.now() > after_working_days(pull.asked_at) + catch_up &&
      context.store.add_topic(pull.ticket, "late reminder " + format_time(pull.asked_at)))
    return set_alarm(context, {AlarmKind::remind_reviewers, id.value()}, context.now() + catch_up);
  // Whoever has not been looked up may be a reviewer.
  const auto is_answer = [&](const TriggerRecord& trigger) {
    return (trigger.role == Role::allowed || trigger.role == Role::unknown) &&
           trigger.received_at >= pull.asked_at;
  };
  if (!pull.open || pull.draft || pull.red == pull.head || !pull.approved.empty() ||
      context.store.get<Ticket>(pull.ticket).reason != WaitReason::review ||
      !context.settings.of(pull.repository).request_reviews ||
      std::ranges::any_of(context.store.latest_triggers(pull.thread, searched_triggers), is_answer))
    return;
  context.change<PullRecord>(id, [](PullRecord& stored) { stored.reminded = true; });
  say(context, pull.thread,
      fmt::format("@{}, this has waited two working days for a review. I will not remind you "
                  "again. If it is not wanted, just close it.",
                  join(pull.asked, ", @")),
      pull.ticket);
}

void perform(Context& context, const Attempt& attempt, const effect::RequestReview& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  Tracker* tracker = attempt.forge(context.store, pull.repository).tracker();
  if (!tracker || !pull.open) return attempt.finish([] {});
  tracker->request_review(pull.repository, pull.number, effect.reviewers,
                          attempt.done([](const Error&) {}));
}

void perform(Context& context, const Attempt& attempt, const effect::ResolveThread& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  Tracker* tracker = attempt.forge(context.store, pull.repository).tracker();
  // It is not worth holding up the thread's replies.
  if (!tracker || attempt.failures() > max_resolve_failures) return attempt.finish([] {});
  tracker->resolve_thread(pull.repository, pull.number, effect.reply_to, attempt.done());
}

}  // namespace superagent::engine
