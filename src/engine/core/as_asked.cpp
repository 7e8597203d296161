#include "core/as_asked.hpp"

#include <algorithm>

namespace superagent::engine {

AsAsked::AsAsked(Context& context, const std::vector<TriggerRecord>& requests)
    : store_{context.store} {
  for (const TriggerRecord& request : requests) {
    at_ = std::max(at_, request.at);
    const auto record = store_.find<BriefRecord>(BriefId{request.id.value()});
    if (!record) continue;
    const Brief& brief = record->brief;
    for (const Note& note : brief.notes) in_briefs_.insert(note.version);
    for (const LinkedThread& linked : brief.linked) {
      for (const Note& note : linked.notes) in_briefs_.insert(note.version);
    }
    if (brief.pull) in_briefs_.insert(brief.pull->commit);
  }
}

bool AsAsked::came_later(const Note& note, const std::optional<Thread>& thread) const {
  if (note.role != Role::stranger || note.changed_at <= at_) return false;
  if (note.created_at > at_) return true;
  // Any comment or label moves an issue's time, so its text may well be the same.
  if (!note.version.empty() && in_briefs_.contains(note.version)) return false;
  const auto known = thread ? store_.thread_by_key(thread->source, thread->key) : std::nullopt;
  return !known || may_have_changed(note, at_, store_.sightings(known->id, note.item));
}

}  // namespace superagent::engine
