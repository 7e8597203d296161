#include "tickets/pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/queue.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/placement.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/telling.hpp"

namespace superagent::engine {
namespace {

std::string probe_lane(const std::string& machine) { return "machine " + machine; }

// The machines that the ticket left before its launch, one a line.
std::string left_key(TicketId id) { return "left machines/" + id.str() + "/"; }

std::vector<std::string> machines_left_by(Context& context, TicketId id) {
  const auto names = context.store.fact(left_key(id));
  return names ? split(*names, '\n') : std::vector<std::string>{};
}

void leave_machine(Context& context, const Ticket& ticket) {
  auto left = machines_left_by(context, ticket.id);
  if (std::ranges::count(left, ticket.machine) == 0) left.push_back(ticket.machine);
  context.store.set_fact(left_key(ticket.id), join(left, "\n"));
  context.change<Ticket>(ticket.id, [](Ticket& stored) { stored.machine.clear(); });
}

void regain_machine(Context& context, const std::string& machine) {
  for (const Ticket& ticket : context.store.tickets_in(TicketState::waiting)) {
    if (ticket.reason == WaitReason::machine && ticket.machine == machine)
      release_ticket(context, ticket.id);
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

bool is_offline(Context& context, const std::string& machine) {
  return !machine.empty() && context.store.first_in_lane(probe_lane(machine));
}

void lose_machine(Context& context, TicketId id, const Error& error) {
  const auto ticket = context.store.get<Ticket>(id);
  log::warning("{} is offline: {}", ticket.machine, error.message());
  if (!is_offline(context, ticket.machine)) {
    enqueue_later(context, probe_lane(ticket.machine), effect::Probe{ticket.machine},
                  context.now() + retry_delay(error, 1, context.settings.retry_base, 0));
  }
  if (!ticket.launched) leave_machine(context, ticket);
  requeue_ticket(context, id, fmt::format("the machine {} went offline", ticket.machine));
}

void remove_abandoned_workspaces(Context& context, const Ticket& ticket) {
  for (const std::string& machine : machines_left_by(context, ticket.id)) {
    if (machine == ticket.machine) continue;
    enqueue(context, "removals " + machine, effect::RemoveWorkspace{ticket.id, machine});
  }
  context.store.erase_facts(left_key(ticket.id));
}

void reconsider_placements(Context& context) {
  for (const Ticket& ticket : context.store.tickets_in(TicketState::waiting)) {
    if (ticket.reason == WaitReason::machine && !ticket.launched)
      release_ticket(context, ticket.id);
  }
}

void wait_for_pool(Context& context, const Ticket& ticket) {
  const auto homes = possible_homes(context.settings, ticket);
  park_ticket(context, ticket.id, WaitReason::machine, "offline: " + join(homes, ", "));
  tell_once(context, ticket.id, "pool",
            fmt::format("{} waits for a machine that is offline. It goes on by itself when that is "
                        "back.",
                        label_of(ticket)));
}

void perform(Context& context, const Attempt& attempt, const effect::Probe& effect) {
  const auto back = [&context, effect] { regain_machine(context, effect.machine); };
  // Its tickets move to another once it has left the config.
  if (slots_of(context.settings, effect.machine) == 0) return attempt.finish(back);
  context.ports.machine.probe(effect.machine, attempt.then(back, [back](const Error&) { back(); }));
}

}  // namespace superagent::engine
