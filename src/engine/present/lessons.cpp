#include "present/lessons.hpp"

#include "core/audiences.hpp"
#include "present/memories.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {

std::vector<InstructionFile> lessons_for(Context& context, const Ticket& ticket) {
  std::vector<InstructionFile> lessons;
  const std::string readers = readers_of(context, ticket);
  for (const Memory& memory : context.store.memories_in(repository_scope(ticket.repository))) {
    if (memory.is_lesson() && may_read(readers, memory.audience))
      lessons.push_back({memory.id.str(), memory.globs, memory.text});
  }
  return lessons;
}

void note_lessons_used(Context& context, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    const auto id = MemoryId::parse(path);
    if (id && context.store.find<Memory>(*id))
      context.change<Memory>(*id, [&](Memory& lesson) { lesson.used_at = context.now(); });
  }
}

}  // namespace superagent::engine
