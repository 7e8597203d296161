#include "sessions/outside_tools.hpp"

#include "core/queue.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/features.hpp"
#include "sessions/session.hpp"
#include "superagent/ports/tools.hpp"

namespace superagent::engine {
namespace {

// A ticket stays speculative after it has shown its result, unless someone asked for it before.
ToolUser user_of(Context& context, const Session& session) {
  const auto ticket = context.store.get<Ticket>(session.ticket);
  return {ticket.repository, ticket.speculative};
}

ToolResult outside_tool(Context& context, const Call& call) {
  enqueue(context, session_lane(call.session.id), effect::CallTool{call.ref}, call.session.ticket);
  return pending;
}

}  // namespace

std::shared_ptr<const Toolbox> tools_of(Context& context, const Session& session) {
  auto own = context.behaviour_of(session)
                 .toolbox(context, session)
                 .offering(features_of(context, session));
  if (!context.catalog.has_tool_servers() || !session.ticket || session.reviewing) return own;
  return std::make_shared<Toolbox>(
      own->with(context.catalog.outside_tools(user_of(context, session)), outside_tool));
}

bool awaits_tool_lists(Context& context, const Attempt& attempt, const Session& session,
                       const std::function<void()>& afterwards) {
  return attempt.ports().tools && session.ticket && !session.reviewing &&
         attempt.ports().tools->await_lists(user_of(context, session),
                                            [attempt, afterwards] { attempt.finish(afterwards); });
}

std::vector<EffectId> abandoned_tool_calls(Context& context, const Tools* tools) {
  if (!tools) return {};
  auto calls = tools->under_way();
  std::erase_if(calls, [&](EffectId id) { return !context.is_cancelled(id); });
  return calls;
}

void cancel_tool_calls(Tools* tools, const std::vector<EffectId>& calls) {
  for (const EffectId id : calls) tools->cancel(id);
}

void perform(Context& context, const Attempt& attempt, const effect::CallTool& effect) {
  const auto ended = [&context, attempt, effect](const Result<ToolReply>& reply) {
    attempt.finish([&context, effect, reply] {
      if (!reply) return finish_call(context, effect.call, std::unexpected{reply.error()});
      if (reply->text.starts_with("error:")) {
        mark_step(context, effect.call.session, StepOutcome::failed);
      }
      finish_call(context, effect.call, reply->text, reply->images);
    });
  };
  if (attempt.doubtful()) {
    return ended(refuse("the call was interrupted, and may or may not have taken effect."));
  }
  if (!attempt.ports().tools) return ended(refuse("the tool is no longer configured."));
  const Call call = awaited_call(context, effect.call);
  // Models often write nothing at all for a tool without arguments.
  const std::string arguments = call.arguments.is_object() ? dump_json(call.arguments) : "{}";
  attempt.ports().tools->call(
      {attempt.id(), user_of(context, call.session), call.name, arguments, call.room}, ended);
}

}  // namespace superagent::engine
