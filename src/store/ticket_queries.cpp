// Tickets, what hangs from them, and what they cost.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "query.hpp"
#include "superagent/store/store.hpp"

namespace superagent {
namespace {

constexpr std::string_view in_period = "day >= ?1 AND day < ?1 || '~'";

template <class Argument>
Spend total_spend(Database& database, std::string_view table, std::string_view condition,
                  const Argument& argument) {
  Statement statement =
      database.prepare(fmt::format("SELECT {} FROM {} WHERE {}", spend_sums, table, condition));
  bind_value(statement, argument);
  statement.step();
  return read_record<Spend>(statement);
}

}  // namespace

std::vector<Ticket> Store::tickets() { return select<Ticket>(*database_, "ORDER BY id"); }

std::vector<Ticket> Store::tickets_from(TriggerId origin) {
  return select<Ticket>(*database_, "WHERE origin = ? ORDER BY id", origin);
}

std::vector<Ticket> Store::tickets_in(TicketState state) {
  return select<Ticket>(*database_, "WHERE state = ? ORDER BY id", state);
}

std::vector<Ticket> Store::newest_tickets_by_place() {
  return select<Ticket>(*database_,
                        "WHERE id IN (SELECT max(id) FROM (SELECT id, repository, machine FROM "
                        "tickets ORDER BY id DESC LIMIT 1000) GROUP BY repository, machine)");
}

std::vector<Ticket> Store::open_tickets(int limit) {
  return select<Ticket>(
      *database_,
      "WHERE state IN ('queued', 'working', 'waiting') ORDER BY reason = 'review',"
      " state = 'queued', state = 'working', id DESC LIMIT ?",
      limit);
}

// One seek for each head, however long the queues behind them.
std::vector<Ticket> Store::queue_heads() {
  const auto first_from = [this](const std::string& repository, const std::string& machine,
                                 int launched) {
    return only(select<Ticket>(
        *database_,
        "INDEXED BY queues WHERE state = 'queued' AND (repository, machine, launched) >= (?, ?, ?)"
        " ORDER BY repository, machine, launched, priority = 'speculative', priority = 'upkeep',"
        " updated_at, id LIMIT 1",
        repository, machine, launched));
  };
  std::vector<Ticket> heads;
  for (auto head = first_from("", "", 0); head;
       head = first_from(head->repository, head->machine, head->launched + 1)) {
    heads.push_back(*head);
  }
  std::ranges::sort(heads, {}, [](const Ticket& ticket) {
    return std::tuple{ticket.priority, ticket.updated_at, ticket.id};
  });
  return heads;
}

std::int64_t Store::count_working_tickets(const std::string& machine) {
  return scalar<std::int64_t>(
      *database_,
      "SELECT count(*) FROM tickets INDEXED BY slots WHERE state = 'working' AND machine = ?",
      machine);
}

std::optional<Ticket> Store::working_silent_ticket(const std::string& machine) {
  return only(select<Ticket>(
      *database_,
      "WHERE state = 'working' AND priority = 'speculative' AND silent AND machine = ?"
      " ORDER BY id DESC LIMIT 1",
      machine));
}

std::int64_t Store::count_tickets(TicketState state) {
  return scalar<std::int64_t>(*database_, "SELECT count(*) FROM tickets WHERE state = ?", state);
}

std::int64_t Store::count_speculative_tickets(Time since) {
  return scalar<std::int64_t>(
      *database_, "SELECT count(*) FROM tickets WHERE speculative AND created_at >= ?", since);
}

bool Store::has_ticket_named(const std::string& repository, const std::string& name) {
  return scalar<bool>(*database_, "SELECT 1 FROM tickets WHERE repository = ? AND name = ?",
                      repository, name);
}

void Store::set_subscription(TicketId ticket, ThreadId thread, bool active) {
  execute(*database_, "REPLACE INTO subscriptions VALUES (?, ?, ?)", ticket, thread, active);
}

std::vector<Ticket> Store::subscribers(ThreadId thread) {
  return select<Ticket>(*database_,
                        "JOIN subscriptions s ON s.ticket = r.id WHERE s.thread = ? AND s.active"
                        " AND +r.state IN ('queued', 'working', 'waiting') ORDER BY s.ticket",
                        thread);
}

std::vector<Ticket> Store::latest_tickets_of(ThreadId thread, int limit) {
  return select<Ticket>(*database_,
                        "WHERE id IN (SELECT ticket FROM subscriptions WHERE thread = ?"
                        " ORDER BY ticket DESC LIMIT ?) ORDER BY id",
                        thread, limit);
}

std::vector<ThreadRecord> Store::threads_of(TicketId ticket) {
  return select<ThreadRecord>(
      *database_, "WHERE id IN (SELECT thread FROM subscriptions WHERE ticket = ?) ORDER BY id",
      ticket);
}

std::vector<TakeoverRecord> Store::takeovers() {
  return select<TakeoverRecord>(*database_, "ORDER BY id");
}

void Store::add_director(TicketId ticket, const Account& account) {
  execute(*database_, "INSERT OR IGNORE INTO directors VALUES (?, ?, ?)", ticket, account.source,
          account.login);
}

std::vector<Account> Store::directors_of(TicketId ticket) {
  return select<Account>(*database_, "WHERE ticket = ?", ticket);
}

void Store::erase_directors(TicketId ticket) {
  execute(*database_, "DELETE FROM directors WHERE ticket = ?", ticket);
}

void Store::add_instructions(TicketId ticket, const InstructionFile& file) {
  execute(*database_,
          "INSERT OR IGNORE INTO instructions (ticket, path, globs, text) VALUES (?, ?, ?, ?)",
          ticket, file.path, file.globs, file.text);
}

std::vector<InstructionFile> Store::instructions_of(TicketId ticket) {
  return select<InstructionFile>(*database_, "WHERE ticket = ? ORDER BY id", ticket);
}

void Store::add_own_commit(TicketId ticket, const std::string& commit) {
  execute(*database_, "INSERT OR IGNORE INTO own_commits VALUES (?, ?)", ticket, commit);
}

std::vector<std::string> Store::own_commits(const std::string& repository,
                                            const std::string& branch) {
  return scalar<std::vector<std::string>>(
      *database_,
      "SELECT json_group_array(o.id) FROM tickets t JOIN own_commits o ON o.ticket = t.id "
      "WHERE t.repository = ? AND t.branch = ?",
      repository, branch);
}

bool Store::add_topic(TicketId ticket, const std::string& topic) {
  if (has_topic(ticket, topic)) return false;
  execute(*database_, "INSERT INTO topics VALUES (?, ?)", ticket, topic);
  return true;
}

bool Store::has_topic(TicketId ticket, const std::string& topic) {
  return scalar<bool>(*database_, "SELECT 1 FROM topics WHERE ticket = ? AND topic = ?", ticket,
                      topic);
}

void Store::erase_topics(TicketId ticket, const std::optional<std::string>& topic) {
  execute(*database_, "DELETE FROM topics WHERE ticket = ? AND topic = coalesce(?, topic)", ticket,
          topic);
}

std::vector<PullRecord> Store::pulls_of(TicketId ticket) {
  return select<PullRecord>(*database_, "WHERE ticket = ? ORDER BY id", ticket);
}

std::vector<PullRecord> Store::pulls_at(ThreadId thread) {
  return select<PullRecord>(*database_, "WHERE thread = ? ORDER BY id", thread);
}

std::vector<PullRecord> Store::followed_pulls() {
  return select<PullRecord>(*database_,
                            "WHERE open AND ticket IN (SELECT id FROM tickets"
                            " WHERE state IN ('queued', 'working', 'waiting')) ORDER BY id");
}

std::vector<Job> Store::running_jobs(TicketId ticket) {
  return select<Job>(*database_, "WHERE ticket = ? AND running = 1 ORDER BY id", ticket);
}

std::int64_t Store::count_running_jobs() {
  return scalar<std::int64_t>(*database_, "SELECT count(*) FROM jobs WHERE running");
}

std::vector<Job> Store::latest_jobs(TicketId ticket, int limit) {
  return select<Job>(
      *database_,
      "WHERE id IN (SELECT id FROM jobs WHERE ticket = ? ORDER BY id DESC LIMIT ?) ORDER BY id",
      ticket, limit);
}

std::vector<Report> Store::latest_reports(TicketId ticket, int limit) {
  return reversed(
      select<Report>(*database_, "WHERE ticket = ? ORDER BY id DESC LIMIT ?", ticket, limit));
}

bool Store::has_unrelayed_report(ThreadId thread) {
  return scalar<bool>(*database_, "SELECT 1 FROM reports WHERE thread = ? AND NOT relayed", thread);
}

void Store::add_spend(const std::string& day, const Ticket& ticket, const Spend& spend,
                      const std::string& model) {
  execute(*database_,
          "INSERT INTO spend VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)"
          " ON CONFLICT DO UPDATE SET requests = requests + ?5, input_tokens = input_tokens + ?6,"
          " cached_tokens = cached_tokens + ?7, output_tokens = output_tokens + ?8, usd = usd + ?9,"
          " model_ms = model_ms + ?10, estimated = estimated + ?11,"
          " weighted_tokens = weighted_tokens + ?12, model = iif(?13 = '', model, ?13)",
          day, ticket.id, ticket.repository, ticket.requester, spend.requests, spend.input_tokens,
          spend.cached_tokens, spend.output_tokens, spend.usd, spend.model_ms, spend.estimated,
          spend.weighted_tokens, model);
}

Spend Store::spend_in(const std::string& day_or_month) {
  return total_spend(*database_, "daily_spend", in_period, day_or_month);
}

Spend Store::spend_of(TicketId ticket) {
  return total_spend(*database_, "spend", "ticket = ?", ticket);
}

std::map<std::string, Spend> Store::spend_by(SpendBy key, const std::string& month) {
  constexpr std::array columns{"day", "repository", "requester"};
  Statement statement = database_->prepare(
      fmt::format("SELECT {}, {} FROM spend WHERE {} GROUP BY 1",
                  columns.at(static_cast<std::size_t>(key)), spend_sums, in_period));
  bind_value(statement, month);
  std::map<std::string, Spend> totals;
  while (statement.step()) {
    const std::string name{statement.next_text()};
    totals[name] = read_record<Spend>(statement);
  }
  return totals;
}

}  // namespace superagent
