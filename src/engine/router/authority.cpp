#include <fmt/core.h>

#include "router/tools.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {

Result<Input> cited_input(Context& context, const Call& call, const std::string& id) {
  std::vector<Input> inputs;
  if (const auto trigger = TriggerId::parse(id)) inputs = context.store.inputs_of(*trigger);
  if (const auto report = ReportId::parse(id)) inputs = context.store.inputs_of(*report);
  std::erase_if(inputs, [&](const Input& input) {
    return input.session != call.session.id || input.state == InputState::unread;
  });
  if (inputs.empty()) {
    return refuse(
        fmt::format("`{}` is not a trigger or report of the current batch.", clip(id, 40)));
  }
  return inputs.back();
}

Result<TriggerRecord> cited_request(Context& context, const Call& call, const std::string& id) {
  const auto input = cited_input(context, call, id);
  if (!input) return std::unexpected{input.error()};
  if (input->trigger) {
    auto trigger = context.store.get<TriggerRecord>(input->trigger);
    if (trigger.is_explicit() && trigger.kind != TriggerKind::schedule) return trigger;
  }
  return refuse(fmt::format(
      "`{}` needs a trigger in which a person asked explicitly, and {} is none.", call.name, id));
}

bool is_only_observed(Context& context, const TriggerRecord& trigger) {
  const auto thread = context.store.get<ThreadRecord>(trigger.thread);
  return !trigger.is_explicit() &&
         context.settings.of(thread.repository).policy.mode != Mode::auto_;
}

bool may_steer(const TriggerRecord& trigger, const Ticket& ticket) {
  if (trigger.kind == TriggerKind::calendar) return ticket.repository.empty() && ticket.speculative;
  return trigger.role == Role::allowed || trigger.role == Role::system;
}

Result<Ticket> steerable_ticket(Context& context, const ThreadRecord& thread,
                                const std::string& id) {
  const auto number = TicketId::parse(id);
  const auto ticket = number ? context.store.find<Ticket>(*number) : std::nullopt;
  if (!ticket || !may_read(thread.audience, ticket->audience)) {
    return refuse(fmt::format("there is no ticket `{}`.", clip(id, 40)));
  }
  if (!ticket->open()) {
    return refuse(fmt::format("{} is {}.", id, name_of(ticket->state)),
                  "Accept new work as a new ticket.");
  }
  if (!thread.repository.empty() && thread.repository != ticket->repository) {
    return refuse(fmt::format("{} belongs to {}, and can be steered only from there.", id,
                              ticket->repository));
  }
  return *ticket;
}

std::vector<std::string> repositories_open_to(Context& context, const std::string& audience) {
  std::vector<std::string> names;
  for (const RepositoryRecord& repository : context.store.repositories()) {
    if (repository.listed && may_read(audience, context.audience_of(repository.name))) {
      names.push_back(repository.name);
    }
  }
  return names;
}

}  // namespace superagent::engine
