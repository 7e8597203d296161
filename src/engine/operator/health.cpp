#include "operator/health.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "core/context.hpp"
#include "operator/rows.hpp"
#include "sessions/spend.hpp"
#include "superagent/base/text.hpp"

namespace superagent::views {
namespace {

using Troubles = std::vector<Trouble>;

constexpr int searched_effects = 1000;
constexpr std::size_t listed_tickets = 20;

// `text` less what differs from one failure to the next: request ids, counts, waits and addresses.
// All those hold a digit. So does the HTTP status, which stays.
std::string cause_in(const std::string& text) {
  auto words = split(first_words(text, text.size()), ' ');
  bool has_status = false;
  for (std::string& word : words) {
    const auto digits =
        std::ranges::count_if(word, [](unsigned char c) { return std::isdigit(c); });
    const bool is_status =
        digits == 3 && std::ranges::none_of(word, [](unsigned char c) { return std::isalpha(c); });
    if (digits > 0 && (!is_status || std::exchange(has_status, true))) word = "…";
  }
  return join(words, " ");
}

// A time of zero is unknown.
std::optional<Time> earliest(std::optional<Time> known, Time other) {
  return other == Time{} ? known : std::min(known.value_or(other), other);
}

bool has_work_to_do(const OpenTicket& ticket) { return ticket.state != TicketState::waiting; }

template <class Predicate>
std::set<TicketId> those(const std::vector<OpenTicket>& tickets, Predicate is_held) {
  std::set<TicketId> ids;
  for (const OpenTicket& ticket : tickets) {
    if (is_held(ticket)) ids.insert(ticket.id);
  }
  return ids;
}

Trouble stopping_all(std::string part, std::string text, const std::vector<OpenTicket>& open) {
  return {.part = std::move(part),
          .text = std::move(text),
          .tickets = those(open, has_work_to_do),
          .holds_routers = true};
}

// Whether a problem that some part of the daemon has reported is in this ticket's way.
bool holds(const std::string& part, const OpenTicket& ticket) {
  if (part == engine::budget_problem) {
    return has_work_to_do(ticket) || ticket.reason == WaitReason::budget;
  }
  if (part == "store" || part == "daemon") return has_work_to_do(ticket);
  if (part == "sandbox") return has_work_to_do(ticket) && !ticket.repository.empty();
  if (part == "disk") {
    return has_work_to_do(ticket) && !ticket.repository.empty() && !ticket.launched;
  }
  // While its source or forge cannot be read, it hears of no answer, review or check.
  return part == ticket.source ||
         (!ticket.forge.empty() &&
          (part == ticket.forge || part == ticket.forge + " " + ticket.repository));
}

Trouble reported(const Problem& problem, const std::vector<OpenTicket>& open) {
  const std::string& part = problem.part;
  return {.part = part,
          .text = problem.text,
          .since = earliest({}, problem.since),
          .tickets = those(open, [&](const OpenTicket& ticket) { return holds(part, ticket); }),
          .holds_routers = part == engine::budget_problem || part == "store" || part == "daemon"};
}

void add_ticket_budgets(const std::vector<OpenTicket>& open, Troubles& troubles) {
  const auto spent =
      those(open, [](const OpenTicket& ticket) { return ticket.reason == WaitReason::budget; });
  if (spent.empty() || std::ranges::count(troubles, engine::budget_problem, &Trouble::part) > 0) {
    return;
  }
  const bool one = spent.size() == 1;
  troubles.push_back(
      {.part = "ticket budget",
       .text = fmt::format(
           "{} used up budget.ticket_requests or budget.ticket_usd. Renew the budget with "
           "`superagent resume {}`, or raise the cap and reload.",
           one ? spent.begin()->str() + " has" : fmt::format("{} tickets have", spent.size()),
           one ? spent.begin()->str() : "TICKET"),
       .tickets = spent});
}

void add_refusals(Store& store, const std::vector<OpenTicket>& open, Troubles& troubles) {
  const auto refused = those(open, [&](const OpenTicket& ticket) {
    return ticket.reason == WaitReason::paused &&
           store.get<Ticket>(ticket.id).hold == Hold::provider;
  });
  if (refused.empty()) return;
  troubles.push_back(
      {.part = "refusal",
       .text =
           fmt::format("The workers' provider refuses to go on, so the work is paused. Try again "
                       "with `superagent resume {}`, stop it, or configure a fallback.",
                       refused.size() == 1 ? refused.begin()->str() : "TICKET"),
       .tickets = refused});
}

void add_machines(Store& store, const std::vector<OpenTicket>& open, Troubles& troubles) {
  std::map<std::pair<std::string, std::string>, Trouble> machines;  // By name and image.
  for (const EffectRecord& record : Overview{store}.waits_for_machines(searched_effects)) {
    const std::string name = awaited_machine(record);
    const auto* probe = std::get_if<effect::Probe>(&record.effect);
    Trouble& trouble = machines[{name, probe ? probe->image : ""}];
    trouble.part = "machine " + name;
    trouble.text = fmt::format(
        "The machine {} is offline. {}{}Work that needs it goes on by itself when it is back.",
        name, record.error, record.error.empty() ? "" : " ");
    if (record.ticket) {
      trouble.tickets.insert(record.ticket);
      continue;
    }
    // One that has not begun belongs to no machine yet.
    trouble.tickets.merge(those(open, [&](const OpenTicket& ticket) {
      return ticket.reason == WaitReason::machine &&
             (ticket.machine == name || (ticket.machine.empty() && !ticket.launched));
    }));
  }
  for (auto& [name, trouble] : machines) troubles.push_back(std::move(trouble));
}

// Adds the ticket, trigger or Router that `record` works for.
void add_beneficiary(Store& store, const EffectRecord& record, Trouble& trouble) {
  TicketId ticket = record.ticket;
  const auto take = [&](const auto& owner) {
    if (owner && owner->ticket) ticket = owner->ticket;
  };
  std::visit(
      [&](const auto& effect) {
        if constexpr (requires { effect.trigger; }) trouble.triggers.insert(effect.trigger);
        if constexpr (requires { effect.ticket; }) ticket = effect.ticket;
        if constexpr (requires { store.find<PostRecord>(effect.post); }) {
          take(store.find<PostRecord>(effect.post));
        }
        if constexpr (requires { store.find<PullRecord>(effect.pull); }) {
          take(store.find<PullRecord>(effect.pull));
        }
        if constexpr (requires { effect.session; }) {
          const auto session = store.find<Session>(effect.session);
          take(session);
          trouble.holds_routers |=
              session && session->role == SessionRole::router && record.state != EffectState::dead;
        }
      },
      record.effect);
  if (ticket) trouble.tickets.insert(ticket);
}

std::string text_for(const std::vector<EffectRecord>& alike) {
  const EffectRecord& newest = alike.front();
  if (newest.state != EffectState::dead) return newest.error + " It is tried again by itself.";
  return fmt::format(
      "{} Gave up on {}{}; try again with `superagent retry {}`.", newest.error, newest.id.str(),
      alike.size() > 1 ? fmt::format(" and {} more", alike.size() - 1) : "", newest.id.str());
}

void add_effects(Store& store, Troubles& troubles) {
  std::map<std::pair<bool, std::string>, std::vector<EffectRecord>> by_cause;
  for (EffectRecord& record : store.failing_effects(searched_effects)) {
    const bool dead = record.state == EffectState::dead;
    if (!dead && !awaited_machine(record).empty()) continue;
    by_cause[{dead, cause_in(record.error)}].push_back(std::move(record));
  }
  for (const auto& [cause, alike] : by_cause) {
    const std::string& kind = alike.front().kind;
    Trouble trouble{
        .part = kind == effect::Summarise::kind ? std::string{effect::AskModel::kind} : kind,
        .text = text_for(alike)};
    for (const EffectRecord& record : alike) {
      add_beneficiary(store, record, trouble);
      trouble.since = earliest(trouble.since, record.failing_since);
    }
    troubles.push_back(std::move(trouble));
  }
}

template <class Predicate>
Json with_holds(Json row, const Troubles& troubles, Predicate holds_it) {
  for (const Trouble& trouble : troubles) {
    if (holds_it(trouble))
      row["held_by"].push_back({{"part", trouble.part}, {"text", trouble.text}});
  }
  return row;
}

}  // namespace

Health::Health(Store& store, const Live& live) {
  const auto open = Overview{store}.open_tickets();
  if (!live.running &&
      (std::ranges::any_of(open, has_work_to_do) || store.count_undecided_triggers() > 0 ||
       store.count_pending_effects() > 0)) {
    troubles_.push_back(stopping_all("daemon",
                                     "The daemon is not running, and work waits for it. Start its "
                                     "service, or `superagent run` in the foreground.",
                                     open));
  }
  for (const Problem& problem : live.problems) troubles_.push_back(reported(problem, open));
  if (store.fact(engine::fact::paused)) {
    troubles_.push_back(
        stopping_all("paused", "All work is paused. Go on with `superagent resume`.", open));
  }
  for (const Problem& problem : store.problems()) troubles_.push_back(reported(problem, open));
  add_ticket_budgets(open, troubles_);
  add_refusals(store, open, troubles_);
  add_machines(store, open, troubles_);
  add_effects(store, troubles_);
}

Json Health::problems() const {
  return rows(troubles_, [](const Trouble& trouble) {
    Json row{{"part", trouble.part},
             {"text", trouble.text},
             {"cause", cause_in(trouble.text)},
             {"held", trouble.tickets.size()},
             {"tickets", Json::array()}};
    for (const TicketId id : trouble.tickets) {
      if (row["tickets"].size() == listed_tickets) break;
      row["tickets"].push_back(id.str());
    }
    if (trouble.since) row["since"] = format_time(*trouble.since);
    return row;
  });
}

Json Health::row_of(const TicketLine& ticket) const {
  return with_holds(views::row_of(ticket), troubles_,
                    [&](const Trouble& trouble) { return trouble.tickets.contains(ticket.id); });
}

Json Health::row_of(const TriggerRecord& trigger) const {
  return with_holds(views::row_of(trigger), troubles_, [&](const Trouble& trouble) {
    return trigger.fate == Fate::offered
               ? trouble.holds_routers
               : trigger.fate == Fate::pending && trouble.triggers.contains(trigger.id);
  });
}

std::string awaited_machine(const EffectRecord& record) {
  if (const auto* probe = std::get_if<effect::Probe>(&record.effect)) return probe->machine;
  if (const auto* reach = std::get_if<effect::Reach>(&record.effect)) return reach->machine;
  return {};
}

Json problems(Store& store, const Live& live) {
  return snapshot(store, [&] { return Health{store, live}.problems(); });
}

}  // namespace superagent::views
