#include "query.hpp"
#include "superagent/store/store.hpp"

namespace superagent {

std::vector<Ticket> Store::ended_tickets(int tidied, Time ended_before, int limit) {
  return select<Ticket>(*database_,
                        "INDEXED BY untidy_tickets WHERE state IN ('done', 'stopped', 'failed')"
                        " AND tidied = ? AND updated_at < ? LIMIT ?",
                        tidied, ended_before, limit);
}

std::vector<TriggerRecord> Store::triggers_after(TriggerId after, int limit) {
  return select<TriggerRecord>(*database_, "WHERE id > ? ORDER BY id LIMIT ?", after, limit);
}

// The newest row stays, since its number must not be given out again.
void Store::erase_transcript(SessionId session) {
  execute(*database_,
          "DELETE FROM messages WHERE session = ? AND id < (SELECT max(id) FROM messages)",
          session);
  execute(*database_, "DELETE FROM inputs WHERE session = ?", session);
  execute(*database_, "DELETE FROM notes WHERE ticket = (SELECT ticket FROM sessions WHERE id = ?)",
          session);
  execute(*database_,
          "DELETE FROM instructions WHERE ticket = (SELECT ticket FROM sessions WHERE id = ?)",
          session);
}

int Store::erase_old_messages(const Session& session, Time before, int limit) {
  execute(*database_,
          "DELETE FROM messages WHERE at < ? AND id IN"
          " (SELECT id FROM messages WHERE session = ? AND id < ? ORDER BY id LIMIT ?)",
          before, session.id, session.first_message, limit);
  return scalar<int>(*database_, "SELECT changes()");
}

}  // namespace superagent
