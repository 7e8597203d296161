#include "superagent/store/overview.hpp"

#include <fmt/core.h>

#include <array>

#include "query.hpp"
#include "superagent/base/text.hpp"

namespace superagent {

BOOST_DESCRIBE_STRUCT(TicketLine, (),
                      (id, name, state, reason, silent, repository, requester, detail, updated_at,
                       pulls, question))
BOOST_DESCRIBE_STRUCT(OpenTicket, (),
                      (id, state, reason, launched, machine, repository, forge, source))
BOOST_DESCRIBE_STRUCT(Moment, (), (kind, number))
BOOST_DESCRIBE_STRUCT(SentNote, (), (sender, text, at))
BOOST_DESCRIBE_STRUCT(Receipt, (), (request, answer, at))
BOOST_DESCRIBE_STRUCT(Conversation, (), (key, opening, last_at))
BOOST_DESCRIBE_STRUCT(Waits, (), (asked_at, acknowledgement, result))
BOOST_DESCRIBE_STRUCT(SourceTraffic, (), (source, last_at))
BOOST_DESCRIBE_STRUCT(TicketOutcome, (), (id, origin, repository, state, speculative, asked_at))
BOOST_DESCRIBE_STRUCT(TicketCost, (), (ticket, usd, model))
BOOST_DESCRIBE_STRUCT(PullOutcome, (),
                      (id, ticket, open, merged, touched, reverted, review_rounds, closed_at))

namespace {

constexpr std::size_t max_filter_bytes = 1000;
// A question outlasts a pause, which replaces the ticket's reason and detail.
constexpr std::string_view ticket_lines = R"(
    SELECT id, name, state, reason, silent, repository, requester,
      iif(state = 'working', progress, detail), updated_at,
      (SELECT group_concat(url, char(10)) FROM pulls WHERE ticket = t.id),
      iif(state = 'waiting', (SELECT text FROM reports r
        WHERE id = (SELECT max(id) FROM reports WHERE ticket = t.id) AND status = 'blocked'
        AND (t.reason = 'blocked'
          OR NOT EXISTS (SELECT 1 FROM notes WHERE ticket = t.id AND at > r.at)
          AND NOT EXISTS (SELECT 1 FROM triggers WHERE ticket = t.id AND ticket > 0
            AND received_at > r.at AND role = 'allowed' AND fate IN ('delivered', 'attached')))),
        NULL)
    FROM tickets t)";

// A condition on the trigger `g`.
constexpr std::string_view closed_since =
    "(SELECT kind FROM triggers WHERE thread = g.thread AND id > g.id"
    " AND kind IN ('closed', 'reopened') ORDER BY id DESC LIMIT 1) IS 'closed'";

// Conditions on the pull request `r`. A ticket may also push to the one that it was asked about.
constexpr std::string_view is_ours =
    "r.number > 0 AND r.number IS NOT (SELECT subject ->> 'number' FROM tickets WHERE id = "
    "r.ticket)";
constexpr std::string_view is_unsettled = "merged AND NOT reverted AND audited_at < closed_at + ?1";

std::string_view condition_of(TicketGroup group) {
  constexpr std::array conditions{
      "state = 'waiting' AND reason NOT IN ('review', 'machine')", "state = 'working'",
      "state IN ('queued', 'waiting') AND (state = 'queued' OR reason = 'machine')",
      "state = 'waiting' AND reason = 'review'", "state IN ('done', 'stopped', 'failed')"};
  return conditions.at(static_cast<std::size_t>(group));
}

template <class Read, class... Arguments>
auto read_rows(Database& database, std::string_view sql, Read read, const Arguments&... arguments) {
  Statement statement = database.prepare(sql);
  (bind_value(statement, arguments), ...);
  std::vector<decltype(read(statement))> rows;
  while (statement.step()) rows.push_back(read(statement));
  return rows;
}

template <class... Arguments>
std::vector<TicketLine> lines(Database& database, std::string_view clauses,
                              const Arguments&... arguments) {
  return read_rows(database, fmt::format("{} {}", ticket_lines, clauses), read_record<TicketLine>,
                   arguments...);
}

}  // namespace

std::int64_t Overview::changes() {
  return scalar<std::int64_t>(database_, "SELECT total_changes()");
}

std::vector<TicketLine> Overview::all_tickets() { return lines(database_, "ORDER BY id"); }

std::optional<TicketLine> Overview::ticket(TicketId id) {
  return only(lines(database_, "WHERE id = ?", id));
}

std::int64_t Overview::count_tickets(TicketGroup group) {
  return scalar<std::int64_t>(
      database_, fmt::format("SELECT count(*) FROM tickets WHERE {}", condition_of(group)));
}

std::vector<TicketLine> Overview::latest_tickets(TicketGroup group, int limit) {
  return lines(database_,
               fmt::format("WHERE id IN (SELECT id FROM tickets WHERE {0} {1} LIMIT ?) {1}",
                           condition_of(group), "ORDER BY updated_at DESC, id DESC"),
               limit);
}

std::vector<TicketLine> Overview::find_tickets(std::optional<TicketGroup> group,
                                               const std::string& text, TicketId before,
                                               int limit) {
  return lines(database_,
               fmt::format(R"(
      NOT INDEXED WHERE id < ?1 AND {} AND NOT EXISTS (SELECT 1 FROM json_each(?2) word
        WHERE NOT instr(
            lower(printf('tk%d %s %s %s %s', t.id, name, repository, requester, state)), word.value)
          AND NOT EXISTS (SELECT 1 FROM subscriptions s CROSS JOIN threads h ON h.id = s.thread
            WHERE s.ticket = t.id AND word.value IN (lower(h.key), lower(h.url))))
      ORDER BY id DESC LIMIT ?3)",
                           group ? condition_of(*group) : "TRUE"),
               bound(before), split(lowercase(first_words(text, max_filter_bytes)), ' '), limit);
}

std::vector<Moment> Overview::timeline(TicketId ticket, std::int64_t skipped, int limit) {
  // A trigger that was tried again names only its newest ticket.
  return read_rows(database_, R"(
      SELECT kind, id FROM (
        SELECT 'trigger' AS kind, 0 AS rank, id, received_at AS at FROM triggers
          WHERE ticket = ?1 AND ticket > 0
        UNION SELECT 'trigger', 0, id, received_at FROM triggers
          WHERE id = (SELECT origin FROM tickets WHERE id = ?1)
        UNION ALL SELECT 'job', 1, id, started_at FROM jobs WHERE ticket = ?1
        UNION ALL SELECT 'report', 2, id, at FROM reports WHERE ticket = ?1
        UNION ALL SELECT 'post', 3, id, at FROM posts WHERE ticket = ?1 AND ticket > 0
        UNION ALL SELECT 'note', 0, id, at FROM notes WHERE ticket = ?1)
      ORDER BY at DESC, rank DESC, id DESC LIMIT ?2 OFFSET ?3)",
                   read_record<Moment>, ticket, limit, skipped);
}

void Overview::add_note(TicketId ticket, const SentNote& note) {
  execute(database_, "INSERT INTO notes (ticket, sender, text, at) VALUES (?, ?, ?, ?)", ticket,
          note.sender, note.text, note.at);
}

SentNote Overview::note(std::int64_t number) {
  return read_rows(database_, "SELECT sender, text, at FROM notes WHERE id = ?",
                   read_record<SentNote>, number)
      .at(0);
}

std::optional<Receipt> Overview::receipt(const std::string& key) {
  return only(read_rows(database_, "SELECT request, answer, at FROM receipts WHERE key = ?",
                        read_record<Receipt>, key));
}

void Overview::add_receipt(const std::string& key, const Receipt& receipt) {
  execute(database_, "INSERT INTO receipts VALUES (?, ?, ?, ?)", key, receipt.request,
          receipt.answer, receipt.at);
}

int Overview::erase_receipts(Time before, int limit) {
  execute(database_,
          "DELETE FROM receipts WHERE key IN (SELECT key FROM receipts WHERE at < ? LIMIT ?)",
          before, limit);
  return scalar<int>(database_, "SELECT changes()");
}

std::vector<Job> Overview::jobs(TicketId ticket, JobId before, int limit) {
  return select<Job>(database_,
                     "WHERE id IN (SELECT id FROM jobs WHERE ticket = ? AND id < ?"
                     " ORDER BY id DESC LIMIT ?) ORDER BY id DESC",
                     ticket, bound(before), limit);
}

std::vector<Job> Overview::subagent_jobs(SessionId parent, TicketId ticket, int limit) {
  return select<Job>(database_,
                     "WHERE ticket = ? AND session = ? AND subagent > 0 ORDER BY id DESC LIMIT ?",
                     ticket, parent, limit);
}

std::vector<MessageRecord> Overview::messages_after(SessionId session, MessageId after, int limit) {
  return select<MessageRecord>(database_, "WHERE session = ? AND id > ? ORDER BY id LIMIT ?",
                               session, after, limit);
}

std::vector<TriggerRecord> Overview::triggers(std::optional<Fate> fate, TriggerId before,
                                              int limit) {
  if (!fate) {
    return select<TriggerRecord>(database_, "WHERE id < ? ORDER BY id DESC LIMIT ?", bound(before),
                                 limit);
  }
  // Most triggers are filtered, so those are found quickly without costing intake an index.
  const char* start = fate == Fate::filtered ? "WHERE"
                      : fate <= Fate::offered
                          ? "INDEXED BY undecided_triggers WHERE fate IN ('pending', 'offered') AND"
                          : "INDEXED BY decided_triggers"
                            " WHERE fate NOT IN ('pending', 'offered', 'filtered') AND";
  return select<TriggerRecord>(
      database_,
      fmt::format("WHERE id IN (SELECT id FROM triggers {} fate = ? AND id < ?"
                  " ORDER BY id DESC LIMIT ?) ORDER BY id DESC",
                  start),
      *fate, bound(before), limit);
}

std::int64_t Overview::count_observed(Time since, int at_most) {
  return scalar<std::int64_t>(
      database_,
      fmt::format(
          "SELECT count(*) FROM (SELECT id, thread, received_at FROM triggers WHERE"
          " fate = 'observed' ORDER BY id DESC LIMIT ?) g WHERE received_at >= ? AND NOT ({})",
          closed_since),
      at_most, since);
}

std::vector<Moment> Overview::exchange(ThreadId thread, std::optional<Moment> before, int limit) {
  const Moment end = before.value_or(Moment{});
  return read_rows(database_, R"(
      WITH said (at, rank, id, kind) AS (
        SELECT received_at, 0, id, 'trigger' FROM triggers WHERE thread = ?1
        UNION ALL SELECT at, 1, id, 'post' FROM posts WHERE thread = ?1)
      SELECT kind, id FROM said
      WHERE ?3 = 0 OR (at, rank, id) < (SELECT at, rank, id FROM said WHERE kind = ?2 AND id = ?3)
      ORDER BY at DESC, rank DESC, id DESC LIMIT ?4)",
                   read_record<Moment>, thread, end.kind, end.number, limit);
}

std::vector<Conversation> Overview::conversations(const std::string& source, std::int64_t skipped,
                                                  int limit) {
  return read_rows(database_, R"(
      SELECT key,
        (SELECT substr(text, 1, 200) FROM triggers WHERE thread = h.id ORDER BY id LIMIT 1),
        (SELECT received_at FROM triggers WHERE id = last)
      FROM (SELECT id, key, (SELECT max(id) FROM triggers WHERE thread = threads.id) AS last
        FROM threads WHERE source = ? AND last ORDER BY last DESC LIMIT ? OFFSET ?) h
      ORDER BY last DESC)",
                   read_record<Conversation>, source, limit, skipped);
}

std::vector<SourceTraffic> Overview::traffic(int triggers) {
  return read_rows(database_,
                   "SELECT source, max(received_at) FROM triggers"
                   " WHERE id > (SELECT max(id) FROM triggers) - ? GROUP BY source",
                   read_record<SourceTraffic>, triggers);
}

std::vector<EffectRecord> Overview::waits_for_machines(int limit) {
  return select<EffectRecord>(
      database_, "WHERE state != 'dead' AND (kind = ? OR kind = ? AND attempts > 0) LIMIT ?",
      effect::Probe::kind, effect::Reach::kind, limit);
}

std::vector<OpenTicket> Overview::open_tickets() {
  return read_rows(database_, R"(
      SELECT id, state, reason, launched, machine, repository,
        (SELECT forge FROM repositories WHERE name = t.repository),
        (SELECT source FROM threads WHERE id = t.thread)
      FROM tickets t WHERE state IN ('queued', 'working', 'waiting'))",
                   read_record<OpenTicket>);
}

std::optional<TriggerRecord> Overview::last_check(ThreadId thread) {
  return only(select<TriggerRecord>(
      database_, "WHERE thread = ? AND kind = 'check' ORDER BY id DESC LIMIT 1", thread));
}

bool Overview::is_closed_since(TriggerId trigger) {
  return scalar<bool>(database_,
                      fmt::format("SELECT {} FROM triggers g WHERE id = ?", closed_since), trigger);
}

std::vector<DaySpend> Overview::spend_by_day(const std::string& first_day) {
  const auto read = [](Statement& row) {
    return DaySpend{std::string{row.next_text()}, row.next_integer() != 0, read_record<Spend>(row)};
  };
  return read_rows(
      database_,
      fmt::format("SELECT day, ticket = 0, {} FROM spend WHERE day >= ? GROUP BY 1, 2", spend_sums),
      read, first_day);
}

Spend Overview::routers_spend(const std::string& first_day) {
  return read_rows(database_,
                   fmt::format("SELECT {} FROM spend WHERE day >= ? AND ticket = 0", spend_sums),
                   read_record<Spend>, first_day)
      .at(0);
}

std::vector<NamedSpend> Overview::top_spend(Spender spender, const std::string& first_day,
                                            int limit) {
  constexpr std::array names{"repository", "requester", "'tk' || ticket"};
  const auto read = [](Statement& row) {
    return NamedSpend{std::string{row.next_text()}, read_record<Spend>(row)};
  };
  return read_rows(database_,
                   fmt::format("SELECT {}, {} FROM spend WHERE day >= ? AND +ticket > 0 GROUP BY 1"
                               " ORDER BY sum(usd) DESC, sum(input_tokens + output_tokens) DESC"
                               " LIMIT ?",
                               names.at(static_cast<std::size_t>(spender)), spend_sums),
                   read, first_day, limit);
}

std::vector<Waits> Overview::waits(Time since, int limit) {
  return read_rows(database_, R"(
      SELECT g.received_at,
        (SELECT sent_at FROM posts WHERE id = t.acknowledgement) - g.received_at,
        (SELECT sent_at FROM posts WHERE ticket = t.id AND ticket > 0 AND id != t.acknowledgement
          AND at >= (SELECT min(at) FROM reports WHERE ticket = t.id AND status != 'progress')
          ORDER BY id LIMIT 1) - g.received_at
      FROM tickets t CROSS JOIN triggers g ON g.id = t.origin
      WHERE t.created_at >= ? AND g.standing = 'explicit' ORDER BY t.id DESC LIMIT ?)",
                   read_record<Waits>, since, limit);
}

std::vector<TicketOutcome> Overview::ticket_outcomes(Time since) {
  return read_rows(database_,
                   "SELECT t.id, origin, t.repository, state, speculative, g.at FROM tickets t"
                   " CROSS JOIN triggers g ON g.id = origin WHERE g.at >= ? ORDER BY t.id",
                   read_record<TicketOutcome>, since);
}

// SQLite takes a bare column from the row that has the maximum.
std::vector<TicketCost> Overview::ticket_costs(TicketId first) {
  return read_rows(database_,
                   "SELECT ticket, sum(usd), model, max(iif(model = '', '', day)) FROM spend"
                   " WHERE ticket >= ? GROUP BY ticket ORDER BY ticket",
                   read_record<TicketCost>, first);
}

std::vector<PullOutcome> Overview::pull_outcomes(TicketId first) {
  return read_rows(database_,
                   fmt::format("SELECT id, ticket, open, merged, touched, reverted,"
                               " review_rounds, closed_at FROM pulls r"
                               " WHERE ticket >= ? AND {} ORDER BY ticket",
                               is_ours),
                   read_record<PullOutcome>, first);
}

std::vector<PullRecord> Overview::unsettled_merges(const std::string& repository, Duration watch,
                                                   int limit) {
  return select<PullRecord>(
      database_,
      fmt::format("WHERE {} AND repository = ?2 AND {} ORDER BY audited_at, id DESC LIMIT ?3",
                  is_unsettled, is_ours),
      watch, repository, limit);
}

std::vector<std::string> Overview::repositories_with_unsettled_merges(Duration watch) {
  return read_rows(
      database_,
      fmt::format("SELECT DISTINCT repository FROM pulls r WHERE {} AND {}", is_unsettled, is_ours),
      [](Statement& row) { return std::string{row.next_text()}; }, watch);
}

}  // namespace superagent
