#include "sessions/spend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/models.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/wording.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/outside_tools.hpp"
#include "sessions/session.hpp"
#include "sessions/window.hpp"

namespace superagent::engine {
namespace {

constexpr std::int64_t usual_reply_tokens = 1000;
const std::string budget_warning = "budget warning";

// The fullest of the caps that all work shares.
struct SharedCap {
  double share = 0;
  const char* name = "";
  const char* renews = "";
};

double share_of(double spent, double cap) { return cap > 0 ? spent / cap : 1; }

SharedCap fullest_cap(Context& context) {
  const Budget& budget = context.settings.budget;
  const Spend today = context.store.spend_in(day_of(context.now()));
  SharedCap fullest{share_of(static_cast<double>(today.weighted_tokens),
                             static_cast<double>(budget.daily_tokens)),
                    "daily_tokens", "at midnight UTC"};
  const auto consider = [&](SharedCap cap) {
    if (cap.share > fullest.share) fullest = cap;
  };
  if (budget.daily_usd)
    consider({share_of(today.usd, *budget.daily_usd), "daily_usd", "at midnight UTC"});
  if (budget.monthly_usd) {
    const double spent = context.store.spend_in(month_of(context.now())).usd;
    consider({share_of(spent, *budget.monthly_usd), "monthly_usd", "next month"});
  }
  return fullest;
}

Spend sum_of(const Spend& one, const Spend& other) {
  return {one.requests + other.requests,
          one.input_tokens + other.input_tokens,
          one.cached_tokens + other.cached_tokens,
          one.output_tokens + other.output_tokens,
          one.usd + other.usd,
          one.model_ms + other.model_ms,
          one.estimated + other.estimated,
          one.weighted_tokens + other.weighted_tokens};
}

void add(Context& context, const Session& session, const Cost& cost, bool estimated,
         Duration waited = {}) {
  const Usage& usage = cost.usage;
  const std::int64_t weighted =
      usage.input - usage.cached + usage.output +
      std::llround(static_cast<double>(usage.cached) * traits_of(context, session).cached_weight);
  const Spend spend{1,        usage.input,    usage.cached, usage.output,
                    cost.usd, waited.count(), estimated,    weighted};
  Ticket ticket;
  if (session.ticket) {
    ticket = context.change<Ticket>(session.ticket, [&](Ticket& stored) {
      ++stored.requests;
      stored.usd += spend.usd;
      if (session.role == SessionRole::reviewer)
        stored.reviewer_spend = sum_of(stored.reviewer_spend.value_or(Spend{}), spend);
    });
  }
  const std::string model = session.role == SessionRole::worker  ? traits_of(context, session).name
                            : session.role == SessionRole::agent ? ticket.agent
                                                                 : "";
  context.store.add_spend(day_of(context.now()), ticket, spend, model);
  // An agent may hold leave for a request that it has not made yet.
  if (watch_shared_caps(context)) {
    for (const Ticket& other : context.store.tickets_in(TicketState::working)) {
      if (!other.agent.empty()) mark_ticket_dirty(context, other);
    }
  }

  context.behaviour_of(session).after_charge(context, session);
}

// Until a server has counted a request, the session knows only the size of its history.
std::int64_t prompt_tokens(Context& context, const Session& session) {
  std::size_t bytes = context.behaviour_of(session).system_prompt(context, session).size();
  const auto toolbox = tools_of(context, session);
  for (const ToolSpec& tool : toolbox->specs()) {
    bytes += tool.description.size() + tool.parameters.size();
  }
  return std::max(session.tokens, (session.bytes + static_cast<std::int64_t>(bytes)) * 2 / 7);
}

}  // namespace

std::optional<std::string> exhausted_shared(Context& context) {
  const SharedCap cap = fullest_cap(context);
  if (cap.share < 1) return std::nullopt;
  return fmt::format(
      "I have reached my `{}` budget, so work is paused. It goes on by itself {}, or "
      "when my operator raises the cap.",
      cap.name, cap.renews);
}

std::optional<std::string> exhausted_own(const Budget& budget, const Ticket& ticket) {
  const bool by_requests = ticket.requests >= budget.ticket_requests;
  if (!by_requests && !(budget.ticket_usd && ticket.usd >= *budget.ticket_usd)) return std::nullopt;
  return fmt::format(
      "I have paused {}: it has used its budget of {}. Mention me with the word "
      "`continue` to renew it, or `stop` to end it.",
      label_of(ticket),
      by_requests ? fmt::format("{} model requests", budget.ticket_requests)
                  : fmt::format("${:.2f}", *budget.ticket_usd));
}

bool watch_shared_caps(Context& context) {
  const SharedCap cap = fullest_cap(context);
  if (cap.share < 1) context.store.erase_problem(budget_problem);
  if (cap.share < warning_share || cap.share >= 1) context.store.erase_problem(budget_warning);
  if (cap.share < warning_share) return false;
  context.store.put_problem(
      {cap.share < 1 ? budget_warning : budget_problem,
       fmt::format(
           "{:.0f}% of budget.{} is spent{}. It renews {}; to go on sooner, raise it and reload.",
           cap.share * 100, cap.name, cap.share >= 1 ? ", so work is paused" : "", cap.renews),
       context.now()});
  set_alarm(context, {AlarmKind::new_day},
            std::chrono::floor<std::chrono::days>(context.now()) + std::chrono::days{1});
  return cap.share >= 1;
}

void charge(Context& context, SessionId id, const Result<ModelReply>& reply,
            const std::vector<Cost>& wasted, Duration waited) {
  const auto session = context.store.get<Session>(id);
  for (const Cost& cost : wasted) add(context, session, cost, /*estimated=*/true);
  if (!reply) {
    if (reply.error().kind == ErrorKind::uncertain && wasted.empty()) {
      charge_lost_request(context, id);
    }
    return;
  }
  Usage usage = reply->usage;
  // An agent's stretch may have had no request. If it had one, the usage is never missing.
  if (usage.input == 0 && session.role == SessionRole::agent) return;
  // A server that reports no usage must not make the caps void.
  const bool estimated = usage.input == 0;
  if (estimated) {
    usage = {prompt_tokens(context, session), 0, tokens_in(reply->message.text.size())};
  }
  add(context, session, {usage, reply->usd}, estimated, std::max(waited, 0ms));
}

void charge_lost_request(Context& context, SessionId id) {
  const auto session = context.store.get<Session>(id);
  const Spend past = session.ticket ? context.store.spend_of(session.ticket) : Spend{};
  const Usage usage{
      .input = prompt_tokens(context, session),
      .output = past.requests > 0 ? past.output_tokens / past.requests : usual_reply_tokens};
  add(context, session,
      {usage, context.catalog.price_of(session.role, model_name_of(context, session), usage)},
      /*estimated=*/true);
}

std::optional<std::string> exhausted_budget(Context& context, const Session& session) {
  if (session.ticket) {
    auto ticket = context.store.get<Ticket>(session.ticket);
    // Requests that are still out count too, or subagents would overshoot the cap together.
    ticket.requests +=
        std::ranges::count_if(sessions_at_work(context, ticket), [&](SessionId other) {
          return other != session.id &&
                 context.store.get<Session>(other).state == SessionState::thinking;
        });
    auto own = exhausted_own(context.settings.budget, ticket);
    if (own) return own;
  }
  return exhausted_shared(context);
}

}  // namespace superagent::engine
