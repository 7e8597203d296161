// The two effects that ask a model or an agent: for the next step, and for a summary.
#include "sessions/requests.hpp"

#include "sessions/behaviour.hpp"
#include "sessions/budget.hpp"
#include "sessions/compaction.hpp"
#include "sessions/session.hpp"
#include "sessions/toolbox.hpp"
#include "sessions/window.hpp"
#include "superagent/base/log.hpp"
#include "worker/outside_tools.hpp"

namespace superagent::engine {
namespace {

constexpr int max_overflows = 3;
constexpr int max_summary_failures = 3;
// A provider that asks for a day's wait has often lifted the limit long before.
constexpr Duration longest_wait = 3min;

void leave_due(Context& context, SessionId id) {
  context.change<Session>(id, [](Session& session) { session.state = SessionState::due; });
  context.stirred.insert(id);
}

Next after_rejection(Context& context, SessionId id, const Error& error) {
  log::error("{}: {}", id.str(), error.message());
  const auto session = context.change<Session>(id, [&](Session& stored) {
    ++stored.overflows;
    if (error.kind == ErrorKind::too_large) stored.window = request_tokens(stored);
  });
  // A fresh start also cures a history that the provider will not take for another reason.
  const int chances = error.kind == ErrorKind::too_large ? max_overflows : 2;
  if (session.overflows < chances) return go_on(effect::Summarise{id, SummaryOf::transcript});

  behaviour_of(session).give_up(
      context,
      context.change<Session>(id,
                              [](Session& stored) {
                                stored.state = SessionState::idle;
                                stored.overflows = 0;
                                stored.window = 0;
                              }),
      "My model's provider rejects my requests; my operator can see why in the log.");
  context.stirred.insert(id);
  return finished;
}

}  // namespace

void send_request(Context& context, const Attempt& attempt, const Session& session,
                  const std::vector<Message>& messages, const ReplyHandler& handle,
                  const Workspace* workspace) {
  const SessionId id = session.id;
  // A first try was checked when it was queued.
  if ((attempt.failures() > 0 || attempt.doubtful()) &&
      (exhausted_budget(context, session) || context.store.fact(fact::paused))) {
    return attempt.finish([&context, id] { leave_due(context, id); });
  }
  const Behaviour& behaviour = behaviour_of(session);
  const std::string system = behaviour.system_prompt(context, session);
  behaviour.model(context, session)
      .complete({system, tools_of(context, session)->specs(), messages, workspace},
                [&context, attempt, id, handle, sent = context.now()](Result<ModelReply> result) {
                  if (!result)
                    result.error().retry_after = std::min(result.error().retry_after, longest_wait);
                  const auto reply = std::make_shared<const Result<ModelReply>>(std::move(result));
                  const auto pay = [&context, id, reply, waited = context.now() - sent] {
                    charge(context, id, *reply, waited);
                  };
                  attempt.hand_in({[pay, handle, reply] {
                                     pay();
                                     return handle(*reply);
                                   },
                                   pay});
                });
}

void Behaviour::ask(Context& context, const Attempt& attempt, const Session& session) const {
  send_request(context, attempt, session, context.store.history(session.id, session.first_message),
               [&context, id = session.id](const Result<ModelReply>& reply) -> Next {
                 if (!reply && is_rejection(reply.error()))
                   return after_rejection(context, id, reply.error());
                 if (!reply) return std::unexpected{reply.error()};
                 context.change<Session>(id, [](Session& stored) { stored.overflows = 0; });
                 take_reply(context, id, *reply);
                 return finished;
               });
}

void perform(Context& context, const Attempt& attempt, const effect::AskModel& effect) {
  const auto session = context.store.get<Session>(effect.session);
  if (awaits_tool_lists(context, attempt, session,
                        [&context, effect] { leave_due(context, effect.session); }))
    return;
  behaviour_of(session).ask(context, attempt, session);
}

void perform(Context& context, const Attempt& attempt, const effect::Summarise& effect) {
  const auto session = context.store.get<Session>(effect.session);
  const bool last_try = attempt.failures() + 1 >= max_summary_failures;
  send_request(context, attempt, session, summary_request(context, session, effect.of),
               [&context, effect, last_try](const Result<ModelReply>& reply) -> Next {
                 if (!reply && is_rejection(reply.error()) && effect.of == SummaryOf::history) {
                   return go_on(effect::Summarise{effect.session, SummaryOf::transcript});
                 }
                 if (!reply && !is_rejection(reply.error()) && !last_try)
                   return std::unexpected{reply.error()};
                 compact(context, effect.session, reply ? reply->message.text : "", effect.of);
                 leave_due(context, effect.session);
                 return finished;
               });
}

}  // namespace superagent::engine
