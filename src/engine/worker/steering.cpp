// The tools by which a worker chooses what it hears of and its model, and asks CI for another go.
#include <fmt/core.h>

#include <algorithm>

#include "core/attempt.hpp"
#include "core/queue.hpp"
#include "core/triggers.hpp"
#include "recall/reader.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "tickets/model_choice.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_threads = 20;

Result<ThreadRecord> named_thread(Context& context, const Call& call) {
  const std::string name = call.text("thread");
  auto threads = context.store.threads_named(name);
  if (auto thread = context.store.find<ThreadRecord>(ThreadId::parse(name).value_or(ThreadId{}))) {
    threads = {std::move(*thread)};
  }
  const Reader reader{context, call.session};
  const auto given = context.store.threads_of(call.session.ticket);
  for (const ThreadRecord& thread : threads) {
    if (reader.may_see(thread) || std::ranges::count(given, thread.id, &ThreadRecord::id) > 0)
      return thread;
  }
  return refuse(fmt::format("no thread `{}` is known in your repository.", clip(name, 200)));
}

}  // namespace

ToolResult subscribe_tool(Context& context, const Call& call) {
  const auto thread = named_thread(context, call);
  if (!thread) return std::unexpected{thread.error()};
  if (context.store.get<Ticket>(call.session.ticket).silent)
    return refuse("a silent ticket follows only its own thread.");
  if (context.store.threads_of(call.session.ticket).size() >= max_threads) {
    return refuse(fmt::format("a ticket follows at most {} threads.", max_threads));
  }
  context.store.set_subscription(call.session.ticket, thread->id, true);
  return answer("subscribed to " + thread->id.str());
}

ToolResult unsubscribe_tool(Context& context, const Call& call) {
  const auto thread = named_thread(context, call);
  if (!thread) return std::unexpected{thread.error()};
  // Else "stop" would no longer reach the worker, nor a merge end its ticket.
  if (thread->id == context.store.get<Ticket>(call.session.ticket).thread ||
      std::ranges::count(context.store.pulls_of(call.session.ticket), thread->id,
                         &PullRecord::thread) > 0) {
    return refuse("a ticket always follows the thread that it came from and its pull requests.",
                  "Use `hand_back` for a message that is not for you.");
  }
  context.store.set_subscription(call.session.ticket, thread->id, false);
  return answer("unsubscribed");
}

ToolResult hand_back_tool(Context& context, const Call& call) {
  const std::string id = call.text("trigger");
  for (const Input& input : context.store.inputs(call.session.id, InputState::open)) {
    if (!input.trigger || input.trigger.str() != id) continue;
    const auto trigger = context.store.get<TriggerRecord>(input.trigger);
    if (trigger.role != Role::allowed || !trigger.returned.empty()) {
      return refuse("only a person's message can be handed back, and only once.",
                    "Say in your report why you leave it.");
    }
    context.store.erase<Input>(input.id);
    return_to_router(context, trigger.id,
                     fmt::format("{} handed it back: {}", call.session.ticket.str(),
                                 first_words(call.text("reason"), 500)));
    return answer("handed back");
  }
  return refuse(fmt::format("`{}` is not a trigger that waits for your answer.", clip(id, 40)));
}

ToolResult change_model_tool(Context& context, const Call& call) {
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  const std::string name = lowercase(trim(call.text("name")));
  Result<> allowed = refuse("nobody has asked you for anything.");
  for (const Input& input : context.store.inputs(call.session.id, InputState::open)) {
    const TriggerId request = input.kind == InputKind::mandate ? ticket.origin : input.trigger;
    if (!allowed && request)
      allowed = check_model(context, name, context.store.get<TriggerRecord>(request));
  }
  if (!allowed) return std::unexpected{allowed.error()};
  give_model(context, ticket.id, name);
  return answer(fmt::format("You are now the {} model. Go on with the work.", name));
}

ToolResult rerun_tool(Context& context, const Call& call) {
  for (const PullRecord& pull : context.store.pulls_of(call.session.ticket)) {
    if (!pull.open || pull.red.empty() || std::ranges::count(pull.superseded, pull.red) > 0)
      continue;
    if (pull.rerun == pull.red)
      return refuse("the failed jobs have already been rerun for this commit.",
                    "Fix the cause, or report it.");
    enqueue(context, forge_lane(pull.ticket), effect::Rerun{call.ref, pull.id}, pull.ticket);
    return pending;
  }
  return refuse("no check has failed on the head of your pull request.");
}

void perform(Context& context, const Attempt& attempt, const effect::Rerun& effect) {
  const auto pull = context.store.get<PullRecord>(effect.pull);
  const auto asked = [&context, effect, pull] {
    context.change<PullRecord>(pull.id, [&](PullRecord& stored) { stored.rerun = pull.red; });
    finish_call(context, effect.call,
                "The failed jobs run again. You are woken only if they fail, so end your turn.");
  };
  attempt.forge(context.store, pull.repository)
      .rerun_failed_checks(pull.repository, pull.red,
                           attempt.then(asked, refuses(context, effect.call)));
}

}  // namespace superagent::engine
