#include "intake/keywords.hpp"

#include <fmt/core.h>

#include "core/outbox.hpp"
#include "core/triggers.hpp"
#include "present/wording.hpp"
#include "pulls/approval.hpp"
#include "pulls/consent.hpp"
#include "sessions/router_inbox.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/policy.hpp"
#include "tickets/budget.hpp"
#include "tickets/delivery.hpp"
#include "tickets/followers.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/revival.hpp"

namespace superagent::engine {
namespace {

void stop_all(Context& context, const TriggerRecord& request) {
  std::vector<std::string> stopped;
  bool withdrew = false;
  for (const TriggerRecord& earlier : context.store.undecided_triggers(request.thread)) {
    if (earlier.id >= request.id) continue;
    withdraw_trigger(context, earlier.id);
    set_fate(context, earlier.id, Fate::stopped, "withdrawn by " + request.id.str());
    withdrew = true;
  }
  if (withdrew) stopped.emplace_back("what I had not begun yet");

  TicketId last;
  std::string notice;
  for (const Ticket& ticket : followers_of(context, request)) {
    if (notice.empty() && !ticket.silent) notice = "\n\n" + how_to_go_on(context, ticket);
    stop_ticket(context, ticket.id, request);
    if (!ticket.silent) stopped.push_back(label_of(ticket));
    last = ticket.id;
  }
  set_fate(context, request.id, Fate::handled, "a request to stop", last);
  say(context, request.thread,
      stopped.empty() ? "Nothing of mine is running here."
                      : "Stopped " + join(stopped, " and ") + "." + notice,
      last);
}

bool resume_all(Context& context, const TriggerRecord& request) {
  std::vector<std::string> answers;
  TicketId last;
  const auto tell = [&](const Ticket& ticket, const Result<>& resumed) {
    last = ticket.id;
    answers.push_back(resumed ? fmt::format("Continuing with {}.", label_of(ticket))
                              : resumed.error().message());
  };
  const auto latest = last_unfinished_at(context, request);
  for (const Ticket& ticket : followers_of(context, request)) {
    if (ticket.held_back() && !ticket.silent) tell(ticket, renew_ticket(context, ticket.id));
  }
  for (const Ticket& ticket : latest) {
    const auto possible = check_revival(context, ticket);
    tell(ticket, possible);
    if (!possible) continue;
    revive_ticket(context, ticket.id, request.sender + " asked for that");
    deliver(context, ticket.id, request, true);
  }
  if (answers.empty()) return false;
  set_fate(context, request.id, Fate::handled, "a request to continue", last);
  say(context, request.thread, join(answers, " "), last);
  return true;
}

}  // namespace

bool obey_keyword(Context& context, const TriggerRecord& request) {
  if (!request.returned.empty() || !request.comments.empty()) return false;
  switch (keyword_of(request.words)) {
    case Keyword::stop:
      stop_all(context, request);
      return true;
    case Keyword::resume:
      return resume_all(context, request);
    case Keyword::yes:
      return approve(context, request) || consent(context, request);
    case Keyword::none:
      break;
  }
  return false;
}

}  // namespace superagent::engine
