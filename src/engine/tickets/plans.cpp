#include "tickets/plans.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sessions/inbox.hpp"
#include "superagent/domain/plans.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

constexpr std::string_view promise =
    "I will publish nothing until whoever asked for a plan agrees.";

// A yes counts only for the latest plan, and only if that could be read there by then.
bool agrees(Context& context, const Ticket& ticket, const PlanWish& plan,
            const TriggerRecord& words) {
  const auto shows_it = [&](const PostRecord& post) {
    return post.ticket == ticket.id && post.at >= plan.shown_at && post.text.contains(promise) &&
           post.sent_at && *post.sent_at <= words.received_at;
  };
  // Only `words` is without a chat's markup for the mention.
  return words.comments.empty() && (is_agreement(words.text) || is_agreement(words.words)) &&
         std::ranges::any_of(context.store.posts_in(words.thread), shows_it);
}

}  // namespace

void follow_plan(Context& context, const Ticket& ticket, const TriggerRecord& words,
                 std::string_view goal) {
  if (ticket.repository.empty() || ticket.silent || words.role != Role::allowed) return;
  const std::string person = context.settings.person(words.source, words.sender);
  const auto plan = context.store.get<Session>(ticket.session).plan;
  if (!plan && (asks_for_plan(words.text) || asks_for_plan(goal))) {
    context.change<Session>(ticket.session, [&](Session& stored) { stored.plan = {person}; });
    add_notice(context, ticket.session, ticket.id.str(),
               "A plan is wanted first. Find out what the work takes, and `report` a short plan as "
               "`blocked`. `publish` is refused until a notice says that it is agreed.",
               false);
  } else if (plan && plan->person == person && agrees(context, ticket, *plan, words)) {
    agree_to_plan(context, ticket);
  }
}

std::optional<std::string> show_plan(Context& context, const Ticket& ticket) {
  auto plan = context.store.get<Session>(ticket.session).plan;
  if (!plan) return {};
  plan->shown_at = context.now();
  context.change<Session>(ticket.session, [&](Session& stored) { stored.plan = plan; });
  return fmt::format("{} To agree, {}; or tell me what to change.", promise,
                     how_to_agree(context, ticket, context.store.get<ThreadRecord>(ticket.thread)));
}

void agree_to_plan(Context& context, const Ticket& ticket) {
  const auto plan = context.store.get<Session>(ticket.session).plan;
  if (!plan || !plan->shown_at) return;
  context.change<Session>(ticket.session, [](Session& stored) { stored.plan.reset(); });
  add_notice(context, ticket.session, ticket.id.str(), "The plan is agreed. Carry it out.", false);
}

Result<> check_plan(const Session& worker) {
  if (!worker.plan) return {};
  return refuse("nothing was pushed: a plan is wanted first, and has not had a plain yes.",
                "`report` your plan, as it now stands, as `blocked`.");
}

}  // namespace superagent::engine
