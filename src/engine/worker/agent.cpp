#include "worker/agent.hpp"

#include <algorithm>

#include "sessions/behaviour.hpp"
#include "sessions/compaction.hpp"
#include "sessions/inbox.hpp"
#include "sessions/window.hpp"
#include "superagent/base/text.hpp"
#include "worker/tools.hpp"

namespace superagent::embedded {
extern const std::string_view agent_md;
}

namespace superagent::engine {
namespace {

constexpr int recalled_messages = 200;

// It has a shell, files and subagents of its own, and is a worker in all else.
class AgentBehaviour final : public Behaviour {
 public:
  Model& model(Context& context, const Session& session) const override {
    return *context.ports.agents.at(context.store.get<Ticket>(session.ticket).agent);
  }

  std::string system_prompt(Context& context, const Session&) const override {
    std::string prompt{embedded::agent_md};
    add_section(prompt, "From the operator: about the team", context.settings.prompts.team);
    return prompt;
  }

  const Toolbox& toolbox(Context&, const Session&) const override {
    static const Toolbox tools =
        worker_tools().only({"fetch", "publish", "report", "review", "rerun", "subscribe",
                             "unsubscribe", "hand_back", "read", "search"});
    return tools;
  }

  bool may_run(Context& context, const Session& session) const override {
    return worker_behaviour().may_run(context, session);
  }

  // Any input interrupts it, so quiet ones wait for one that is worth that.
  bool takes_quiet_inputs(const Session& session) const override { return session.reminded; }

  bool after_calls(Context& context, const Session& session) const override {
    return worker_behaviour().after_calls(context, session);
  }

  bool after_text(Context& context, const Session& session,
                  const std::string& text) const override {
    return worker_behaviour().after_text(context, session, text);
  }

  void give_up(Context& context, const Session& session, const std::string& why) const override {
    worker_behaviour().give_up(context, session, why);
  }

  void hold_for_budget(Context& context, const Session& session,
                       const std::string& why) const override {
    worker_behaviour().hold_for_budget(context, session, why);
  }

  std::vector<std::string> restate(Context& context, const Session& session) const override {
    return worker_behaviour().restate(context, session);
  }
};

Message recap(Context& context, const Session& session) {
  std::vector<Message> latest;
  for (MessageRecord& record : context.store.latest_messages(session.id, recalled_messages)) {
    latest.push_back({record.speaker, std::move(record.text), std::move(record.calls)});
  }
  auto lines = agent_behaviour().restate(context, session);
  lines.push_back(notice_line(
      session.id.str(),
      "You take over from an earlier run, whose commands have all ended. The workspace is as it "
      "was left, so look before you repeat anything. The lines above are the facts as of now. What "
      "follows is only a record of the latest messages, in short; `read` this id for more.\n" +
          transcript_of(latest, step_bytes(context, session.role) / 2)));
  return {.text = join(lines, "\n")};
}

}  // namespace

const Behaviour& agent_behaviour() {
  static const AgentBehaviour behaviour;
  return behaviour;
}

Agent* agent_of(Context& context, const Ticket& ticket) {
  const auto found = context.ports.agents.find(ticket.agent);
  return found == context.ports.agents.end() ? nullptr : found->second;
}

std::vector<Message> news_for_agent(Context& context, const Session& session, const Agent& agent) {
  auto news = context.store.history(session.id, session.first_message);
  if (!session.first_message) return news;
  news.erase(news.begin());
  if (agent.is_running(session.ticket)) return news;

  // The recap has the inputs' text, but cuts results short.
  Message opening = recap(context, session);
  for (const Message& message : news) {
    if (message.speaker != Speaker::user) continue;
    opening.images.insert(opening.images.end(), message.images.begin(), message.images.end());
  }
  std::erase_if(news, [](const Message& message) { return message.speaker == Speaker::user; });
  news.insert(news.begin(), std::move(opening));
  return news;
}

// `first_message` is the last one told rather than the next, so that retention keeps its id taken.
void mark_as_told(Context& context, SessionId id) {
  const MessageId last = context.store.latest_messages(id, 1).at(0).id;
  context.change<Session>(id, [&](Session& session) {
    session.first_message = last;
    session.bytes = 0;
  });
}

void hurry_agent_if_due(Context& context, const Session& session) {
  if (session.role != SessionRole::agent || session.state != SessionState::thinking) return;
  if (!context.store.has_waking_input(session.id) && !context.store.fact(fact::paused)) return;
  if (Agent* agent = agent_of(context, context.store.get<Ticket>(session.ticket))) {
    agent->hurry(session.ticket);
  }
}

void dismiss_agents(Context& context, TicketId ticket) {
  for (const auto& [name, agent] : context.ports.agents) agent->dismiss(ticket);
}

}  // namespace superagent::engine
