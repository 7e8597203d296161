// The tool by which a worker speaks: its report, with its answers to review comments.
#include <fmt/core.h>

#include <algorithm>

#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/describe_briefs.hpp"
#include "present/wording.hpp"
#include "pulls/publish.hpp"
#include "sessions/router_inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/model_choice.hpp"
#include "tickets/reports.hpp"
#include "tickets/reviewing.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_report_bytes = 60'000;
constexpr std::size_t max_answers = 100;

struct Answer {
  std::string to;
  ThreadId thread;
  std::string reply_to;
  std::string text;
};

bool was_given(Context& context, const Ticket& ticket, TriggerId trigger) {
  return trigger == ticket.origin ||
         std::ranges::count(context.store.inputs_of(trigger), ticket.session, &Input::session) > 0;
}

Result<Answer> answer_to(Context& context, const Ticket& ticket, const Json& entry) {
  const std::string to = string_at(entry, "to");
  const auto brief = BriefId::parse(to.substr(0, to.find('.')));
  const auto id = brief ? TriggerId{brief->value()} : TriggerId::parse(to.substr(0, to.find('.')));
  if (id && was_given(context, ticket, *id) && !trim(string_at(entry, "text")).empty()) {
    const auto trigger = context.store.get<TriggerRecord>(*id);
    if (to == id->str()) return Answer{to, trigger.thread, "", string_at(entry, "text")};
    for (std::size_t at = 0; at < trigger.comments.size(); ++at) {
      if (to == comment_id(*id, at))
        return Answer{to, trigger.thread, trigger.comments[at].reply_to, string_at(entry, "text")};
    }
    const auto record = brief ? context.store.find<BriefRecord>(*brief) : std::nullopt;
    for (std::size_t at = 0; record && at < record->brief.reviews.size(); ++at) {
      const auto& place = record->brief.reviews[at].place;
      if (place && to == comment_id(*brief, at))
        return Answer{to, trigger.thread, place->reply_to, string_at(entry, "text")};
    }
  }
  return refuse(
      fmt::format("the answer to `{}` needs the id of a review comment that you were given, "
                  "and a text. Nothing was posted.",
                  clip(to, 40)));
}

Result<std::vector<Answer>> answers_in(Context& context, const Ticket& ticket, const Call& call) {
  const Json& entries = member(call.arguments, "answers");
  if (!entries.empty() && ticket.silent) return refuse("a silent ticket posts no `answers`.");
  if (entries.size() > max_answers)
    return refuse(fmt::format("a report holds at most {} answers.", max_answers));
  std::vector<Answer> answers;
  for (const Json& entry : entries) {
    auto one = answer_to(context, ticket, entry);
    if (!one) return std::unexpected{one.error()};
    // So that a worker cannot flood a thread.
    if (std::ranges::count(answers, one->to, &Answer::to) > 0 ||
        context.store.has_topic(ticket.id, request_topic(context, ticket, "answer " + one->to))) {
      return refuse(fmt::format("`{}` can have only one answer. Nothing was posted.", one->to),
                    "Put anything more in `text`.");
    }
    answers.push_back(std::move(*one));
  }
  return answers;
}

void post_answers(Context& context, const Ticket& ticket, const std::vector<Answer>& answers) {
  if (answers.empty()) return;
  for (const Answer& one : answers) {
    context.store.add_topic(ticket.id, request_topic(context, ticket, "answer " + one.to));
    say(context, one.thread, fitted(context, one.thread, one.text, ticket.id.str()), ticket.id,
        one.reply_to);
  }
  if (is_told_by_review(context, ticket, ReportStatus::ready)) return;
  tell_router(context, context.store.get<ThreadRecord>(answers.front().thread).audience,
              ticket.id.str(),
              fmt::format("{} has answered {} review comment(s), each in its own thread. Do not "
                          "repeat those answers: relay its report in one line.",
                          ticket.id.str(), answers.size()));
}

std::string text_of_report(const Call& call) {
  return clip(trim(log::redact(call.text("text"))), max_report_bytes);
}

}  // namespace

ToolResult report_tool(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  const auto status = parse_enum<ReportStatus>(call.text("status")).value();
  const std::string text = text_of_report(call);
  if (text.empty()) return refuse("`text` is empty.");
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
  file_report(context, ticket.id, status, text_of_report(call), work);
}

}  // namespace superagent::engine
