#include "recall/looking.hpp"

#include <algorithm>

#include "core/identity.hpp"
#include "core/queue.hpp"
#include "recall/forge_tools.hpp"
#include "recall/tools.hpp"
#include "sessions/session.hpp"
#include "superagent/base/async.hpp"

namespace superagent::engine {
namespace {

// For all the lookups of one reply.
constexpr Duration routers_patience = 10s;
constexpr int max_failures = 2;
constexpr Duration longest_delay = 1min;

bool reads_forge(const std::string& tool) { return tool == "view" || tool == "list"; }

effect::Alarm deadline_of(SessionId session) { return {AlarmKind::end_look, session.value()}; }

void conclude(Context& context, CallRef call, const Result<std::string>& result,
              std::vector<Image> images = {}) {
  clear_alarm(context, deadline_of(call.session));
  finish_call(context, call, result, std::move(images));
}

// Intake looks up only the senders whose words could start something. Whom the channel cannot place
// now stays untrusted.
void identify_senders(Context& context, const Attempt& attempt, const Call& call) {
  const auto roles = std::make_shared<std::map<TriggerId, Role>>();
  std::vector<Step> steps;
  for (const TriggerRecord& trigger : unidentified_in(context, call)) {
    const auto repository = context.store.get<ThreadRecord>(trigger.thread).repository;
    steps.emplace_back([&context, attempt, trigger, repository, roles](const Done<>& done) {
      identify(context, attempt, trigger, repository, then(done, [=](Role role) {
                 roles->emplace(trigger.id, role);
                 done({});
               }));
    });
  }
  in_turn(std::move(steps), [&context, attempt, call, roles](const Result<>&) {
    attempt.finish([&context, call, roles] {
      for (const auto& known : *roles) {
        if (!context.store.find<TriggerRecord>(known.first)) continue;
        context.change<TriggerRecord>(known.first, [&](TriggerRecord& stored) {
          if (stored.role == Role::unknown) stored.role = known.second;
        });
      }
      conclude(context, call.ref, recalled(context, call));
    });
  });
}

}  // namespace

ToolResult view_tool(Context& context, const Call& call) { return begin_look(context, call); }
ToolResult list_tool(Context& context, const Call& call) { return begin_look(context, call); }

bool is_looking_step(Context& context, const Session& session) {
  const auto calls = context.store.get<MessageRecord>(session.step).calls;
  const auto recalls = [](const ToolCall& call) {
    return call.name == "read" || call.name == "search";
  };
  return std::ranges::any_of(calls, reads_forge, &ToolCall::name) ||
         std::ranges::all_of(calls, recalls);
}

ToolResult begin_look(Context& context, const Call& call) {
  context.change<Session>(call.session.id, [](Session& session) { session.step_looked_up = true; });
  if (!call.session.ticket) {
    set_alarm(context, deadline_of(call.session.id),
              context.store.get<MessageRecord>(call.session.step).at + routers_patience);
  }
  enqueue(context, session_lane(call.session.id), effect::Look{call.ref}, call.session.ticket);
  return pending;
}

void end_look(Context& context, SessionId id) {
  const auto record = context.store.first_in_lane(session_lane(id));
  const auto* look = record ? std::get_if<effect::Look>(&record->effect) : nullptr;
  if (!look) return;
  retire(context, record->id);
  finish_call(
      context, look->call,
      refuse("the forge is slow to answer.", "Decide without it, or leave it to a worker."));
}

void perform(Context& context, const Attempt& attempt, const effect::Look& effect) {
  if (!is_awaited(context, effect.call)) return attempt.finish([] {});
  const Call call = awaited_call(context, effect.call);
  if (!reads_forge(call.name)) return identify_senders(context, attempt, call);
  read_forge(context, attempt, call, [&context, attempt, call](const Result<Shown>& shown) {
    if (shown) {
      return attempt.finish(
          [&context, call, shown] { conclude(context, call.ref, shown->text, shown->images); });
    }
    const Error& error = shown.error();
    const bool may_mend = error.kind == ErrorKind::transient && error.retry_after <= longest_delay;
    if (may_mend && call.session.ticket && attempt.failures() < max_failures)
      return attempt.fail(error);
    // Any other remedy is for the operator.
    const auto refusal =
        refuse(error.cause, error.kind == ErrorKind::permanent ? error.remedy : "");
    attempt.finish([&context, call, refusal] { conclude(context, call.ref, refusal); });
  });
}

}  // namespace superagent::engine
