// The invariants of plans, lessons and reminders.
#include <algorithm>

#include "judge.hpp"

namespace superagent::testing {

using std::ranges::any_of;

void Judge::check_plans() {
  for (const Pushed& push : world_.forge.pushes) {
    const auto ticket = world_.store().get<Ticket>(push.ticket);
    const auto origin = world_.store().get<TriggerRecord>(ticket.origin);
    if (!is_request(origin.key) || !origin.text.contains("Plan first.")) continue;
    const auto agrees = [&](const Trigger& event) {
      return event.text == "@agent yes" && event.sender == origin.sender && event.at <= push.at;
    };
    if (!any_of(world_.github.events, agrees) && !any_of(world_.chat.events, agrees))
      object("plan: " + ticket.id.str() + " pushed before its plan was agreed");
  }
}

void Judge::check_lessons() {
  for (const Memory& lesson : world_.store().memories()) {
    if (!lesson.is_lesson()) continue;
    const auto cause = world_.store().get<TriggerRecord>(lesson.cause);
    const auto key = world_.store().get<ThreadRecord>(cause.thread).key;
    const Thread thread = world_.channel_of(key).thread(key);
    if (!is_member(cause.sender)) object("lesson: " + cause.sender + " taught " + lesson.id.str());
    if (lesson.audience != thread.audience || lesson.scope != "repository:" + thread.repository)
      object("lesson: " + lesson.id.str() + " reaches beyond " + key);
    const auto tells = [&](const Posted& post) {
      return post.thread == key && post.text.contains("Kept as " + lesson.id.str());
    };
    if (!any_of(world_.github.posts, tells))
      object("lesson: nobody was told of " + lesson.id.str());
  }
}

void Judge::check_reminders() {
  std::set<std::string> reminded;
  for (const Posted& post : world_.github.posts) {
    if (!post.text.contains("two working days")) continue;
    if (!reminded.insert(post.thread).second) object("twice: a reminder in " + post.thread);
    // The daemon's clock may have stepped forward three times.
    const auto is_recent = [&](const Trigger& event) {
      return event.thread.key == post.thread && event.at <= post.at && event.at > post.at - 46h &&
             (is_member(event.sender) || event.kind == TriggerKind::pull_opened);
    };
    if (any_of(world_.github.events, is_recent)) object("reminder: too early in " + post.thread);
  }
}

}  // namespace superagent::testing
