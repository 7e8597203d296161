#include "router/router.hpp"

#include <fmt/core.h>

#include "core/outbox.hpp"
#include "core/triggers.hpp"
#include "present/describe.hpp"
#include "present/input_line.hpp"
#include "present/memories.hpp"
#include "present/room.hpp"
#include "recall/looking.hpp"
#include "recall/tools.hpp"
#include "router/step.hpp"
#include "router/tools.hpp"
#include "sessions/behaviour.hpp"
#include "sessions/cache.hpp"
#include "sessions/features.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"
#include "tickets/reports.hpp"

namespace superagent::embedded {
extern const std::string_view router_md, abilities_md, router_tools_json, recall_tools_json;
}

namespace superagent::engine {
namespace {

constexpr int max_lookups = 6;
constexpr int restated_tickets = 200;

void abandon(Context& context, const Input& input) {
  context.store.erase<Input>(input.id);
  if (input.report) return post_report_as_written(context, input.report);
  const auto trigger = context.store.get<TriggerRecord>(input.trigger);
  set_fate(context, trigger.id, Fate::undecided, "the Router gave no usable decision");
  if (trigger.is_explicit()) {
    say(context, trigger.thread,
        "I could not work out what to do with this: my model gave no usable answer. Nothing was "
        "started. Please ask again.");
  }
}

// Ends a step. What is left open is offered again, a bounded number of times.
bool offer_again(Context& context, const Session& session) {
  context.change<Session>(session.id, [](Session& stored) { stored.lookups = 0; });
  context.store.erase_settled_inputs(session.id);
  std::vector<std::string> again;
  for (Input& input : context.store.inputs(session.id, InputState::open)) {
    if (++input.offers >= max_offers) {
      abandon(context, input);
      continue;
    }
    input.state = InputState::unread;
    context.store.update(input);
    again.push_back(input.report ? input.report.str() : input.trigger.str());
  }
  if (!again.empty()) {
    add_notice(
        context, session.id, session.id.str(),
        fmt::format("Not settled yet, so shown again: {}. Nobody sees plain text: use `decide` "
                    "or `reply`.",
                    join(again, ", ")),
        false);
  }
  return false;
}

// A step that acts is undone as a whole, which one that waits cannot be.
template <Tool tool>
ToolResult unless_looking(Context& context, const Call& call) {
  if (!is_looking_step(context, call.session)) return tool(context, call);
  return refuse("not run, since this reply also calls `view` or `list`.", "Call it again now.");
}

class RouterBehaviour final : public Behaviour {
 public:
  Model& model(Context&, const Ports& ports, const Session&) const override {
    return ports.router_model;
  }

  std::string system_prompt(Context& context, const Session& session) const override {
    const Prompts& prompts = context.settings.prompts;
    std::string prompt = fit_prompt(embedded::router_md, features_of(context, session));
    prompt += embedded::abilities_md;
    add_named_models(prompt, context.settings);
    add_section(prompt, "From the operator: about the team", prompts.team);
    add_section(prompt, "From the operator: which inferred triggers to take up", prompts.policy);
    for (const auto& [source, style] : prompts.styles) {
      add_section(prompt, "From the operator: how to write on " + source, style);
    }
    return prompt;
  }

  const Toolbox& toolbox(Context&, const Session&) const override {
    static const Toolbox tools{{embedded::router_tools_json, embedded::recall_tools_json},
                               {{"decide", unless_looking<decide_tool>},
                                {"reply", unless_looking<reply_tool>},
                                {"note", unless_looking<note_tool>},
                                {"remember", unless_looking<remember_tool>},
                                {"forget", unless_looking<forget_tool>},
                                {"schedule", unless_looking<schedule_tool>},
                                {"read", read_tool},
                                {"search", search_tool},
                                {"view", view_tool},
                                {"list", list_tool}}};
    return tools;
  }

  bool may_run(Context&, const Session&) const override { return true; }

  void before_waking(Context& context, const Session& session) const override {
    if (context.store.inputs(session.id, InputState::open, 1).empty())
      drop_old_turns(context, session);
  }

  bool run_calls(Context& context, const Session& session,
                 const std::function<bool()>& run) const override {
    if (is_looking_step(context, session)) return run();
    run_all_or_nothing(context, session, run);
    return true;  // No call of such a step waits.
  }

  bool after_calls(Context& context, const Session& session) const override {
    const bool unsettled = !context.store.inputs(session.id, InputState::open, 1).empty();
    if (!unsettled || !session.step_looked_up || session.lookups >= max_lookups) {
      return offer_again(context, session);
    }
    context.change<Session>(session.id, [](Session& stored) { ++stored.lookups; });
    return true;
  }

  bool after_text(Context& context, const Session& session, const std::string&) const override {
    return offer_again(context, session);
  }

  void give_up(Context& context, const Session& session, const std::string&) const override {
    abandon_batch(context, session.id);
  }

  void hold(Context& context, const Session& session, Hold, const std::string& why) const override {
    announce_router_delay(context, session.id, why);
  }

  void set_aside(Context& context, const Input& input) const override {
    if (input.report) return post_report_as_written(context, input.report);
    const auto trigger = context.store.get<TriggerRecord>(input.trigger);
    set_fate(context, trigger.id, Fate::set_aside, "the model's provider refuses to read it");
    if (!trigger.is_explicit()) return;
    say(context, trigger.thread,
        "My model's provider refuses to read this message or something in its thread, so nothing "
        "was "
        "started. Please ask in other words, or in a new thread.");
  }

  std::vector<std::string> restate(Context& context, const Session& session) const override {
    for (const Input& input : context.store.inputs(session.id, InputState::open)) {
      set_state(context, input.id, InputState::unread);
    }
    Json tickets = Json::array();
    std::size_t bytes = 0;
    for (const Ticket& ticket : context.store.open_tickets(restated_tickets)) {
      if (!may_read(session.audience, ticket.audience)) continue;
      tickets.push_back(sketch_ticket(ticket));
      bytes += dump_json(tickets.back()).size();
      if (bytes > step_bytes(context, session.role) / 3) {
        tickets.push_back("There may be more; `search` finds them.");
        break;
      }
    }
    return {input_line(
        {{"type", "notice"},
         {"id", session.id.str()},
         {"text", "The open tickets and the team's memories."},
         {"tickets", tickets},
         {"memories", recall_memories(context, session.role, session.audience, {team_scope})}})};
  }
};

}  // namespace

const Behaviour& router_behaviour() {
  static const RouterBehaviour behaviour;
  return behaviour;
}

void announce_router_delay(Context& context, SessionId id, const std::string& text) {
  for (const Input& input : context.store.unexcused_inputs(id)) {
    if (input.report) {
      post_report_as_written(context, input.report);
      continue;
    }
    context.change<Input>(input.id, [](Input& stored) { stored.excused = true; });
    say(context, context.store.get<TriggerRecord>(input.trigger).thread, text);
  }
}

void abandon_batch(Context& context, SessionId id) {
  interrupt_session(context, id, "the batch was given up");
  context.change<Session>(id, [](Session& session) { session.state = SessionState::idle; });
  for (const Input& input : context.store.inputs(id, InputState::open)) abandon(context, input);
  context.store.erase_settled_inputs(id);
  context.dirty.insert(id);
}

}  // namespace superagent::engine
