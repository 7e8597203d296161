#include "core/fate.hpp"

#include "superagent/base/log.hpp"

namespace superagent::engine {

void seal(Context& context, TriggerId id, Fate fate, const std::string& reason, TicketId ticket) {
  context.change<TriggerRecord>(id, [&](TriggerRecord& trigger) {
    trigger.fate = fate;
    trigger.reason = reason;
    trigger.ticket = ticket;
  });
  log::debug("{} is {}: {}", id.str(), name_of(fate), reason);
}

}  // namespace superagent::engine
