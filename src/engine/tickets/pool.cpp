#include "tickets/pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/queue.hpp"
#include "present/wording.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/placement.hpp"
#include "tickets/state.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

effect::Probe probe_for(Context& context, const Ticket& ticket, const std::string& machine) {
  return {machine, context.settings.of(ticket.repository).recipe.image};
}

std::string lane_of(const effect::Probe& probe) {
  return "machine " + probe.machine + (probe.image.empty() ? "" : " " + probe.image);
}

void regain_machine(Context& context, const std::string& machine) {
  for (const Ticket& ticket : context.store.tickets_in(TicketState::waiting)) {
    if (ticket.reason == WaitReason::machine && ticket.machine == machine)
      apply_event(context, ticket.id, ticket_event::Release{});
  }
  reconsider_placements(context);
}

}  // namespace

std::vector<std::string> possible_homes(const Settings& settings, const Ticket& ticket) {
  const bool has_home =
      ticket.machine.empty() ? ticket.launched : slots_of(settings, ticket.machine) > 0;
  if (has_home) return {ticket.machine};
  const auto& wanted = settings.of(ticket.repository).runs_on;
  if (wanted.empty() || ticket.repository.empty()) return {""};
  return machines_with(settings, wanted);
}

int slots_of(const Settings& settings, const std::string& machine) {
  if (machine.empty()) return settings.max_workers;
  const auto found = settings.machines.find(machine);
  return found == settings.machines.end() ? 0 : found->second.slots;
}

bool is_offline(Context& context, const Ticket& ticket, const std::string& machine) {
  return !machine.empty() &&
         context.store.first_in_lane(lane_of(probe_for(context, ticket, machine)));
}

void lose_machine(Context& context, TicketId id, const Error& error) {
  const auto ticket = context.store.get<Ticket>(id);
  log::warning("{} is offline: {}", ticket.machine, error.message());
  if (!is_offline(context, ticket, ticket.machine)) {
    const auto probe = probe_for(context, ticket, ticket.machine);
    enqueue_later(context, lane_of(probe), probe,
                  context.now() + retry_delay(error, 1, context.settings.retry_base, 0));
    // For `status`, since a probe may wait long before it fails.
    context.change<EffectRecord>(context.store.first_in_lane(lane_of(probe)).value().id,
                                 [&](EffectRecord& stored) { stored.error = error.message(); });
  }
  if (!ticket.launched) {
    context.change<Ticket>(id, [](Ticket& stored) {
      auto& left = stored.left_machines;
      if (std::ranges::count(left, stored.machine) == 0) left.push_back(stored.machine);
      stored.machine.clear();
    });
  }
  apply_event(context, id,
              ticket_event::Requeue{fmt::format("the machine {} went offline", ticket.machine)});
}

void reconsider_placements(Context& context) {
  for (const Ticket& ticket : context.store.tickets_in(TicketState::waiting)) {
    if (ticket.reason == WaitReason::machine && !ticket.launched)
      apply_event(context, ticket.id, ticket_event::Release{});
  }
}

void wait_for_pool(Context& context, const Ticket& ticket) {
  const auto homes = possible_homes(context.settings, ticket);
  apply_event(context, ticket.id,
              ticket_event::Pause{Hold::machine, "offline: " + join(homes, ", ")});
  tell_once(context, ticket.id, "pool",
            fmt::format("{} waits for a machine that is offline. It goes on by itself when that is "
                        "back.",
                        label_of(ticket)));
}

void perform(Context& context, const Attempt& attempt, const effect::Probe& effect) {
  const auto back = [&context, effect] { regain_machine(context, effect.machine); };
  // Its tickets move to another once it has left the config.
  if (slots_of(context.settings, effect.machine) == 0) return attempt.finish(back);
  attempt.machine().probe(effect.machine, effect.image,
                          attempt.then(back, [back](const Error&) { back(); }));
}

}  // namespace superagent::engine
