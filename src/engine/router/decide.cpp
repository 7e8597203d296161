#include <fmt/core.h>

#include <algorithm>

#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/triggers.hpp"
#include "present/wording.hpp"
#include "router/accepting.hpp"
#include "router/placement.hpp"
#include "router/step.hpp"
#include "router/tools.hpp"
#include "sessions/inbox.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "tickets/delivery.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/model_choice.hpp"
#include "tickets/reviewing.hpp"
#include "tickets/revival.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_mandate_bytes = 16'000;
constexpr std::size_t max_reason_bytes = 500;

struct Decision {
  InputId input;
  TriggerRecord trigger;
  ThreadRecord thread;
  std::string kind;
  std::string name;
  std::string mandate;
  std::string repository;
  std::string ticket;
  std::string reply;
  std::string reason;
  bool is_one_of_several = false;  // Of the accepts of its trigger in this reply.
  bool is_review = false;
  std::string base;

  // A `reply` call came first, so the thread has had its word.
  bool has_spoken() const { return trigger.fate == Fate::answered; }
};

void acknowledge_once(Context& context, const Decision& decision, TicketId ticket) {
  if (!decision.trigger.is_explicit()) return;
  if (decision.has_spoken()) return end_silence(context, ticket, decision.trigger);
  acknowledge(context, ticket, decision.trigger, decision.reply);
}

bool accepts(const Json& entry) {
  return string_at(entry, "kind") == "accept" || string_at(entry, "kind") == "review";
}

int count_accepts(Context& context, const Session& session, TriggerId trigger) {
  int count = 0;
  for (const ToolCall& call : context.store.get<MessageRecord>(session.step).calls) {
    const Json arguments = parse_json(call.arguments);
    for (const Json& entry : member(arguments, "decisions"))
      count += accepts(entry) && TriggerId::parse(string_at(entry, "trigger_id")) == trigger;
  }
  return count;
}

Result<std::string> accept_later(Context& context, const Decision& decision,
                                 const Assignment& assignment) {
  const std::string place = as_wanted(assignment.repository);
  const auto earlier = context.store.get<Input>(decision.input).accepted;
  const auto is_same = [&](const Assignment& other) {
    return other.repository == assignment.repository && other.base == assignment.base;
  };
  if (std::ranges::any_of(earlier, is_same))
    return refuse("a trigger starts at most one ticket in each repository and base.");
  if (decision.has_spoken())
    return refuse("it has had a `reply`.", "Put the acknowledgement in the decision's `reply`.");
  context.change<Input>(decision.input,
                        [&](Input& input) { input.accepted.push_back(assignment); });
  set_fate(context, decision.trigger.id, Fate::pending, "checking the sender's access to " + place);
  return needs_access(context, decision.trigger, assignment.repository)
             ? "accepted, if the sender may ask in " + place
             : "accepted for " + place;
}

Result<std::string> accept(Context& context, const Decision& decision) {
  const TriggerRecord& trigger = decision.trigger;
  const auto repository = repository_for(context, trigger, decision.repository);
  if (!repository) return std::unexpected{repository.error()};
  if (!trigger.is_explicit() && !may_speculate(context)) {
    set_fate(context, trigger.id, Fate::ignored, "budget.daily_silent_tickets is reached");
    return "not started: today's cap on work that nobody asked for is reached";
  }
  const Assignment assignment{.repository = *repository,
                              .name = decision.name,
                              .mandate = decision.mandate,
                              .reply = decision.reply,
                              .base = decision.base,
                              .model = trigger.model};
  if (trigger.is_explicit() &&
      (decision.is_one_of_several || needs_access(context, trigger, *repository)))
    return accept_later(context, decision, assignment);
  const Ticket ticket = open_ticket(context, trigger, assignment, decision.reason);
  if (decision.is_review && ticket.subject) {
    take_over_review(context, ticket);
  } else {
    acknowledge_once(context, decision, ticket.id);
  }
  return fmt::format("accepted as {}{}", label_of(ticket), ticket.silent ? ", silently" : "");
}

// With the other tickets of its request that the decision's sender may steer.
std::vector<Ticket> with_siblings(Context& context, const Decision& decision, const Ticket& ticket,
                                  Ended ended) {
  std::vector tickets{ticket};
  for (const Ticket& other : siblings_of(context, ticket)) {
    if (steerable_ticket(context, decision.thread, other.id.str(), ended)) tickets.push_back(other);
  }
  return tickets;
}

std::string labels_of(const std::vector<Ticket>& tickets) {
  std::vector<std::string> labels;
  for (const Ticket& ticket : tickets) labels.push_back(label_of(ticket));
  return join(labels, " and ");
}

Result<std::string> attach(Context& context, const Decision& decision) {
  const TriggerRecord& trigger = decision.trigger;
  // One that came back from a ticket's ending must not undo that ending.
  const Ended ended =
      trigger.is_explicit() && trigger.returned.empty() ? Ended::if_unfinished : Ended::refused;
  const auto ticket = steerable_ticket(context, decision.thread, decision.ticket, ended);
  if (!ticket) return std::unexpected{ticket.error()};
  if (!may_steer(trigger, *ticket)) {
    return refuse("this sender may not steer a ticket.");
  }
  if (is_one_person(decision.thread.audience) && decision.thread.audience != ticket->audience) {
    return refuse("a private message cannot be given to a ticket that others can see.",
                  "Ask the sender to say it in the ticket's own thread.");
  }
  auto tickets = with_siblings(context, decision, *ticket, ended);
  std::erase_if(tickets, [&](const Ticket& one) { return !may_steer(trigger, one); });
  for (const Ticket& one : tickets) {
    if (!one.open()) revive_ticket(context, one.id, "there is a new message for it");
    if (!trigger.model.empty()) give_model(context, one.id, trigger.model);
    context.store.set_subscription(one.id, trigger.thread, true);
  }
  set_fate(context, trigger.id, Fate::attached, decision.reason, ticket->id);
  acknowledge_once(context, decision, ticket->id);
  for (const Ticket& one : tickets) deliver(context, one.id, trigger, true);
  catch_up_thread(context, trigger.thread, trigger.id);
  return "attached to " + labels_of(tickets);
}

Result<std::string> stop(Context& context, const Decision& decision) {
  const auto ticket = steerable_ticket(context, decision.thread, decision.ticket);
  if (!ticket) return std::unexpected{ticket.error()};
  if (!decision.trigger.is_explicit() && !ticket->silent) {
    return refuse("only an explicit request can stop a ticket that someone asked for.");
  }
  const auto tickets = with_siblings(context, decision, *ticket, Ended::refused);
  for (const Ticket& one : tickets) stop_ticket(context, one.id, decision.trigger);
  set_fate(context, decision.trigger.id, Fate::stopped, decision.reason, ticket->id);
  if (decision.trigger.is_explicit() && !decision.has_spoken()) {
    say(context, decision.thread.id,
        (decision.reply.empty() ? fmt::format("Stopped {}.", labels_of(tickets)) : decision.reply) +
            "\n\n" + how_to_go_on(context, *ticket),
        ticket->id);
  }
  return "stopped " + labels_of(tickets);
}

Result<std::string> ignore(Context& context, const Decision& decision) {
  if (decision.has_spoken()) return "already answered";
  const TriggerRecord& trigger = decision.trigger;
  const bool replies = !decision.reply.empty() && trigger.role == Role::allowed;
  set_fate(context, trigger.id, replies ? Fate::answered : Fate::ignored, decision.reason);
  if (replies) {
    const PostId post = say(context, trigger.thread, decision.reply);
    context.change<Input>(decision.input, [&](Input& input) { input.answer = post; });
  } else if (trigger.is_explicit()) {
    say(context, trigger.thread,
        "I see nothing for me to do here. If there is, please tell me what.");
  }
  return replies ? "answered" : "ignored";
}

Result<std::string> observe(Context& context, const Decision& decision) {
  if (decision.kind == "accept") {
    const auto repository = repository_for(context, decision.trigger, decision.repository);
    if (!repository) return std::unexpected{repository.error()};
    context.change<TriggerRecord>(decision.trigger.id, [&](TriggerRecord& stored) {
      stored.repository = as_wanted(*repository);
    });
  }
  set_fate(context, decision.trigger.id, decision.kind == "ignore" ? Fate::ignored : Fate::observed,
           decision.reason);
  return "recorded only, and nothing was posted: the operator has not turned on acting unasked";
}

Result<std::string> carry_out(Context& context, const Decision& decision) {
  if (is_only_observed(context, decision.trigger)) return observe(context, decision);
  if (decision.kind == "accept") return accept(context, decision);
  if (decision.kind == "attach") return attach(context, decision);
  if (decision.kind == "stop") return stop(context, decision);
  return ignore(context, decision);
}

Result<std::string> decide(Context& context, const Call& call, const Json& entry) {
  const auto input = cited_input(context, call, string_at(entry, "trigger_id"));
  if (!input) return std::unexpected{input.error()};
  if (!input->trigger) return refuse("a report is settled with `reply`.");
  const auto trigger = context.store.get<TriggerRecord>(input->trigger);
  const bool adds_repository = accepts(entry) && !input->accepted.empty();
  if (trigger.fate != Fate::offered && !adds_repository &&
      !(trigger.fate == Fate::answered && trigger.decision.empty())) {
    return refuse(trigger.decision.empty()
                      ? fmt::format("it is already settled: {}.", name_of(trigger.fate))
                      : "a trigger takes only one decision, or one `accept` for each repository.");
  }

  const auto field = [&](std::string_view key) { return std::string{trim(string_at(entry, key))}; };
  Decision decision{input->id,
                    trigger,
                    context.store.get<ThreadRecord>(trigger.thread),
                    accepts(entry) ? "accept" : field("kind"),
                    field("name"),
                    clip(field("mandate"), max_mandate_bytes),
                    lowercase(field("repository")),
                    field("ticket"),
                    input->refusal.empty() ? field("reply") : "",
                    clip(field("reason"), max_reason_bytes),
                    count_accepts(context, call.session, trigger.id) > 1,
                    field("kind") == "review",
                    field("base")};
  if (decision.kind == "accept" && (decision.name.empty() || decision.mandate.empty())) {
    return refuse("`accept` needs `name` and `mandate`.");
  }
  if ((decision.kind == "attach" || decision.kind == "stop") && decision.ticket.empty()) {
    return refuse(fmt::format("`{}` needs `ticket`.", decision.kind));
  }
  if (auto fits = check_length(context, decision.thread, decision.reply); !fits)
    return std::unexpected{fits.error()};
  if (decision.reason.empty()) decision.reason = "the Router's decision";
  decision.trigger.model = lowercase(field("model"));
  if (!decision.trigger.model.empty()) {
    if (auto asked = check_model(context, decision.trigger.model, trigger); !asked)
      return std::unexpected{asked.error()};
  }

  const auto result = carry_out(context, decision);
  if (!result) return result;
  set_state(context, input->id, InputState::settled);
  context.change<TriggerRecord>(trigger.id, [&](TriggerRecord& stored) {
    stored.decision = decision.kind;
    stored.name = decision.name;
    stored.mandate = decision.mandate;
    stored.model = decision.trigger.model;
  });
  return result;
}

}  // namespace

ToolResult decide_tool(Context& context, const Call& call) {
  std::vector<std::string> refusals;
  std::vector<std::string> lines;
  for (const Json& entry : call.arguments.at("decisions")) {
    const auto result = decide(context, call, entry);
    if (!result) {
      blame_input(context, call.session.id, string_at(entry, "trigger_id"),
                  result.error().message());
    }
    (result ? lines : refusals)
        .push_back(fmt::format("{}: {}", clip(string_at(entry, "trigger_id"), 40),
                               result ? *result : result.error().message()));
  }
  if (refusals.empty())
    return lines.empty() ? refuse("`decisions` is empty.") : answer(join(lines, "\n"));
  if (!lines.empty()) refusals.push_back("The others took effect:\n" + join(lines, "\n"));
  return refuse(join(refusals, "\n"));
}

}  // namespace superagent::engine
