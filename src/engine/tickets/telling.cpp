#include "tickets/telling.hpp"

#include <algorithm>

#include "core/outbox.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {

std::vector<ThreadId> owed_threads(Context& context, const Ticket& ticket) {
  std::vector<ThreadId> threads;
  const auto add = [&](ThreadId thread) {
    if (std::ranges::count(threads, thread) == 0) threads.push_back(thread);
  };
  const auto first_unread = context.store.inputs(ticket.session, InputState::unread, 1);
  if (!first_unread.empty() && first_unread.front().kind == InputKind::mandate) add(ticket.thread);
  for (const Input& input : context.store.inputs(ticket.session, InputState::open)) {
    if (input.kind == InputKind::mandate) add(ticket.thread);
    if (input.trigger) add(context.store.get<TriggerRecord>(input.trigger).thread);
  }
  return threads;
}

std::vector<ThreadId> threads_to_tell(Context& context, const Ticket& ticket) {
  auto threads = owed_threads(context, ticket);
  if (threads.empty()) threads.push_back(ticket.thread);
  return threads;
}

void tell_once(Context& context, TicketId id, const std::string& topic, const std::string& text) {
  const auto ticket = context.store.get<Ticket>(id);
  if (ticket.silent || !context.store.add_topic(id, topic)) return;
  for (const ThreadId thread : threads_to_tell(context, ticket)) say(context, thread, text, id);
}

std::string how_to_agree(Context& context, const Ticket& ticket, const ThreadRecord& thread) {
  return context.catalog.has_channel(thread.source)
             ? "mention me with just the word `yes`"
             : "run `superagent note " + ticket.id.str() + " yes`";
}

}  // namespace superagent::engine
