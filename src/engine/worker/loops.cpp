#include "worker/loops.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/model_choice.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t longest_cycle = 3;
constexpr int nudge_after = 15;
constexpr int pause_after = 60;

}  // namespace

void watch_for_loop(Context& context, const Session& before) {
  std::string calls;
  for (const ToolCall& call : context.store.get<MessageRecord>(before.step).calls)
    calls += call.name + call.arguments;
  const std::string digest = std::to_string(std::hash<std::string>{}(calls));
  const auto session = context.change<Session>(before.id, [&](Session& stored) {
    auto& recent = stored.recent_calls;
    const bool repeated = std::ranges::count(recent, digest) > 0;
    stored.repeats = repeated ? stored.repeats % pause_after + 1 : 0;
    if (!repeated) recent.push_back(digest);
    if (recent.size() > longest_cycle) recent.erase(recent.begin());
  });

  if (session.repeats == nudge_after) {
    move_up(context, session.ticket);
    add_notice(context, session.id, session.ticket.str(),
               fmt::format("You have repeated the same calls {} times. Try another way, or report "
                           "`blocked` or `failed`. If this goes on, the ticket is paused.",
                           nudge_after),
               false);
  } else if (session.repeats == pause_after) {
    hold_back(
        context, session.ticket, Hold::operator_,
        fmt::format(
            "I have paused {}: I kept repeating the same step without getting anywhere. "
            "Give me a hint and mention me with the word `continue`, or with `stop` to end it.",
            label_of(context.store.get<Ticket>(session.ticket))));
  }
}

}  // namespace superagent::engine
