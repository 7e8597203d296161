#include "present/memories.hpp"

#include <ranges>

#include "present/room.hpp"
#include "superagent/base/json.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {

std::string person_scope(const Context& context, const TriggerRecord& trigger) {
  return "person:" + context.settings.person(trigger.source, trigger.sender);
}

Json recall_memories(Context& context, SessionRole role, const std::string& audience,
                     const std::vector<std::string>& scopes) {
  Json memories = Json::array();
  const std::size_t room = inline_bytes(context, role) / 2;
  std::size_t bytes = 0;
  for (const std::string& scope : scopes) {
    const auto entries = context.store.memories_in(scope);
    for (const Memory& memory : std::views::reverse(entries)) {
      if (memory.is_lesson() || !may_read(audience, memory.audience)) continue;
      if (bytes > room) {
        memories.push_back("There are older ones; `search` finds them.");
        return memories;
      }
      memories.push_back({{"id", memory.id.str()}, {"scope", memory.scope}, {"text", memory.text}});
      bytes += dump_json(memories.back()).size();
    }
  }
  return memories;
}

}  // namespace superagent::engine
