#include "router/step.hpp"

#include <algorithm>
#include <map>

#include "core/queries.hpp"
#include "router/accepting.hpp"
#include "router/router.hpp"
#include "router/tools.hpp"
#include "sessions/behaviour.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

constexpr std::string_view error_mark = "error: ";
constexpr std::size_t max_refusal_bytes = 600;

struct Undo {};

// Marks on the inputs what became of the calls that cite them.
void review_calls(Context& context, const Session& session) {
  const auto step = context.store.history(session.id, session.step);
  const Toolbox& toolbox = router_behaviour().toolbox(context, session);
  for (std::size_t at = 0; at < step.front().calls.size(); ++at) {
    const ToolCall& call = step.front().calls[at];
    // It holds each of its refusals against that decision's own trigger.
    if (call.name == "decide" && toolbox.arguments_of(call)) continue;
    const Json arguments = parse_json(call.arguments);
    const std::string cause = string_at(arguments, "cause");
    const std::string& result = step.at(at + 1).text;
    if (result.starts_with(error_mark)) {
      blame_input(context, session.id, cause.empty() ? string_at(arguments, "to") : cause,
                  result.substr(error_mark.size()));
    } else if (const auto input = input_named(context, session.id, cause)) {
      context.change<Input>(input->id, [](Input& stored) { stored.acted = true; });
    }
  }
}

// A reply that started nothing must not pass for an acknowledgement.
void mark_mere_answers(Context& context, SessionId session) {
  for (const Input& input : context.store.inputs(session, InputState::settled)) {
    if (!input.answer || input.acted) continue;
    const auto trigger = context.store.get<TriggerRecord>(input.trigger);
    // Nobody waits for a reminder to be acknowledged.
    const bool is_timed =
        trigger.kind == TriggerKind::schedule || trigger.kind == TriggerKind::calendar;
    if (trigger.fate != Fate::answered || is_timed) continue;
    context.change<PostRecord>(
        input.answer, [](PostRecord& post) { post.text += "\n\n_No new work was started._"; });
    context.change<Input>(input.id, [](Input& stored) { stored.answer = {}; });
  }
}

}  // namespace

void run_all_or_nothing(Context& context, const Session& session,
                        const std::function<bool()>& run) {
  const auto batch = context.store.inputs(session.id, InputState::open);
  std::map<InputId, std::string> refusals;
  const auto try_calls = [&] {
    for (const auto& [id, refusal] : refusals) {
      context.change<Input>(id, [&](Input& input) { input.refusal = refusal; });
    }
    run();
    review_calls(context, session);
    bool must_undo = false;
    for (const Input& before : batch) {
      const auto after = context.store.find<Input>(before.id);
      if (!after || after->refusal.empty()) continue;
      const bool took_effect = after->state == InputState::settled || after->acted != before.acted;
      must_undo |= refusals.emplace(before.id, after->refusal).second && took_effect;
      context.change<Input>(before.id, [](Input& input) { input.refusal.clear(); });
    }
    if (must_undo) throw Undo{};
  };
  // Each further try refuses at least one more input.
  for (;;) {
    try {
      context.store.atomically(try_calls);
      check_access_later(context, session.id);
      return mark_mere_answers(context, session.id);
    } catch (const Undo&) {
    }
  }
}

void blame_input(Context& context, SessionId session, const std::string& id,
                 const std::string& refusal) {
  const auto cited = input_named(context, session, id);
  for (const Input& input : cited ? std::vector{*cited} : read_inputs(context, session)) {
    if (!input.refusal.empty()) continue;
    context.change<Input>(
        input.id, [&](Input& stored) { stored.refusal = clip(refusal, max_refusal_bytes); });
  }
}

}  // namespace superagent::engine
