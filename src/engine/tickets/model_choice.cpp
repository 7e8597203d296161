#include "tickets/model_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/queries.hpp"
#include "sessions/inbox.hpp"
#include "sessions/spend.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/reports.hpp"

namespace superagent::engine {

Result<> check_model(Context& context, const std::string& name, const TriggerRecord& request) {
  const auto& named = context.settings.named_models;
  if (!named.contains(name)) {
    const auto names = std::views::keys(named);
    return refuse(fmt::format("there is no model `{}`.", clip(name, 40)),
                  named.empty() ? "The operator has named none."
                                : "There are: " + join({names.begin(), names.end()}, ", ") + ".");
  }
  if (request.role != Role::allowed || !lowercase(request.text).contains(name)) {
    return refuse(fmt::format("no teammate has asked for the model `{}` by its name.", name));
  }
  return {};
}

void give_model(Context& context, TicketId id, const std::string& name) {
  const auto ticket = context.change<Ticket>(id, [&](Ticket& stored) { stored.model = name; });
  for (const SessionId session : sessions_at_work(context, ticket)) {
    // What was learnt of the last model's server says nothing of this one.
    context.change<Session>(session, [](Session& stored) {
      stored.window = stored.cut_at = 0;
      stored.cached_at = {};
    });
  }
  log::info("{} has the model {}", id.str(), name);
}

bool move_up(Context& context, TicketId id) {
  const auto& named = context.settings.named_models;
  const auto stronger =
      std::ranges::find_if(named, [](const auto& entry) { return entry.second.when_stuck; });
  const auto ticket = context.store.get<Ticket>(id);
  if (stronger == named.end() || !ticket.model.empty() || !ticket.agent.empty() || ticket.silent ||
      exhausted_own(context.settings.budget, ticket)) {
    return false;
  }
  give_model(context, id, stronger->first);
  add_notice(context, ticket.session, id.str(),
             "The model that took the steps so far was stuck, and you take over from it. Doubt its "
             "conclusions, and try another way before you give up.",
             false);
  note_progress(context, id,
                fmt::format("I was stuck, and go on with the {} model.", stronger->first));
  return true;
}

}  // namespace superagent::engine
