#include "worker/worker.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/models.hpp"
#include "core/queries.hpp"
#include "core/queue.hpp"
#include "present/follow_up.hpp"
#include "present/mandate.hpp"
#include "pulls/approval.hpp"
#include "pulls/consent.hpp"
#include "pulls/publish.hpp"
#include "recall/looking.hpp"
#include "recall/tools.hpp"
#include "sessions/cache.hpp"
#include "sessions/features.hpp"
#include "sessions/inbox.hpp"
#include "sessions/requests.hpp"
#include "sessions/session.hpp"
#include "tickets/budget.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/model_choice.hpp"
#include "worker/conclusion.hpp"
#include "worker/jobs.hpp"
#include "worker/loops.hpp"
#include "worker/tools.hpp"
#include "worker/visits.hpp"

namespace superagent::embedded {
extern const std::string_view worker_md, review_md, worker_tools_json, recall_tools_json;
}

namespace superagent::engine {
namespace {

// For the tools that people see, which a reply often calls in the hope that all before went well.
template <Tool tool>
ToolResult unless_step_failed(Context& context, const Call& call) {
  if (call.session.step_outcome == StepOutcome::sound) return tool(context, call);
  return refuse("not run, since an earlier call of this reply failed.",
                "Look at that result, and then call it again if it is still right.");
}

}  // namespace

Model& WorkerBehaviour::model(Context& context, const Ports& ports, const Session& session) const {
  Model* named = port_named(ports.named_models, model_name_of(context, session));
  return named ? *named : ports.worker_model;
}

std::string WorkerBehaviour::system_prompt(Context& context, const Session& session) const {
  const Features features = features_of(context, session);
  std::string prompt = fit_prompt(embedded::worker_md, features);
  if (features.contains("subject")) prompt.append("\n").append(embedded::review_md);
  add_section(prompt, "From the operator: about the team", context.settings.prompts.team);
  if (session.role != SessionRole::agent) add_named_models(prompt, context.settings);
  return prompt;
}

const Toolbox& WorkerBehaviour::toolbox(Context& context, const Session& session) const {
  static const Toolbox visiting = worker_tools().only(
      {"start", "stop", "read_file", "write_file", "edit_file", "apply_patch", "report", "review",
       "update_issue", "open_issue", "hand_back", "read", "search", "view", "list"});
  static const Toolbox talking = visiting.only({"report", "review", "update_issue", "open_issue",
                                                "hand_back", "read", "search", "view", "list"});
  const auto ticket = context.store.get<Ticket>(session.ticket);
  if (!ticket.repository.empty()) return worker_tools();
  return visitable_machines(context, ticket).empty() ? talking : visiting;
}

bool WorkerBehaviour::may_run(Context& context, const Session& session) const {
  const auto ticket = context.store.get<Ticket>(session.ticket);
  return ticket.state == TicketState::working && ticket.launched;
}

void WorkerBehaviour::before_waking(Context& context, const Session& session) const {
  // One that only a job wakes is in the middle of its work, and needs what it has read.
  if (has_unread_words(context, session.id)) shorten_if_cold(context, session);
}

bool WorkerBehaviour::after_calls(Context& context, const Session& session) const {
  watch_for_loop(context, session);
  return true;
}

bool WorkerBehaviour::after_text(Context& context, const Session& session,
                                 const std::string& text) const {
  if (context.store.has_waking_input(session.id) || !jobs_of(context, session).empty()) {
    return false;
  }
  if (owes_report(context, session) && (session.reminders == 0 || text.empty())) {
    remind(context, session,
           "No job is running, and someone still waits for your answer. Nobody sees plain text: "
           "go on with the work, or call `report`.");
    return true;
  }
  enqueue(context, session_lane(session.id), effect::Conclude{{session.id, session.serial}},
          session.ticket);
  return false;
}

void WorkerBehaviour::give_up(Context& context, const Session& session,
                              const std::string& why) const {
  if (move_up(context, session.ticket)) return leave_due(context, session.id);
  fail_ticket(context, session.ticket, why);
}

void WorkerBehaviour::hold(Context& context, const Session& session, Hold hold,
                           const std::string& why) const {
  hold_back(context, session.ticket, hold, why);
}

void WorkerBehaviour::after_charge(Context& context, const Session& session) const {
  warn_of_budget(context, session.ticket);
}

std::vector<std::string> WorkerBehaviour::restate(Context& context, const Session& session) const {
  auto lines = restate_ticket(context, context.store.get<Ticket>(session.ticket));
  if (!context.store.pulls_of(session.ticket).empty())
    lines.push_back(follow_up_line(session.ticket));
  return lines;
}

bool WorkerBehaviour::cut_wait_short(Context& context, const Session& session) const {
  end_wait_early(context, session);
  if (give_up_approval(context, session) || give_up_consent(context, session)) return true;
  return !context.settings.machines.empty() && has_unread_words(context, session.id) &&
         give_up_visit(context, session);
}

void WorkerBehaviour::after_advance(Context& context, const Session& session) const {
  if (!context.settings.machines.empty()) yield_if_stranded(context, session.ticket);
}

const Toolbox& worker_tools() {
  static const Toolbox tools{{embedded::worker_tools_json, embedded::recall_tools_json},
                             {{"start", start_tool},
                              {"stop", stop_tool},
                              {"read_file", file_tool},
                              {"write_file", file_tool},
                              {"edit_file", file_tool},
                              {"apply_patch", file_tool},
                              {"fetch", fetch_tool},
                              {"publish", unless_step_failed<publish_tool>},
                              {"report", unless_step_failed<report_tool>},
                              {"review", unless_step_failed<review_tool>},
                              {"update_issue", unless_step_failed<issue_tool>},
                              {"open_issue", unless_step_failed<issue_tool>},
                              {"rerun", unless_step_failed<rerun_tool>},
                              {"subscribe", subscribe_tool},
                              {"unsubscribe", unsubscribe_tool},
                              {"hand_back", hand_back_tool},
                              {"subagent", subagent_tool},
                              {"change_model", change_model_tool},
                              {"read", read_tool},
                              {"search", search_tool},
                              {"view", view_tool},
                              {"list", list_tool}}};
  return tools;
}

const Behaviour& worker_behaviour() {
  static const WorkerBehaviour behaviour;
  return behaviour;
}

}  // namespace superagent::engine
