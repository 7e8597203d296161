// Sessions, their histories and inboxes, memories and schedules.
#include "query.hpp"
#include "superagent/store/store.hpp"

namespace superagent {

std::optional<Session> Store::router_of(const std::string& audience) {
  return only(select<Session>(*database_, "WHERE role = 'router' AND audience = ?", audience));
}

std::vector<Session> Store::routers() {
  return select<Session>(*database_, "WHERE role = 'router'");
}

std::vector<Message> Store::history(SessionId session, MessageId first) {
  return select<Message>(*database_, "WHERE session = ? AND id >= ? ORDER BY id", session, first);
}

std::vector<MessageRecord> Store::messages_between(SessionId session, MessageId first,
                                                   MessageId end) {
  return select<MessageRecord>(*database_, "WHERE session = ? AND id >= ? AND id < ? ORDER BY id",
                               session, first, end);
}

std::vector<MessageRecord> Store::latest_messages(SessionId session, int limit, MessageId before) {
  return reversed(select<MessageRecord>(*database_,
                                        "WHERE session = ? AND id < ? ORDER BY id DESC LIMIT ?",
                                        session, bound(before), limit));
}

bool Store::has_call_id(SessionId session, const std::string& call_id) {
  return scalar<bool>(*database_,
                      "SELECT 1 FROM messages WHERE session = ? AND call_id = ? AND call_id != ''",
                      session, call_id);
}

std::vector<Input> Store::inputs(SessionId session, InputState state, int limit) {
  return select<Input>(*database_, "WHERE session = ? AND state = ? ORDER BY overheard, id LIMIT ?",
                       session, state, limit);
}

std::vector<Input> Store::unexcused_inputs(SessionId session) {
  return select<Input>(*database_,
                       "WHERE session = ? AND state IN ('unread', 'open') AND overheard = 0 AND "
                       "NOT excused AND kind IN ('trigger', 'report') ORDER BY id",
                       session);
}

std::vector<Input> Store::inputs_of(TriggerId trigger) {
  return select<Input>(*database_, R"(WHERE "trigger" = ? AND "trigger" > 0)", trigger);
}

std::vector<Input> Store::inputs_of(ReportId report) {
  return select<Input>(*database_, "WHERE report = ? AND report > 0", report);
}

bool Store::has_waking_input(SessionId session) {
  return scalar<bool>(
      *database_, "SELECT 1 FROM inputs WHERE session = ? AND state = 'unread' AND wakes", session);
}

void Store::erase_settled_inputs(SessionId session) {
  execute(*database_, "DELETE FROM inputs WHERE session = ? AND state = 'settled'", session);
}

void Store::trim_notices(SessionId session, int keep) {
  execute(
      *database_,
      "DELETE FROM inputs WHERE id IN (SELECT id FROM inputs INDEXED BY quiet_notices"
      " WHERE session = ? AND kind = 'notice' AND NOT wakes ORDER BY id DESC LIMIT -1 OFFSET ?)",
      session, keep);
}

std::vector<Memory> Store::memories() { return select<Memory>(*database_, "ORDER BY id"); }

std::vector<Memory> Store::memories_in(const std::string& scope) {
  return select<Memory>(*database_, "WHERE scope = ? ORDER BY id", scope);
}

std::vector<Schedule> Store::schedules() { return select<Schedule>(*database_, "ORDER BY id"); }

}  // namespace superagent
