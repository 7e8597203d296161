#include "query.hpp"
#include "superagent/store/store.hpp"

namespace superagent {

std::vector<EffectRecord> Store::effects_in(EffectState state, int limit) {
  return select<EffectRecord>(*database_, "WHERE state = ? ORDER BY id LIMIT ?", state, limit);
}

std::vector<EffectRecord> Store::effects_of(TicketId ticket) {
  return select<EffectRecord>(*database_, "WHERE ticket = ? AND ticket > 0 ORDER BY id", ticket);
}

std::vector<EffectRecord> Store::due_effects(Time now, int limit) {
  return select<EffectRecord>(
      *database_, "WHERE state = 'ready' AND not_before <= ? ORDER BY not_before, id LIMIT ?", now,
      limit);
}

std::vector<EffectRecord> Store::failing_effects(int limit) {
  return select<EffectRecord>(*database_, "WHERE error != '' ORDER BY id DESC LIMIT ?", limit);
}

std::optional<EffectRecord> Store::first_in_lane(const std::string& lane) {
  return only(select<EffectRecord>(*database_,
                                   "WHERE lane = ? AND state != 'dead' ORDER BY id LIMIT 1", lane));
}

std::optional<Time> Store::next_effect_time() {
  return scalar<std::optional<Time>>(*database_,
                                     "SELECT min(not_before) FROM effects WHERE state = 'ready'");
}

std::int64_t Store::count_pending_effects() {
  return scalar<std::int64_t>(*database_,
                              "SELECT count(*) FROM effects WHERE state != 'dead' AND kind != ?",
                              effect::Alarm::kind);
}

std::int64_t Store::count_dead_effects() {
  return scalar<std::int64_t>(*database_, "SELECT count(*) FROM effects WHERE state = 'dead'");
}

}  // namespace superagent
