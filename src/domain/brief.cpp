#include "superagent/domain/brief.hpp"

#include <algorithm>

namespace superagent {

bool may_have_changed(const Note& note, Time asked_at, std::span<const Sighting> sightings) {
  if (note.changed_at < asked_at) return false;

  const auto same_by = [&](Time limit) {
    return std::ranges::any_of(sightings, [&](const Sighting& seen) {
      return seen.version == note.version && seen.at <= limit;
    });
  };
  if (same_by(asked_at - 1ms)) return false;

  const bool was_different = std::ranges::any_of(
      sightings, [&](const Sighting& seen) { return seen.version != note.version; });
  // A request itself moves its thread's time, so a tie alone is no sign of an edit.
  return was_different || (note.changed_at > asked_at && !same_by(asked_at));
}

}  // namespace superagent
