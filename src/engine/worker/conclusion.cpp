#include "worker/conclusion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "present/wording.hpp"
#include "sessions/inbox.hpp"
#include "sessions/requests.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/reports.hpp"
#include "tickets/reviewing.hpp"
#include "tickets/workspace.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {
namespace {

constexpr int max_reminders = 4;

// Words alone are no sign that a silent ticket has found something, or that a question has had its
// answer. From a worker that has not even looked, they are as likely a refusal.
ReportStatus status_of_plain_text(Context& context, const Session& session) {
  const TicketId id = session.ticket;
  if (context.store.get<Ticket>(id).silent) return ReportStatus::dropped;
  if (!std::ranges::all_of(context.store.pulls_of(id), &PullRecord::announced)) {
    return ReportStatus::ready;
  }
  if (last_reported_blocked(context, id)) return ReportStatus::blocked;
  return session.serial == 0 ? ReportStatus::dropped : ReportStatus::ready;
}

// Over unpublished work, plain text is thinking aloud and ends nothing.
void conclude_text(Context& context, const Session& session,
                   const std::optional<Unpublished>& work) {
  if (session.state != SessionState::idle) return;  // Something has woken it meanwhile.
  if (!owes_report(context, session)) {
    const bool has_commits = !work || work->commits > 0;
    if (!has_commits || session.reminders > 0) return rest_quietly(context, session.ticket);
  } else if (work && work->commits + work->files == 0) {
    const std::string text{trim(context.store.get<MessageRecord>(session.step).text)};
    return file_report(context, session.ticket, status_of_plain_text(context, session), text);
  } else if (session.reminders >= max_reminders) {
    return fail_ticket(context, session.ticket,
                       "My model stopped working, and neither published nor reported.");
  }
  remind(context, session,
         fmt::format("You {}, and nobody sees plain text. Go on with a tool call: `publish` if the "
                     "work is done, or `report` why not.",
                     work ? "have " + words_for(*work) : "may have unpublished work"));
  leave_due(context, session.id);
}

}  // namespace

bool owes_report(Context& context, const Session& session) {
  const auto ticket = context.store.get<Ticket>(session.ticket);
  if (ticket.looks > 0 && is_told_by_review(context, ticket, ReportStatus::ready))
    return !open_replies(context, ticket).empty();
  const auto is_request = [&](const Input& input) {
    return input.kind == InputKind::mandate ||
           (input.trigger && context.store.get<TriggerRecord>(input.trigger).is_explicit());
  };
  return std::ranges::any_of(context.store.inputs(session.id, InputState::open), is_request) ||
         !std::ranges::all_of(context.store.pulls_of(session.ticket), &PullRecord::announced);
}

void remind(Context& context, const Session& session, const std::string& text) {
  context.change<Session>(session.id, [](Session& stored) { ++stored.reminders; });
  add_notice(context, session.id, session.ticket.str(), text, false);
}

void perform(Context& context, const Attempt& attempt, const effect::Conclude& effect) {
  const auto conclude = [&context, call = effect.call](const std::optional<Unpublished>& work) {
    if (is_awaited(context, call)) {
      return finish_report(context, awaited_call(context, call), work.value_or(Unpublished{}));
    }
    conclude_text(context, context.store.get<Session>(call.session), work);
  };
  const Ticket ticket = ticket_of(context, effect.call);
  if (ticket.repository.empty()) return attempt.finish([conclude] { conclude(Unpublished{}); });
  // A workspace that cannot be looked at must not keep people from their answer.
  if (attempt.failures() > 1) return attempt.finish([conclude] { conclude(std::nullopt); });
  // It is refused if the workspace was lost, which the worker must hear before it speaks.
  const auto refused = [&context, conclude, call = effect.call](const Error& error) {
    const auto session = context.store.get<Session>(call.session);
    if (!is_awaited(context, call) || session.warned_of_unpublished) {
      add_notice(context, session.id, session.ticket.str(), error.message(), false);
      return conclude(std::nullopt);
    }
    context.change<Session>(session.id,
                            [](Session& stored) { stored.warned_of_unpublished = true; });
    finish_call(
        context, call,
        refuse(error.message(), "Nothing was reported. Report again if it is still right."));
  };
  Workspace workspace = workspace_of(context, ticket);
  if (ticket.held) workspace.commit = ticket.held->commit;
  attempt.machine().inspect(workspace, attempt.then<Unpublished>(conclude, refused));
}

}  // namespace superagent::engine
