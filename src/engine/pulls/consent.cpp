#include "pulls/consent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "pulls/approval.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/state.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

const Error overtaken{
    .cause = "nothing was done: this needs a person's yes, and a message has come instead.",
    .remedy = "Deal with it, and call again to ask again."};

// The pending call and the later ones of its reply, word for word.
std::string acts_left(Context& context, const Session& session) {
  const auto calls = context.store.get<MessageRecord>(session.step).calls;
  std::vector<std::string> acts;
  for (const ToolCall& call : calls | std::views::drop(session.next_call)) {
    const Json arguments = parse_json(call.arguments);
    if ((call.name != "update_issue" && call.name != "open_issue") || !arguments.is_object())
      continue;
    acts.push_back(call.name == "open_issue" ? "A new issue" : string_at(arguments, "target"));
    for (const auto& [name, value] : arguments.items()) {
      if (name == "target" || value.is_null()) continue;
      acts.back() += fmt::format("\n  {}: {}", name,
                                 value.is_string() ? value.get<std::string>() : dump_json(value));
    }
  }
  return join(acts, "\n");
}

}  // namespace

std::vector<TriggerRecord> words_to(Context& context, const Ticket& ticket) {
  std::vector triggers{context.store.get<TriggerRecord>(ticket.origin)};
  for (const Input& input : read_inputs(context, ticket.session)) {
    if (auto trigger = context.store.find<TriggerRecord>(input.trigger))
      triggers.push_back(std::move(*trigger));
  }
  std::erase_if(triggers, [](const TriggerRecord& one) { return one.role != Role::allowed; });
  return triggers;
}

ThreadRecord narrowest_thread(Context& context, const Ticket& ticket) {
  auto narrowest = context.store.get<ThreadRecord>(ticket.private_thread ? ticket.private_thread
                                                                         : ticket.thread);
  for (const ThreadRecord& thread : context.store.threads_of(ticket.id)) {
    if (!may_read(narrowest.audience, thread.audience)) narrowest = thread;
  }
  return narrowest;
}

Result<> ask_consent(Context& context, const Call& call, const std::string& why) {
  if (has_unread_words(context, call.session.id)) return std::unexpected{overtaken};
  const std::string shown = acts_left(context, call.session);
  if (shown.size() > max_shown_bytes) {
    return refuse(fmt::format("nothing was done: a person must see this reply's acts first, and "
                              "they are over {} bytes.",
                              max_shown_bytes),
                  "Make fewer or shorter ones in a reply.");
  }
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  const ThreadRecord thread = narrowest_thread(context, ticket);
  context.store.set_subscription(ticket.id, thread.id, true);
  say(context, thread.id,
      fmt::format("I ask first, since {}. This is what I would do:{}\n\nTo have it done, {}; or "
                  "tell me what to change.",
                  why, fenced(shown), how_to_agree(context, ticket, thread)),
      ticket.id);
  context.change<Session>(call.session.id, [](Session& stored) { stored.awaits_consent = true; });
  apply_event(context, ticket.id,
              ticket_event::Yield{WaitReason::blocked, "an act on an issue waits for a `yes`"});
  return {};
}

bool consent(Context& context, const Ticket& ticket) {
  const auto session = context.store.get<Session>(ticket.session);
  // Words that came first may ask for a change.
  if (!session.awaits_consent || has_unread_words(context, session.id)) return false;
  context.change<Session>(session.id, [](Session& stored) {
    stored.awaits_consent = false;
    stored.consented_step = stored.step;
  });
  enqueue(context, forge_lane(ticket.id), effect::Act{{session.id, session.serial}}, ticket.id);
  wake_ticket(context, ticket.id, Priority::asked);
  return true;
}

bool consent(Context& context, const TriggerRecord& request) {
  const auto ticket = ticket_answered_by(context, request);
  if (!ticket || narrowest_thread(context, *ticket).id != request.thread) return false;
  // Only their rights are checked.
  const auto has_asked = [&](const TriggerRecord& words) {
    return words.source == request.source && equal_ignoring_case(words.sender, request.sender);
  };
  if (std::ranges::none_of(words_to(context, *ticket), has_asked) || !consent(context, *ticket))
    return false;
  set_fate(context, request.id, Fate::handled, "a yes to an act on an issue", ticket->id);
  say(context, request.thread, "Going ahead.", ticket->id);
  return true;
}

bool give_up_consent(Context& context, const Session& session) {
  // Only a message wakes the ticket meanwhile.
  if (!session.awaits_consent ||
      context.store.get<Ticket>(session.ticket).state != TicketState::working) {
    return false;
  }
  finish_call(context, {session.id, session.serial}, std::unexpected{overtaken});
  return true;
}

}  // namespace superagent::engine
