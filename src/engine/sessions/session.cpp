#include "sessions/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/room.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/inbox.hpp"
#include "sessions/outside_tools.hpp"
#include "sessions/spend.hpp"
#include "sessions/toolbox.hpp"
#include "sessions/window.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

constexpr int max_strikes = 5;
constexpr std::size_t max_calls = 100;

std::vector<ToolCall> calls_of(Context& context, const Session& session) {
  return context.store.get<MessageRecord>(session.step).calls;
}

Session enter(Context& context, SessionId id, SessionState state) {
  return context.change<Session>(id, [&](Session& session) { session.state = state; });
}

Call call_of(Context& context, const Session& session, const std::string& name, Json arguments) {
  return {{session.id, session.serial},
          session,
          name,
          std::move(arguments),
          room_left(context, session)};
}

void run_call(Context& context, SessionId id, const ToolCall& request) {
  const auto before = context.store.get<Session>(id);
  const auto toolbox = tools_of(context, before);
  auto arguments = toolbox->arguments_of(request);
  const auto session = context.change<Session>(id, [&](Session& stored) {
    stored.call_pending = true;
    stored.step_was_valid |= arguments.has_value();
  });
  const CallRef ref{id, session.serial};
  if (session.step_outcome == StepOutcome::interrupted) {
    return finish_call(context, ref,
                       refuse("not run, since the wait for an earlier call of this reply ended "
                              "early."));
  }
  if (!arguments) return finish_call(context, ref, std::unexpected{arguments.error()});

  const ToolResult result = toolbox->tool(request.name)(
      context, call_of(context, session, request.name, std::move(*arguments)));
  if (!result) return finish_call(context, ref, std::unexpected{result.error()});
  if (*result) finish_call(context, ref, **result);
}

// Ends a step. `wants_more` is the role's view of it.
template <class WantsMore>
void end_step(Context& context, SessionId id, bool usable, WantsMore wants_more) {
  const auto session = context.change<Session>(id, [&](Session& stored) {
    stored.state = SessionState::idle;
    stored.strikes = usable ? 0 : stored.strikes + 1;
  });
  if (session.strikes >= max_strikes) {
    context.change<Session>(id, [](Session& stored) { stored.strikes = 0; });
    context.behaviour_of(session).give_up(context, session,
                                          "My model kept giving answers that I could not use.");
  } else if (wants_more(session)) {
    enter(context, id, SessionState::due);
  }
}

// Runs the step's calls in order, until one has to wait. Says whether all have ended.
bool run_calls(Context& context, SessionId id) {
  auto session = context.store.get<Session>(id);
  const auto calls = calls_of(context, session);
  for (; session.state == SessionState::calling; session = context.store.get<Session>(id)) {
    const auto next = static_cast<std::size_t>(session.next_call);
    if (next == calls.size()) return true;
    if (!session.call_pending) {
      run_call(context, id, calls[next]);
    } else if (!context.behaviour_of(session).cut_wait_short(context, session)) {
      break;
    }
  }
  return false;
}

void run_step(Context& context, const Session& session) {
  const Behaviour& behaviour = context.behaviour_of(session);
  if (session.state != SessionState::calling || !behaviour.may_run(context, session)) return;
  if (!behaviour.run_calls(context, session, [&] { return run_calls(context, session.id); }))
    return;
  end_step(context, session.id, context.store.get<Session>(session.id).step_was_valid,
           [&](const Session& idle) { return behaviour.after_calls(context, idle); });
}

void ask_model(Context& context, Session session) {
  const bool wanted =
      session.state == SessionState::due ||
      (session.state == SessionState::idle && context.store.has_waking_input(session.id));
  const Behaviour& behaviour = context.behaviour_of(session);
  if (!wanted || !behaviour.may_run(context, session) || context.store.fact(fact::paused)) return;
  if (const auto cap = exhausted_budget(context, session)) {
    return behaviour.hold(context, session, Hold::budget, *cap);
  }

  if (session.step && !behaviour.keeps_own_context() &&
      context.store.has_waking_input(session.id)) {
    behaviour.before_waking(context, session);
    session = context.store.get<Session>(session.id);
  }
  const bool reads =
      behaviour.takes_quiet_inputs(context, session) || context.store.has_waking_input(session.id);
  const auto batch = reads ? next_batch(context, session) : std::vector<Input>{};
  std::size_t batch_bytes = 0;
  for (const Input& input : batch) batch_bytes += input.line.size();
  // Until a reply follows the last compaction, another would free nothing.
  const bool has_history = session.step && session.step > session.first_message;
  Effect request = effect::AskModel{session.id};
  if (has_history && !behaviour.keeps_own_context() &&
      must_compact(context, session, batch_bytes)) {
    request = effect::Summarise{session.id};
  } else {
    read_batch(context, session, batch);
  }
  enter(context, session.id, SessionState::thinking);
  enqueue(context, session_lane(session.id), request, session.ticket);
}

// Providers refuse a history in which ids are missing or repeat, also across steps.
void mend_ids(Context& context, const Session& session, std::vector<ToolCall>& calls) {
  std::set<std::string> used;
  std::int64_t serial = session.serial;
  for (ToolCall& call : calls) {
    while (call.id.empty() || context.store.has_call_id(session.id, call.id) ||
           !used.insert(call.id).second) {
      call.id = fmt::format("call_{}_{}", session.id.str(), serial++);
    }
  }
}

}  // namespace

void advance(Context& context, SessionId id) {
  const auto before = context.store.find<Session>(id);
  if (!before) return;  // Its creation was rolled back.
  run_step(context, *before);
  const auto session = context.store.get<Session>(id);
  ask_model(context, session);
  context.behaviour_of(session).after_advance(context, session);
}

void advance_later(Context& context, SessionId id) {
  enqueue(context, session_lane(id), effect::Advance{id}, context.store.get<Session>(id).ticket);
}

void perform(Context& context, const Attempt& attempt, const effect::Advance& effect) {
  attempt.finish([&context, effect] { advance(context, effect.session); });
}

void mark_all_dirty(Context& context) {
  for (const Session& router : context.store.routers()) context.dirty.insert(router.id);
  for (const Ticket& ticket : context.store.tickets_in(TicketState::working)) {
    mark_ticket_dirty(context, ticket);
  }
}

void mark_ticket_dirty(Context& context, const Ticket& ticket) {
  for (const SessionId id : sessions_at_work(context, ticket)) context.dirty.insert(id);
}

void take_reply(Context& context, SessionId id, const ModelReply& reply) {
  Message message = reply.message;
  message.speaker = Speaker::assistant;
  const bool unfinished = reply.cut_off || message.calls.size() > max_calls;
  if (unfinished) message.calls.clear();
  mend_ids(context, context.store.get<Session>(id), message.calls);
  const bool has_calls = !message.calls.empty();
  const std::string text{trim(message.text)};

  // Providers reject an assistant message that holds nothing.
  const MessageId step =
      has_calls || !text.empty() ? append(context, id, std::move(message)) : MessageId{};
  context.change<Session>(id, [&](Session& session) {
    if (step) session.step = step;
    if (reply.usage.input > 0) session.tokens = reply.usage.input + reply.usage.output;
    session.state = reply.goes_on ? SessionState::due : SessionState::calling;
    session.next_call = 0;
    session.step_bytes = 0;
    session.step_was_valid = session.step_looked_up = false;
    session.step_outcome = StepOutcome::sound;
    if (has_calls) session.reminders = 0;
  });
  context.dirty.insert(id);
  if (has_calls || reply.goes_on) return;

  end_step(context, id, !unfinished && !text.empty(), [&](const Session& idle) {
    if (!unfinished) return context.behaviour_of(idle).after_text(context, idle, text);
    add_notice(context, id, id.str(),
               "Your reply was too long and was cut off, so none of its tool calls ran. Go on in "
               "smaller steps.",
               false);
    return true;
  });
}

bool is_awaited(Context& context, CallRef call) {
  const auto session = context.store.get<Session>(call.session);
  return session.call_pending && session.serial == call.serial;
}

Call awaited_call(Context& context, CallRef call) {
  if (!is_awaited(context, call)) throw std::logic_error{"an effect outlived its tool call"};
  const auto session = context.store.get<Session>(call.session);
  const ToolCall request =
      calls_of(context, session).at(static_cast<std::size_t>(session.next_call));
  return call_of(context, session, request.name, parse_json(request.arguments));
}

void finish_call(Context& context, CallRef call, const Result<std::string>& result,
                 std::vector<Image> images) {
  if (!is_awaited(context, call)) return;
  const auto session = context.store.get<Session>(call.session);
  // Tools keep within their room; this catches long errors, and leaves JSON room for its escapes.
  const std::size_t limit =
      result ? 8 * room_left(context, session) + 2000 : room_left(context, session) + 500;
  std::string text =
      head_and_tail(result ? *result : "error: " + log::redact(result.error().message()), limit);
  const auto bytes = static_cast<std::int64_t>(text.size());
  append(context, session.id,
         {.speaker = Speaker::tool,
          .text = std::move(text),
          .call_id = calls_of(context, session).at(static_cast<std::size_t>(session.next_call)).id,
          .images = std::move(images)});
  if (session.awaited_job) clear_alarm(context, {AlarmKind::end_wait, session.id.value()});
  context.change<Session>(session.id, [&](Session& stored) {
    ++stored.next_call;
    ++stored.serial;
    stored.call_pending = false;
    stored.awaited_job = {};
    stored.unapproved.reset();
    stored.awaits_consent = false;
    stored.step_bytes += bytes;
  });
  if (!result) mark_step(context, session.id, StepOutcome::failed);
  context.dirty.insert(session.id);
}

void mark_step(Context& context, SessionId id, StepOutcome outcome) {
  context.change<Session>(id, [&](Session& session) {
    session.step_outcome = std::max(session.step_outcome, outcome);
  });
}

void interrupt_session(Context& context, SessionId id, const std::string& why) {
  auto session = context.store.get<Session>(id);
  if (session.state == SessionState::idle) return;
  if (session.state == SessionState::calling) {
    const auto count = static_cast<int>(calls_of(context, session).size());
    for (int call = session.next_call; call < count; ++call) {
      const bool begun = context.store.get<Session>(id).call_pending;
      session = context.change<Session>(id, [](Session& stored) { stored.call_pending = true; });
      finish_call(context, {id, session.serial},
                  refuse(fmt::format(
                      "{}: {}.", begun ? "interrupted, with an unknown outcome" : "not run", why)));
    }
  }
  enter(context, id, SessionState::due);
}

std::function<void(const Error&)> refuses(Context& context, CallRef call) {
  return
      [&context, call](const Error& error) { finish_call(context, call, std::unexpected{error}); };
}

}  // namespace superagent::engine
