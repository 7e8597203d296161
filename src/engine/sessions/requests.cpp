// The two effects that ask a model or an agent: for the next step, and for a summary.
#include "sessions/requests.hpp"

#include <algorithm>
#include <memory>

#include "sessions/behaviour.hpp"
#include "sessions/cache.hpp"
#include "sessions/compaction.hpp"
#include "sessions/outside_tools.hpp"
#include "sessions/rejections.hpp"
#include "sessions/session.hpp"
#include "sessions/spend.hpp"
#include "sessions/window.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

// A provider that asks for a day's wait has often lifted the limit long before.
constexpr Duration longest_wait = 3min;

// A request that stalls has been failing since it was sent.
void date_failure(Context& context, EffectId id, Time sent) {
  context.change<EffectRecord>(id, [&](EffectRecord& record) {
    if (record.failing_since == Time{}) record.failing_since = sent;
  });
}

void after_step(Context& context, SessionId id, const ModelReply& reply) {
  context.change<Session>(id, [&](Session& stored) {
    stored.overflows = 0;
    stored.passed_trial = false;
    stored.cut_at = reply.cut_off ? std::max<std::int64_t>(reply.usage.output, 1) : 0;
  });
  take_reply(context, id, reply);
  review_restart(context, id);
}

void ask_as_trial(Context& context, const Attempt& attempt, const Session& session) {
  send_request(context, attempt, session, trial_request(context, session),
               [&context, id = session.id](const Result<ModelReply>& reply) -> Next {
                 if (!reply) return std::unexpected{after_failed_trial(context, id, reply.error())};
                 context.change<Session>(id, [](Session& stored) { stored.passed_trial = true; });
                 leave_due(context, id);
                 return finished;
               });
}

Next after_summary(Context& context, EffectId request, const effect::Summarise& effect,
                   const Result<ModelReply>& reply) {
  const SessionId id = effect.session;
  if (!reply && !is_rejection(reply.error()) && !blames_history(context, id, reply.error())) {
    return wait_out(context, request, id, reply.error());
  }
  context.change<Session>(id, [](Session& stored) { stored.passed_trial = false; });
  // Words that come with a call announce the call.
  const std::string summary{reply && reply->message.calls.empty() ? trim(reply->message.text) : ""};
  if (summary.empty() && effect.of != SummaryOf::transcript) {
    const bool may_be_whole = reply && effect.of == SummaryOf::history;
    return go_on(effect::Summarise{id, may_be_whole ? SummaryOf::text : SummaryOf::transcript});
  }
  compact(context, id, summary, effect.of);
  leave_due(context, id);
  return finished;
}

}  // namespace

void leave_due(Context& context, SessionId id) {
  context.change<Session>(id, [](Session& session) { session.state = SessionState::due; });
  context.dirty.insert(id);
}

void send_request(Context& context, const Attempt& attempt, const Session& session,
                  const std::vector<Message>& messages, const ReplyHandler& handle,
                  const Workspace* workspace, Offer offer) {
  const SessionId id = session.id;
  // A first try was checked when it was queued.
  if ((attempt.failures() > 0 || attempt.doubtful()) &&
      (exhausted_budget(context, session) || context.store.fact(fact::paused))) {
    return attempt.finish([&context, id] { leave_due(context, id); });
  }
  const Behaviour& behaviour = context.behaviour_of(session);
  const std::string system = behaviour.system_prompt(context, session);
  const auto toolbox = tools_of(context, session);
  const auto wasted = std::make_shared<std::vector<Cost>>();
  ModelRequest request{
      .system = system,
      .messages = messages,
      .workspace = workspace,
      .cut_at = session.cut_at,
      .on_waste = [wasted](const Usage& usage, double usd) { wasted->push_back({usage, usd}); }};
  request.only_cache = offer == Offer::only_cache;
  if (offer != Offer::no_tools) request.tools = toolbox->specs();
  const auto done = [&context, attempt, id, handle, wasted, least = least_tokens(request),
                     passed_trial = session.passed_trial,
                     sent = context.now()](Result<ModelReply> result) {
    if (!result) {
      result.error().retry_after = std::min(result.error().retry_after, longest_wait);
      count_discard(result.error(), attempt.failures(), passed_trial);
    }
    const auto reply = std::make_shared<const Result<ModelReply>>(std::move(result));
    const auto pay = [&context, id, reply, wasted, waited = context.now() - sent] {
      charge(context, id, *reply, *wasted, waited);
    };
    attempt.hand_in({[=, &context, effect = attempt.id()] {
                       if (!*reply) date_failure(context, effect, sent);
                       if (*reply) notice_truncation(context, id, least, (*reply)->usage.input);
                       pay();
                       return handle(*reply);
                     },
                     pay});
  };
  behaviour.model(context, attempt.ports(), session).complete(request, done);
}

void Behaviour::ask(Context& context, const Attempt& attempt, const Session& session) const {
  send_request(context, attempt, session, history_of(context, session),
               [&context, request = attempt.id(), id = session.id,
                sent = context.now()](const Result<ModelReply>& reply) -> Next {
                 if (!reply) return after_failed_step(context, request, id, reply.error());
                 note_cached(context, id, sent);
                 after_step(context, id, *reply);
                 return finished;
               });
}

void perform(Context& context, const Attempt& attempt, const effect::AskModel& effect) {
  const auto session = context.store.get<Session>(effect.session);
  if (awaits_tool_lists(context, attempt, session,
                        [&context, effect] { leave_due(context, effect.session); }))
    return;
  if (effect.trial) return ask_as_trial(context, attempt, session);
  context.behaviour_of(session).ask(context, attempt, session);
}

void perform(Context& context, const Attempt& attempt, const effect::Summarise& effect) {
  const auto session = context.store.get<Session>(effect.session);
  // The tools are part of what the provider has cached of the history.
  send_request(context, attempt, session, summary_request(context, session, effect.of),
               std::bind_front(after_summary, std::ref(context), attempt.id(), effect), nullptr,
               effect.of == SummaryOf::history ? Offer::tools : Offer::no_tools);
}

}  // namespace superagent::engine
