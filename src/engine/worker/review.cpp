// The tool by which a worker reviews someone's pull request.
#include <fmt/core.h>

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/reviewing.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {
namespace {

// Of a review that nobody asked for.
constexpr std::size_t max_comments = 5;
constexpr std::size_t max_comment_bytes = 600;
constexpr std::size_t max_text_bytes = 1200;

bool is_nit(const Json& comment) {
  const auto text = lowercase(string_at(comment, "text"));
  const auto start = std::min(text.find_first_not_of(" *_[("), text.size());
  const auto word = text.substr(start, text.find_first_of(" *_]):,.", start) - start);
  return flag_at(comment, "nit") || word == "nit" || word == "nitpick";
}

Result<> check_noise(const Ticket& ticket, const Call& call) {
  const Json& comments = member(call.arguments, "comments");
  bool is_long = comments.size() > max_comments || call.text("text").size() > max_text_bytes;
  for (const Json& comment : comments) {
    is_long |= string_at(comment, "text").size() > max_comment_bytes;
    if (ticket.looks > 0 && is_nit(comment)) {
      return refuse("nothing was posted: after the first round there are no nits.",
                    "Leave them out. If nothing else is left, post no review.");
    }
  }
  if (!is_long) return {};
  return refuse(fmt::format("nothing was posted: a review that nobody asked for has at most {} "
                            "comments of {} bytes, and a `text` of {}.",
                            max_comments, max_comment_bytes, max_text_bytes),
                "Keep what matters most.");
}

}  // namespace

ToolResult review_tool(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  if (!ticket.subject) {
    return refuse("this ticket was not asked for on a pull request, so there is none to review.",
                  "Give your findings in `report`.");
  }
  if (context.store.has_topic(ticket.id, request_topic(context, ticket, "review")))
    return refuse("you have already posted a review for this request.",
                  "Put anything more in `report`.");
  if (!is_review_asked_for(context, ticket)) {
    if (auto quiet = check_noise(ticket, call); !quiet) return std::unexpected{quiet.error()};
  }
  enqueue(context, forge_lane(ticket.id), effect::PostReview{call.ref}, ticket.id);
  return pending;
}

void perform(Context& context, const Attempt& attempt, const effect::PostReview& effect) {
  const Call call = awaited_call(context, effect.call);
  const Ticket ticket = ticket_of(context, effect.call);
  Review review{context.store.get<ThreadRecord>(ticket.thread).repository,
                ticket.subject.value().number, ticket.subject->commit,
                context.marker(fmt::format("{}-{}", call.ref.session.str(), call.ref.serial)),
                log::redact(call.text("text"))};
  for (const Json& comment : member(call.arguments, "comments")) {
    review.comments.push_back({string_at(comment, "path"),
                               static_cast<int>(integer_at(comment, "line")),
                               log::redact(string_at(comment, "text"))});
  }
  const auto posted = [&context, effect, ticket] {
    note_review(context, ticket.id);
    finish_call(context, effect.call, "posted");
  };
  attempt.forge(context.store, review.repository)
      .review(review, attempt.then(posted, refuses(context, effect.call)));
}

}  // namespace superagent::engine
