// The tools by which a worker speaks: its report, and its review of someone's pull request.
#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/outbox.hpp"
#include "core/queue.hpp"
#include "recall/describe.hpp"
#include "router/router.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/reports.hpp"
#include "tickets/telling.hpp"
#include "tickets/workspace.hpp"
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
  const auto id = TriggerId::parse(to.substr(0, to.find('.')));
  if (id && was_given(context, ticket, *id) && !trim(string_at(entry, "text")).empty()) {
    const auto trigger = context.store.get<TriggerRecord>(*id);
    if (to == id->str()) return Answer{to, trigger.thread, "", string_at(entry, "text")};
    for (std::size_t at = 0; at < trigger.comments.size(); ++at) {
      if (to == comment_id(*id, at))
        return Answer{to, trigger.thread, trigger.comments[at].reply_to, string_at(entry, "text")};
    }
  }
  return refuse(
      fmt::format("the answer to `{}` needs the id of a review comment that you were given, "
                  "and a text. Nothing was posted.",
                  clip(to, 40)));
}

// A new one with each thing that the worker is asked.
std::string review_key(Context& context, const Ticket& ticket) {
  const auto open = context.store.inputs(ticket.session, InputState::open);
  return fmt::format("{}/review {}", ticket.id.str(), open.empty() ? "" : open.back().id.str());
}

Result<> post_answers(Context& context, const Ticket& ticket, const Json& entries) {
  if (entries.empty()) return {};
  if (ticket.silent) return refuse("a silent ticket posts no `answers`.");
  if (entries.size() > max_answers)
    return refuse(fmt::format("a report holds at most {} answers.", max_answers));
  std::vector<Answer> answers;
  for (const Json& entry : entries) {
    auto one = answer_to(context, ticket, entry);
    if (!one) return std::unexpected{one.error()};
    answers.push_back(std::move(*one));
  }
  for (const Answer& one : answers) {
    // One answer to each, so that a worker cannot flood a thread.
    if (!first_time_for(context, ticket.id, "answer " + one.to)) continue;
    say(context, one.thread, fitted(context, one.thread, one.text, ticket.id.str()), ticket.id,
        one.reply_to);
  }
  tell_router(context, context.store.get<ThreadRecord>(answers.front().thread).audience,
              ticket.id.str(),
              fmt::format("{} has answered {} review comment(s), each in its own thread. Do not "
                          "repeat those answers: relay its report in one line.",
                          ticket.id.str(), answers.size()));
  return {};
}

}  // namespace

ToolResult report_tool(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  const auto status = parse_enum<ReportStatus>(call.text("status")).value();
  const std::string text = clip(trim(call.text("text")), max_report_bytes);
  if (text.empty()) return refuse("`text` is empty.");
  if (auto posted = post_answers(context, ticket, member(call.arguments, "answers")); !posted) {
    return std::unexpected{posted.error()};
  }
  if (status == ReportStatus::progress) {
    note_progress(context, ticket.id, text);
    return answer("noted");
  }
  if (status == ReportStatus::ready && ticket.held) {
    release_publication(context, call, ticket, text);
    return pending;
  }
  // The result goes in first, since the report may end the ticket and the session with it.
  finish_call(context, call.ref, "reported");
  file_report(context, ticket.id, status, text);
  return pending;
}

ToolResult review_tool(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  if (!ticket.subject) {
    return refuse("this ticket was not asked for on a pull request, so there is none to review.",
                  "Give your findings in `report`.");
  }
  if (context.store.fact(fact::said + review_key(context, ticket)))
    return refuse("you have already posted a review for this request.",
                  "Put anything more in `report`.");
  enqueue(context, forge_lane(ticket.id), effect::PostReview{call.ref}, ticket.id);
  return pending;
}

void perform(Context& context, const Attempt& attempt, const effect::PostReview& effect) {
  const Call call = awaited_call(context, effect.call);
  const Ticket ticket = ticket_of(context, effect.call);
  Review review{ticket.repository, ticket.subject.value().number, ticket.subject->commit,
                context.marker(fmt::format("{}-{}", call.ref.session.str(), call.ref.serial)),
                log::redact(call.text("text"))};
  for (const Json& comment : member(call.arguments, "comments")) {
    review.comments.push_back({string_at(comment, "path"),
                               static_cast<int>(integer_at(comment, "line")),
                               log::redact(string_at(comment, "text"))});
  }
  forge_of(context, ticket.repository)
      .review(review, attempt.then(
                          [&context, effect, ticket] {
                            context.first_time(review_key(context, ticket));
                            finish_call(context, effect.call, "posted");
                          },
                          refuses(context, effect.call)));
}

}  // namespace superagent::engine
