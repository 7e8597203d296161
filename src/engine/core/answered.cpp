#include "core/answered.hpp"

#include <algorithm>

namespace superagent::engine {
namespace {

constexpr int recent_triggers = 100;
// A trigger is dated by its source's clock, and a restore by ours.
constexpr Duration clock_tolerance = 5min;

bool is_owed(Context& context, const Ticket& ticket, const TriggerRecord& request) {
  const auto asks = [&](const Input& input) {
    return input.trigger == request.id ||
           (input.kind == InputKind::mandate && ticket.origin == request.id);
  };
  return ticket.open() &&
         (std::ranges::any_of(context.store.inputs(ticket.session, InputState::unread), asks) ||
          std::ranges::any_of(context.store.inputs(ticket.session, InputState::open), asks));
}

bool is_settled(Context& context, const TriggerRecord& request) {
  switch (request.fate) {
    case Fate::accepted:
    case Fate::attached:
    case Fate::delivered:
      return request.ticket &&
             !is_owed(context, context.store.get<Ticket>(request.ticket), request) &&
             std::ranges::none_of(context.store.tickets_from(request.id), [&](const Ticket& one) {
               return is_owed(context, one, request);
             });
    case Fate::answered:
    case Fate::handled:
    case Fate::ignored:
    case Fate::stopped:
    case Fate::unconfirmed:
      return true;
    default:
      return false;
  }
}

}  // namespace

std::vector<std::string> answered_by(Context& context, const PostRecord& post) {
  std::vector<std::string> keys;
  const TriggerId origin = context.store.find<Ticket>(post.ticket).value_or(Ticket{}).origin;
  for (const TriggerRecord& request : context.store.latest_triggers(post.thread, recent_triggers)) {
    // What a stop withdrew before it had a ticket is answered by that stop's post.
    const bool belongs =
        request.ticket == post.ticket || request.id == origin || request.fate == Fate::stopped;
    if (belongs && !request.item.empty() && request.received_at <= post.at &&
        is_settled(context, request)) {
      keys.push_back(request.key);
    }
  }
  return keys;
}

bool predates_restore(Context& context, const TriggerRecord& trigger) {
  const auto restored_at = parse_time(context.store.fact(fact::restored).value_or(""));
  return restored_at && trigger.at <= *restored_at + clock_tolerance;
}

}  // namespace superagent::engine
