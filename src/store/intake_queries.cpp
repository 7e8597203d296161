// Facts, repositories, problems, threads and triggers.
#include "query.hpp"
#include "superagent/store/store.hpp"

namespace superagent {

std::optional<std::string> Store::fact(const std::string& key) {
  return scalar<std::optional<std::string>>(*database_, "SELECT value FROM facts WHERE key = ?",
                                            key);
}

void Store::set_fact(const std::string& key, const std::string& value,
                     std::optional<Time> lapses_at) {
  execute(*database_, "REPLACE INTO facts VALUES (?, ?, ?)", key, value, lapses_at);
}

int Store::erase_lapsed_facts(Time now, int limit) {
  execute(*database_,
          "DELETE FROM facts WHERE key IN (SELECT key FROM facts WHERE lapses_at <= ? LIMIT ?)",
          now, limit);
  return scalar<int>(*database_, "SELECT changes()");
}

void Store::erase_facts(const std::string& prefix) {
  execute(*database_, "DELETE FROM facts WHERE key >= ?1 AND key < ?1 || char(0x10ffff)", prefix);
}

void Store::put_repository(const RepositoryRecord& repository) {
  execute(*database_, "REPLACE INTO repositories VALUES (?, ?, ?, ?)", repository.name,
          repository.forge, repository.is_public, repository.listed);
}

std::optional<RepositoryRecord> Store::repository(const std::string& name) {
  return only(select<RepositoryRecord>(*database_, "WHERE name = ?", name));
}

std::vector<RepositoryRecord> Store::repositories() {
  return select<RepositoryRecord>(*database_, "ORDER BY name");
}

void Store::put_problem(const Problem& problem) {
  execute(*database_,
          "INSERT INTO problems VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET text = excluded.text",
          problem.part, problem.text, problem.since);
}

void Store::erase_problem(const std::string& part) {
  execute(*database_, "DELETE FROM problems WHERE part = ?", part);
}

std::vector<Problem> Store::problems() { return select<Problem>(*database_, "ORDER BY since"); }

std::optional<ThreadRecord> Store::thread_by_key(const std::string& source,
                                                 const std::string& key) {
  return only(select<ThreadRecord>(*database_, "WHERE key = ? AND source = ?", key, source));
}

std::vector<ThreadRecord> Store::threads_named(const std::string& key_or_url) {
  if (key_or_url.empty()) return {};
  return select<ThreadRecord>(*database_, "WHERE key IN (?1, lower(?1)) OR url = ?1 COLLATE NOCASE",
                              key_or_url);
}

bool Store::has_trigger(const std::string& source, const std::string& key) {
  return scalar<bool>(*database_, "SELECT 1 FROM triggers WHERE key = ? AND source = ?", key,
                      source);
}

std::vector<TriggerRecord> Store::triggers_by_key(const std::string& key) {
  return select<TriggerRecord>(*database_, "WHERE key = ?", key);
}

std::vector<TriggerRecord> Store::latest_triggers(ThreadId thread, int limit, TriggerId before) {
  return reversed(select<TriggerRecord>(
      *database_, "WHERE thread = ? AND id < ? AND kind != 'edited' ORDER BY id DESC LIMIT ?",
      thread, bound(before), limit));
}

std::vector<TriggerRecord> Store::latest_observed(int limit) {
  return reversed(
      select<TriggerRecord>(*database_, "WHERE fate = 'observed' ORDER BY id DESC LIMIT ?", limit));
}

std::vector<TriggerRecord> Store::undecided_triggers(ThreadId thread) {
  return select<TriggerRecord>(
      *database_,
      "INDEXED BY undecided_triggers WHERE thread = ? AND fate IN ('pending', 'offered')", thread);
}

std::vector<Sighting> Store::sightings(ThreadId thread, const std::string& item) {
  return select<Sighting>(*database_, "WHERE thread = ? AND item = ? AND version != ''", thread,
                          item);
}

// Rows are numbered without gaps, and counting a million would be slow.
std::int64_t Store::count_triggers() {
  return scalar<std::int64_t>(*database_, "SELECT max(id) FROM triggers");
}

std::int64_t Store::count_undecided_triggers() {
  return scalar<std::int64_t>(*database_,
                              "SELECT count(*) FROM triggers WHERE fate IN ('pending', 'offered')");
}

std::vector<PostRecord> Store::posts_in(ThreadId thread) {
  return select<PostRecord>(*database_, "WHERE thread = ? ORDER BY id", thread);
}

}  // namespace superagent
