// Calls of the operator's tool servers.
#include "core/attempt.hpp"
#include "sessions/session.hpp"
#include "superagent/ports/tools.hpp"
#include "worker/tools.hpp"

namespace superagent::engine {

void perform(Context& context, const Attempt& attempt, const effect::CallTool& effect) {
  const auto ended = [&context, attempt, effect](const Result<ToolReply>& reply) {
    attempt.finish([&context, effect, reply] {
      if (!reply) return finish_call(context, effect.call, std::unexpected{reply.error()});
      finish_call(context, effect.call, reply->text, reply->images);
    });
  };
  if (attempt.doubtful()) {
    return ended(refuse("the call was interrupted, and may or may not have taken effect."));
  }
  if (!context.ports.tools) return ended(refuse("the tool is no longer configured."));
  const Call call = awaited_call(context, effect.call);
  context.ports.tools->call(ticket_of(context, effect.call).repository,
                            {.name = call.name, .arguments = dump_json(call.arguments)}, ended);
}

}  // namespace superagent::engine
