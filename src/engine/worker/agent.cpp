// Workers whose steps an outside coding agent takes.
#include "superagent/ports/agent.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/queue.hpp"
#include "present/room.hpp"
#include "present/wording.hpp"
#include "sessions/compaction.hpp"
#include "sessions/requests.hpp"
#include "sessions/session.hpp"
#include "sessions/spend.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "tickets/workspace.hpp"
#include "worker/tools.hpp"
#include "worker/worker.hpp"

namespace superagent::engine {
namespace {

constexpr int recalled_messages = 200;
constexpr int max_failures = 3;

// `news` is what no run has been told.
Message recap(Context& context, const Session& session, const std::vector<Message>& news) {
  std::vector<Message> latest;
  for (MessageRecord& record : context.store.latest_messages(session.id, recalled_messages)) {
    latest.push_back({record.speaker, std::move(record.text), std::move(record.calls)});
  }
  auto lines = agent_behaviour().restate(context, session);
  std::vector<Image> images;
  for (const Message& message : news) {
    if (message.speaker != Speaker::user) continue;
    images.insert(images.end(), message.images.begin(), message.images.end());
    // Most are in no restatement, and one may say that the workspace was rebuilt.
    for (const std::string& line : split(message.text, '\n')) {
      const bool is_notice = string_at(parse_json(line), "type") == "notice";
      if (is_notice && std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
  }
  lines.push_back(notice_line(
      session.id.str(),
      "You take over from an earlier run, whose commands have all ended. Look at the workspace "
      "before you repeat anything. The lines above are the facts as of now. What "
      "follows is only a record of the latest messages, in short; `read` this id for more.\n" +
          transcript_of(latest, step_bytes(context, session.role) / 2)));
  return {.text = join(lines, "\n"), .images = std::move(images)};
}

// One that is not running gets where the ticket stands.
std::vector<Message> news_for_agent(Context& context, const Session& session, const Agent& agent) {
  auto news = context.store.history(session.id, session.first_message);
  if (!session.first_message) return news;
  news.erase(news.begin());
  if (agent.is_running(session.ticket)) return news;

  // The recap has the inputs' text, but cuts results short.
  Message opening = recap(context, session, news);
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

// The next try starts the agent afresh.
Next after_failure(Context& context, SessionId id, const std::string& name, const Error& error) {
  const auto session = context.change<Session>(id, [](Session& stored) { ++stored.overflows; });
  if (session.overflows < max_failures) {
    return fail(ErrorKind::transient,
                fmt::format("The coding agent `{}` failed. {}", name, error.message()));
  }
  context.behaviour_of(session).give_up(
      context, session,
      fmt::format("The coding agent `{}` failed {} times. {}", name, session.overflows,
                  log::redact(error.message())));
  return finished;
}

Next after_stretch(Context& context, SessionId id, const std::string& name,
                   const Result<ModelReply>& reply) {
  mark_as_told(context, id);
  if (!reply && is_rejection(reply.error())) return after_failure(context, id, name, reply.error());
  if (!reply) return std::unexpected{reply.error()};
  // A call is no sign of health: it may come before every crash, and cost nothing.
  if (!reply->goes_on && reply->message.calls.empty() && !reply->message.text.empty()) {
    context.change<Session>(id, [](Session& stored) { stored.overflows = 0; });
  }
  take_reply(context, id, *reply);
  return finished;
}

// Whether an input, the operator's pause or a cap should not wait for the end of the stretch.
bool must_hurry(Context& context, const Session& session) {
  return session.state == SessionState::thinking &&
         (context.store.has_waking_input(session.id) || context.store.fact(fact::paused) ||
          exhausted_budget(context, session));
}

// It has a shell, files and subagents of its own, and is a worker in all else.
class AgentBehaviour final : public WorkerBehaviour {
 public:
  Model& model(Context& context, const Ports& ports, const Session& session) const override {
    return *ports.agents.at(context.store.get<Ticket>(session.ticket).agent);
  }

  const Toolbox& toolbox(Context&, const Session&) const override {
    static const Toolbox tools = worker_tools().only(
        {"fetch", "publish", "report", "review", "update_issue", "open_issue", "rerun", "subscribe",
         "unsubscribe", "hand_back", "read", "search", "view", "list"});
    return tools;
  }

  // Any input interrupts one that runs, so quiet ones wait for one that is worth that.
  bool takes_quiet_inputs(Context& context, const Session& session) const override {
    return session.reminders > 0 ||
           !context.catalog.is_agent_running(context.store.get<Ticket>(session.ticket));
  }

  bool keeps_own_context() const override { return true; }

  void ask(Context& context, const Attempt& attempt, const Session& session) const override {
    const auto ticket = context.store.get<Ticket>(session.ticket);
    Agent* agent = port_named(attempt.ports().agents, ticket.agent);
    if (!agent) {
      return attempt.finish([this, &context, session, name = ticket.agent] {
        give_up(context, session,
                fmt::format("Its coding agent, `{}`, is no longer configured. Please ask again.",
                            name));
      });
    }
    const Workspace workspace = workspace_of(context, ticket);
    send_request(context, attempt, session, news_for_agent(context, session, *agent),
                 std::bind_front(after_stretch, std::ref(context), session.id, ticket.agent),
                 &workspace);
    // Input may have come while this effect waited for its turn.
    if (must_hurry(context, session)) agent->hurry(ticket.id);
  }

  void after_advance(Context& context, const Session& session) const override {
    if (!must_hurry(context, session)) return;
    enqueue(context, "hurry " + session.id.str(), effect::HurryAgent{session.ticket},
            session.ticket);
  }
};

}  // namespace

const Behaviour& agent_behaviour() {
  static const AgentBehaviour behaviour;
  return behaviour;
}

void perform(Context& context, const Attempt& attempt, const effect::HurryAgent& effect) {
  Agent* agent = port_named(attempt.ports().agents, context.store.get<Ticket>(effect.ticket).agent);
  if (agent) agent->hurry(effect.ticket);
  attempt.finish([] {});
}

}  // namespace superagent::engine
