#include "router/accepting.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/identity.hpp"
#include "core/outbox.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "present/wording.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"
#include "tickets/lifecycle.hpp"

namespace superagent::engine {
namespace {

void open_tickets(Context& context, TriggerId id, const std::vector<Assignment>& assignments,
                  const std::vector<std::string>& denied) {
  const auto trigger = context.store.get<TriggerRecord>(id);
  if (trigger.fate != Fate::pending) return;
  std::vector<Ticket> tickets;
  std::vector<std::string> labels;
  std::string reply;
  for (Assignment assignment : assignments) {
    if (std::ranges::count(denied, assignment.repository) > 0) continue;
    if (assignments.size() > 1) {
      assignment.mandate +=
          "\n\nThe request's parts for other repositories or bases are not yours. The system links "
          "the pull requests. Let yours close no issue, since it is only a part.";
    }
    tickets.push_back(open_ticket(context, trigger, assignment, "the Router's decision"));
    labels.push_back(label_of(tickets.back()));
    if (reply.empty()) reply = assignment.reply;
  }
  if (tickets.empty()) {
    set_fate(context, id, Fate::answered, "the sender may not ask in " + join(denied, ", "));
    say(context, trigger.thread,
        "That is work in another repository, where you are not among those who may ask me.");
    return;
  }
  // The Router's words would promise all of it.
  if (reply.empty() || !denied.empty()) reply = fmt::format("On it, as {}.", join(labels, " and "));
  if (!denied.empty()) {
    reply += fmt::format(" I leave out {}, where you are not among those who may ask me.",
                         join(denied, " and "));
  }
  acknowledge(context, tickets.front().id, trigger, reply);
  const PostId post = context.store.get<Ticket>(tickets.front().id).acknowledgement;
  for (const Ticket& ticket : tickets)
    context.change<Ticket>(ticket.id, [&](Ticket& stored) { stored.acknowledgement = post; });
}

}  // namespace

bool needs_access(Context& context, const TriggerRecord& trigger, const std::string& repository) {
  const std::string home = context.store.get<ThreadRecord>(trigger.thread).repository;
  return !home.empty() && !repository.empty() && repository != home &&
         context.catalog.has_channel(trigger.source);
}

void check_access_later(Context& context, SessionId session) {
  for (const Input& input : context.store.inputs(session, InputState::settled)) {
    if (input.accepted.empty()) continue;
    const auto trigger = context.store.get<TriggerRecord>(input.trigger);
    enqueue(context, intake_lane(trigger.thread),
            effect::CheckAccess{.trigger = trigger.id, .assignments = input.accepted});
    context.change<Input>(input.id, [](Input& stored) { stored.accepted.clear(); });
  }
}

void perform(Context& context, const Attempt& attempt, const effect::CheckAccess& effect) {
  const auto trigger = context.store.get<TriggerRecord>(effect.trigger);
  auto assignments = effect.assignments;
  if (assignments.empty())
    assignments.push_back({effect.repository, trigger.name, trigger.mandate, effect.reply});
  const auto denied = std::make_shared<std::vector<std::string>>();
  std::vector<Step> steps;
  for (const Assignment& assignment : assignments) {
    if (!needs_access(context, trigger, assignment.repository)) continue;
    steps.emplace_back([=, &context, repository = assignment.repository](const Done<>& done) {
      identify(context, attempt, trigger, repository, [=](const Result<Role>& role) {
        if (!role && role.error().kind != ErrorKind::permanent)
          return done(std::unexpected{role.error()});
        if (role != Role::allowed) denied->push_back(repository);
        done({});
      });
    });
  }
  in_turn(std::move(steps), attempt.then([&context, effect, assignments, denied] {
    open_tickets(context, effect.trigger, assignments, *denied);
  }));
}

}  // namespace superagent::engine
