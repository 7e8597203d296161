#include "worker/answers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/outbox.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/describe_briefs.hpp"
#include "present/memories.hpp"
#include "present/wording.hpp"
#include "recall/memory.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/globs.hpp"
#include "tickets/reports.hpp"
#include "tickets/reviewing.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_answers = 100;
constexpr int max_lessons = 3;  // Of one report.
constexpr std::size_t max_lesson_bytes = 300;
constexpr std::size_t max_globs = 5;

struct Comment {
  TriggerRecord trigger;  // That brought it.
  Role role = Role::unknown;
  InlineComment place;  // Empty for one that is not on a line.
};

bool was_given(Context& context, const Ticket& ticket, TriggerId trigger) {
  return trigger == ticket.origin ||
         std::ranges::count(context.store.inputs_of(trigger), ticket.session, &Input::session) > 0;
}

std::optional<Comment> comment_named(Context& context, const Ticket& ticket,
                                     const std::string& to) {
  const auto brief = BriefId::parse(to.substr(0, to.find('.')));
  const auto id = brief ? TriggerId{brief->value()} : TriggerId::parse(to.substr(0, to.find('.')));
  if (!id || !was_given(context, ticket, *id)) return {};
  const auto trigger = context.store.get<TriggerRecord>(*id);
  if (to == id->str()) return Comment{trigger, trigger.role};
  for (std::size_t at = 0; at < trigger.comments.size(); ++at) {
    if (to == comment_id(*id, at)) return Comment{trigger, trigger.role, trigger.comments[at]};
  }
  const auto record = brief ? context.store.find<BriefRecord>(*brief) : std::nullopt;
  for (std::size_t at = 0; record && at < record->brief.reviews.size(); ++at) {
    const ReviewNote& review = record->brief.reviews[at];
    if (to == comment_id(*brief, at))
      return Comment{trigger, review.note.role, review.place.value_or(InlineComment{})};
  }
  return {};
}

// Only an allowed person's word in the repository itself can bind later work there.
std::optional<Memory> lesson_in(Context& context, const Ticket& ticket, const Comment& comment,
                                const Json& entry) {
  const auto thread = context.store.get<ThreadRecord>(comment.trigger.thread);
  Memory lesson{.scope = repository_scope(ticket.repository),
                .audience = thread.audience,
                .text = first_words(log::redact(string_at(entry, "lesson")), max_lesson_bytes),
                .cause = comment.trigger.id,
                .url = comment.trigger.url};
  if (lesson.text.empty() || comment.role != Role::allowed || ticket.repository.empty() ||
      thread.repository != ticket.repository)
    return {};
  for (const Json& path : member(entry, "paths")) {
    std::string glob = clean_glob(first_words(path.get<std::string>(), 200));
    std::erase(glob, '`');
    if (!glob.empty() && lesson.globs.size() < max_globs) lesson.globs.push_back(glob);
  }
  if (lesson.globs.empty()) lesson.globs = {comment.place.path.empty() ? "**" : comment.place.path};
  return lesson;
}

// Gives the line that says so.
std::string keep_lesson(Context& context, const Ticket& ticket, const Memory& lesson) {
  const auto id = remember(context, lesson);
  if (!id) return {};
  context.change<Memory>(*id, [&](Memory& stored) { stored.used_at = context.now(); });
  // Its author need not be shown it.
  context.change<Session>(ticket.session,
                          [&](Session& worker) { worker.given_instructions.push_back(id->str()); });
  return fmt::format("\n\nKept as {}, for later work on `{}`: {}", id->str(),
                     join(lesson.globs, "`, `"), lesson.text);
}

Result<Answer> answer_to(Context& context, const Ticket& ticket, const Json& entry) {
  const std::string to = string_at(entry, "to");
  const auto comment = comment_named(context, ticket, to);
  if (!comment || trim(string_at(entry, "text")).empty()) {
    return refuse(
        fmt::format("the answer to `{}` needs the id of a review comment that you were given, "
                    "and a text. Nothing was posted.",
                    clip(to, 40)));
  }
  return Answer{to,
                comment->trigger.thread,
                comment->place.reply_to,
                string_at(entry, "text"),
                flag_at(entry, "done"),
                lesson_in(context, ticket, *comment, entry)};
}

}  // namespace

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
    if (one->lesson && std::ranges::count_if(answers, [](auto& other) {
                         return other.lesson.has_value();
                       }) == max_lessons)
      one->lesson.reset();
    answers.push_back(std::move(*one));
  }
  return answers;
}

void post_answers(Context& context, const Ticket& ticket, const std::vector<Answer>& answers) {
  if (answers.empty()) return;
  const auto pull = latest_pull(context, ticket.id);
  const bool may_resolve = pull && pull->pushed_this_turn && !in_place(ticket) &&
                           context.settings.of(ticket.repository).resolve_threads;
  for (const Answer& one : answers) {
    context.store.add_topic(ticket.id, request_topic(context, ticket, "answer " + one.to));
    const std::string kept = one.lesson ? keep_lesson(context, ticket, *one.lesson) : "";
    say(context, one.thread, fitted(context, one.thread, one.text, ticket.id.str(), kept) + kept,
        ticket.id, one.reply_to);
    if (may_resolve && one.resolves && !one.reply_to.empty() && one.thread == pull->thread)
      enqueue(context, outbox_lane(one.thread), effect::ResolveThread{pull->id, one.reply_to});
  }
}

}  // namespace superagent::engine
