// The two effects that ask a model or an agent: for the next step, and for a summary.
#include "core/attempt.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/budget.hpp"
#include "sessions/compaction.hpp"
#include "sessions/session.hpp"
#include "sessions/toolbox.hpp"
#include "sessions/window.hpp"
#include "superagent/base/log.hpp"
#include "tickets/workspace.hpp"
#include "worker/agent.hpp"
#include "worker/outside_tools.hpp"

namespace superagent::engine {
namespace {

constexpr int max_overflows = 3;
constexpr int max_agent_failures = 3;
constexpr int max_summary_failures = 3;
// A provider that asks for a day's wait has often lifted the limit long before.
constexpr Duration longest_wait = 3min;

using Handler = std::function<Next(const Result<ModelReply>&)>;

void leave_due(Context& context, SessionId id) {
  context.change<Session>(id, [](Session& session) { session.state = SessionState::due; });
  context.stirred.insert(id);
}

// What is spent is counted even if nobody wants the reply any more.
void send(Context& context, const Attempt& attempt, const Session& session,
          const std::vector<Message>& messages, const Handler& handle,
          const Workspace* workspace = nullptr) {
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

bool is_rejection(const Error& error) {
  return error.kind == ErrorKind::too_large || error.kind == ErrorKind::permanent;
}

// The next try starts the agent afresh.
Next after_agent_failure(Context& context, SessionId id, const std::string& name,
                         const Error& error) {
  const auto session = context.change<Session>(id, [](Session& stored) { ++stored.overflows; });
  if (session.overflows < max_agent_failures) {
    return fail(ErrorKind::transient,
                fmt::format("The coding agent `{}` failed. {}", name, error.message()));
  }
  behaviour_of(session).give_up(context, session,
                                fmt::format("The coding agent `{}` failed {} times. {}", name,
                                            session.overflows, log::redact(error.message())));
  return finished;
}

void ask_agent(Context& context, const Attempt& attempt, const Session& session) {
  const auto ticket = context.store.get<Ticket>(session.ticket);
  const Agent* agent = agent_of(context, ticket);
  if (!agent) {
    return attempt.finish([&context, session, name = ticket.agent] {
      behaviour_of(session).give_up(
          context, session,
          fmt::format("Its coding agent, `{}`, is no longer configured. Please ask again.", name));
    });
  }
  const auto handle = [&context, id = session.id,
                       name = ticket.agent](const Result<ModelReply>& reply) -> Next {
    mark_as_told(context, id);
    if (!reply && is_rejection(reply.error())) {
      return after_agent_failure(context, id, name, reply.error());
    }
    if (!reply) return std::unexpected{reply.error()};
    take_reply(context, id, *reply);
    return finished;
  };
  const Workspace workspace = workspace_of(context, ticket);
  send(context, attempt, session, news_for_agent(context, session, *agent), handle, &workspace);
  // Input may have come while this effect waited for its turn.
  hurry_agent_if_due(context, session);
}

}  // namespace

void perform(Context& context, const Attempt& attempt, const effect::AskModel& effect) {
  const auto session = context.store.get<Session>(effect.session);
  if (awaits_tool_lists(context, attempt, session,
                        [&context, effect] { leave_due(context, effect.session); }))
    return;
  if (session.role == SessionRole::agent) return ask_agent(context, attempt, session);
  send(context, attempt, session, context.store.history(session.id, session.first_message),
       [&context, effect](const Result<ModelReply>& reply) -> Next {
         if (!reply && is_rejection(reply.error())) {
           return after_rejection(context, effect.session, reply.error());
         }
         if (!reply) return std::unexpected{reply.error()};
         take_reply(context, effect.session, *reply);
         return finished;
       });
}

void perform(Context& context, const Attempt& attempt, const effect::Summarise& effect) {
  const auto session = context.store.get<Session>(effect.session);
  const bool last_try = attempt.failures() + 1 >= max_summary_failures;
  send(context, attempt, session, summary_request(context, session, effect.of),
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
