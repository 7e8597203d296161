#include "sessions/rejections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "present/wording.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/compaction.hpp"
#include "sessions/requests.hpp"
#include "sessions/window.hpp"
#include "superagent/base/log.hpp"
#include "superagent/ports/unexplained.hpp"

namespace superagent::engine {
namespace {

constexpr int max_overflows = 3;
constexpr Duration time_before_trial = 5min;
constexpr int discards_to_reject = 3;
constexpr int steps_to_recover = 5;

bool is_unexplained_rejection(const Error& error) {
  return error.kind == ErrorKind::needs_operator && is_unexplained(error);
}

Next after_overflow(Context& context, SessionId id, Error error) {
  const auto session = context.change<Session>(id, [](Session& stored) {
    stored.overflows = std::min(stored.overflows + 1, max_overflows);
    // What even a fresh history overflows is no window to keep to once it has been mended.
    stored.window = stored.overflows < max_overflows ? request_tokens(stored) : 0;
  });
  if (session.overflows < max_overflows) {
    log::warning("{}: {}", id.str(), error.message());
    return go_on(effect::Summarise{id, SummaryOf::transcript});
  }
  return fail(ErrorKind::needs_operator, error.cause + " Even a compacted history is too large.",
              "Give the model a larger window or a higher limit on tokens a minute, or offer it "
              "fewer tools.");
}

// Whether the inputs in that state are part of a batch that was refused.
bool has_suspects(Context& context, SessionId id, InputState state) {
  return context.store.get<Session>(id).role == SessionRole::router &&
         std::ranges::any_of(context.store.inputs(id, state),
                             [](const Input& input) { return input.batch_limit > 0; });
}

bool reads_suspects(Context& context, SessionId id) {
  return has_suspects(context, id, InputState::open);
}

// Then a trial must show that the provider takes what comes before them.
bool seeks_refused_input(Context& context, SessionId id) {
  return reads_suspects(context, id) || has_suspects(context, id, InputState::unread);
}

// Leaves a Router nothing but the store's facts.
void clear_history(Context& context, SessionId id) {
  context.store.erase_settled_inputs(id);
  context.change<Session>(id, [](Session& stored) { stored.summary.clear(); });
  compact(context, id, "", SummaryOf::transcript);
}

// Providers do not say which message they mind. So the Router starts afresh, and takes the batch in
// halves until the one is refused alone.
Next find_refused_input(Context& context, SessionId id, bool passed_trial) {
  const auto batch = context.store.inputs(id, InputState::open);
  const int half = static_cast<int>(batch.size() + 1) / 2;
  if (batch.size() == 1 && batch.front().batch_limit == 1) {
    if (!passed_trial) return go_on(effect::AskModel{.session = id, .trial = true});
    context.store.erase<Input>(batch.front().id);
    context.behaviour_of(context.store.get<Session>(id)).set_aside(context, batch.front());
  } else {
    for (const Input& input : batch) {
      context.change<Input>(input.id, [&](Input& stored) { stored.batch_limit = half; });
    }
  }
  clear_history(context, id);
  context.change<Session>(id, [](Session& stored) { stored.state = SessionState::idle; });
  context.dirty.insert(id);
  return finished;
}

// What the provider minds is often a command's output, which a fresh start leaves behind.
Next start_afresh(Context& context, const Session& session, const Error& error) {
  log::warning("{}: {}", session.id.str(), error.message());
  if (session.role == SessionRole::router) {
    return find_refused_input(context, session.id, session.passed_trial);
  }
  context.change<Session>(session.id, [](Session& stored) { stored.restarted = true; });
  return go_on(effect::Summarise{session.id, SummaryOf::transcript});
}

// To send it again and again would cost money, and could get the account closed.
Next pause_refused_work(Context& context, SessionId id, const Error& error) {
  log::error("{}: {}", id.str(), error.message());
  const auto session = context.change<Session>(id, [](Session& stored) {
    stored.restarted = false;
    stored.state = stored.job ? SessionState::idle : SessionState::due;
  });
  if (session.job) {
    context.behaviour_of(session).give_up(context, session,
                                          "The model's provider refuses this task.");
    return finished;
  }
  context.behaviour_of(session).hold(
      context, session, Hold::provider,
      fmt::format("I have paused {}: my model's provider refuses to go on with it, because of its "
                  "content filter. The work so far is kept. Mention me with the word `continue` to "
                  "try again, or `stop` to end it.",
                  label_of(context.store.get<Ticket>(session.ticket))));
  return finished;
}

}  // namespace

Next after_failed_step(Context& context, EffectId request, SessionId id, const Error& error) {
  const bool is_refusal = error.kind == ErrorKind::permanent;
  const bool is_own_fault = is_refusal || blames_history(context, id, error);
  const auto session = context.store.get<Session>(id);
  context.change<Session>(id, [](Session& stored) { stored.passed_trial = false; });
  if (error.kind == ErrorKind::too_large) return after_overflow(context, id, error);
  if (is_own_fault && !session.restarted) return start_afresh(context, session, error);
  if (is_refusal) return pause_refused_work(context, id, error);
  if (session.restarted) return std::unexpected{error};
  return wait_out(context, request, id, error);
}

bool blames_history(Context& context, SessionId id, const Error& error) {
  return is_unexplained_rejection(error) && context.store.get<Session>(id).passed_trial;
}

Next wait_out(Context& context, EffectId request, SessionId id, const Error& error) {
  context.change<Session>(id, [](Session& stored) { stored.passed_trial = false; });
  if (!is_unexplained_rejection(error)) return std::unexpected{error};
  const Time since = context.store.get<EffectRecord>(request).failing_since;
  if (!reads_suspects(context, id) && context.now() - since < time_before_trial)
    return std::unexpected{error};
  return go_on(effect::AskModel{.session = id, .trial = true});
}

void count_discard(Error& error, int earlier_failures, bool passed_trial) {
  if (error.kind == ErrorKind::uncertain && is_unexplained(error) &&
      (passed_trial || earlier_failures + 1 >= discards_to_reject)) {
    error.kind = ErrorKind::needs_operator;
  }
}

std::vector<Message> trial_request(Context& context, const Session& session) {
  std::string text =
      notice_line(session.id.str(), "This is a connection test. Answer with one word.");
  if (seeks_refused_input(context, session.id)) {
    text = context.store.get<MessageRecord>(session.first_message).text + "\n" + text;
  }
  return {{.text = text}};
}

Error after_failed_trial(Context& context, SessionId id, Error error) {
  if ((is_rejection(error) || is_unexplained(error)) && seeks_refused_input(context, id)) {
    // The next trial then shows whether the operator has mended the facts.
    clear_history(context, id);
    error.cause += " The request held no message, only the team's memories and the open tickets.";
    error.remedy = "Forget the memory or stop the ticket that it minds, or choose another model.";
    error.kind = ErrorKind::needs_operator;
  }
  if (is_rejection(error)) error.kind = ErrorKind::needs_operator;
  return error;
}

void review_restart(Context& context, SessionId id) {
  const auto session = context.store.get<Session>(id);
  if (!session.restarted) return;
  const auto history = context.store.history(id, session.first_message);
  if (std::ranges::count(history, Speaker::assistant, &Message::speaker) < steps_to_recover) return;
  context.change<Session>(id, [](Session& stored) { stored.restarted = false; });
}

void keep_batch_limits(Context& context, SessionId id, std::vector<Input>& batch) {
  int owed = 0;
  int limit = reads_suspects(context, id) ? 0 : static_cast<int>(batch.size());
  const auto surplus = std::ranges::find_if(batch, [&](const Input& input) {
    if (input.batch_limit > 0) limit = std::min(limit, input.batch_limit);
    return input.kind < InputKind::job && ++owed > limit;
  });
  batch.erase(surplus, batch.end());
}

}  // namespace superagent::engine
