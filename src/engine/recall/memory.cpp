#include "recall/memory.hpp"

#include <fmt/core.h>

#include <ranges>

#include "present/memories.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_text_bytes = 1000;
constexpr std::size_t max_per_scope = 500;
constexpr Duration lesson_life = 90 * 24h;

void tell_routers(Context& context, const Memory& memory, const std::string& text) {
  for (const Session& router : context.store.routers()) {
    if (!may_read(router.audience, memory.audience)) continue;
    add_input(context, {.session = router.id,
                        .kind = InputKind::memory,
                        .wakes = false,
                        .line = notice_line(memory.id.str(), text)});
  }
}

}  // namespace

Result<MemoryId> remember(Context& context, Memory memory) {
  memory.text = std::string{trim(memory.text)};
  if (memory.text.empty() || memory.text.size() > max_text_bytes) {
    return refuse(fmt::format("A memory holds 1 to {} bytes.", max_text_bytes),
                  "Keep it to a sentence or two.");
  }
  const auto siblings = context.store.memories_in(memory.scope);
  for (const Memory& sibling : siblings) {
    if (sibling.text == memory.text && sibling.audience == memory.audience &&
        sibling.globs == memory.globs)
      return sibling.id;
  }
  if (siblings.size() >= max_per_scope) {
    return refuse(fmt::format("{} already has {} memories.", memory.scope, max_per_scope),
                  "Forget some first.");
  }
  memory.at = memory.used_at = context.now();
  context.store.insert(memory);
  context.store.index(Searchable::memory, memory.id.value(), memory.text);
  // Those of narrower scopes come with each trigger that they apply to.
  if (memory.scope == team_scope)
    tell_routers(context, memory, "A new memory of the team: " + memory.text);
  return memory.id;
}

void forget_unused_lessons(Context& context) {
  for (const Memory& memory : context.store.memories()) {
    if (memory.is_lesson() && memory.used_at + lesson_life < context.now()) forget(context, memory);
  }
}

void forget(Context& context, const Memory& memory) {
  context.store.erase<Memory>(memory.id);
  tell_routers(context, memory, "This memory was removed and no longer applies.");
}

}  // namespace superagent::engine
