// The tool by which a worker speaks.
#include <fmt/core.h>

#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/wording.hpp"
#include "pulls/publish.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/model_choice.hpp"
#include "tickets/reports.hpp"
#include "worker/answers.hpp"
#include "worker/conclusion.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_report_bytes = 60'000;

std::string text_of_report(const Call& call) {
  return clip(trim(log::redact(call.text("text"))), max_report_bytes);
}

}  // namespace

ToolResult report_tool(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  const auto status = parse_enum<ReportStatus>(call.text("status")).value();
  const std::string text = text_of_report(call);
  if (text.empty() &&
      (status != ReportStatus::ready || ticket.held || owes_report(context, call.session))) {
    return refuse("`text` is empty, and someone waits for it.");
  }
  const auto answers = answers_in(context, ticket, call);
  if (!answers) return std::unexpected{answers.error()};

  if (status == ReportStatus::progress) {
    post_answers(context, ticket, *answers);
    note_progress(context, ticket.id, text);
    return answer("noted");
  }
  if (status == ReportStatus::failed && move_up(context, ticket.id)) {
    return refuse("not reported, since another model tries first.");
  }
  enqueue(context, session_lane(call.session.id), effect::Conclude{call.ref}, ticket.id);
  return pending;
}

void finish_report(Context& context, const Call& call, const Unpublished& work) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  const auto status = parse_enum<ReportStatus>(call.text("status")).value();
  if (status == ReportStatus::ready && work.commits > 0 && !call.session.warned_of_unpublished) {
    context.change<Session>(call.session.id,
                            [](Session& session) { session.warned_of_unpublished = true; });
    return finish_call(
        context, call.ref,
        refuse(fmt::format("not reported: you have {}.", words_for(work)),
               "`publish` first. If it is not meant to go out, report again, and people are told "
               "that it was not published."));
  }
  const auto answers = answers_in(context, ticket, call);
  if (!answers) return finish_call(context, call.ref, std::unexpected{answers.error()});
  post_answers(context, ticket, *answers);
  if (status == ReportStatus::ready && ticket.held) {
    return release_publication(context, call, ticket, text_of_report(call));
  }
  // The result goes in first, since the report may end the ticket and the session with it.
  finish_call(context, call.ref, "reported");
  if (text_of_report(call).empty()) return rest_quietly(context, ticket.id);
  file_report(context, ticket.id, status, text_of_report(call), work);
}

}  // namespace superagent::engine
