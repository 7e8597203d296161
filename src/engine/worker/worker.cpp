#include "worker/worker.hpp"

#include <algorithm>

#include "recall/tools.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "tickets/lifecycle.hpp"
#include "tickets/reports.hpp"
#include "worker/jobs.hpp"
#include "worker/loops.hpp"
#include "worker/mandate.hpp"
#include "worker/tools.hpp"
#include "worker/visits.hpp"

namespace superagent::embedded {
extern const std::string_view worker_md, worker_tools_json, recall_tools_json;
}

namespace superagent::engine {
namespace {

bool owes_report(Context& context, const Session& session) {
  const auto is_request = [&](const Input& input) {
    return input.kind == InputKind::mandate ||
           (input.trigger && context.store.get<TriggerRecord>(input.trigger).is_explicit());
  };
  return std::ranges::any_of(context.store.inputs(session.id, InputState::open), is_request) ||
         !std::ranges::all_of(context.store.pulls_of(session.ticket), &PullRecord::announced);
}

// Words alone are no sign that a silent ticket has found something, or that a question has had its
// answer.
ReportStatus status_of_plain_text(Context& context, TicketId id) {
  if (context.store.get<Ticket>(id).silent) return ReportStatus::dropped;
  const bool has_news = !std::ranges::all_of(context.store.pulls_of(id), &PullRecord::announced);
  return last_reported_blocked(context, id) && !has_news ? ReportStatus::blocked
                                                         : ReportStatus::ready;
}

}  // namespace

Model& WorkerBehaviour::model(Context& context, const Session&) const {
  return context.ports.worker_model;
}

std::string WorkerBehaviour::system_prompt(Context& context, const Session&) const {
  std::string prompt{embedded::worker_md};
  add_section(prompt, "From the operator: about the team", context.settings.prompts.team);
  return prompt;
}

const Toolbox& WorkerBehaviour::toolbox(Context& context, const Session& session) const {
  static const Toolbox visiting =
      worker_tools().only({"start", "stop", "read_file", "write_file", "edit_file", "report",
                           "hand_back", "read", "search"});
  static const Toolbox talking = visiting.only({"report", "hand_back", "read", "search"});
  const auto ticket = context.store.get<Ticket>(session.ticket);
  if (!ticket.repository.empty()) return worker_tools();
  return visitable_machines(context, ticket).empty() ? talking : visiting;
}

bool WorkerBehaviour::may_run(Context& context, const Session& session) const {
  const auto ticket = context.store.get<Ticket>(session.ticket);
  return ticket.state == TicketState::working && ticket.launched;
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
  if (!owes_report(context, session)) {
    rest_quietly(context, session.ticket);
    return false;
  }
  if (session.reminded && !text.empty()) {
    file_report(context, session.ticket, status_of_plain_text(context, session.ticket), text);
    return false;
  }
  context.change<Session>(session.id, [](Session& stored) { stored.reminded = true; });
  add_notice(context, session.id, session.ticket.str(),
             "No job is running, and someone still waits for your answer. Nobody sees plain text: "
             "go on with the work, or call `report`.",
             false);
  return true;
}

void WorkerBehaviour::give_up(Context& context, const Session& session,
                              const std::string& why) const {
  fail_ticket(context, session.ticket, why);
}

void WorkerBehaviour::hold_for_budget(Context& context, const Session& session,
                                      const std::string& why) const {
  hold_back(context, session.ticket, WaitReason::budget, why);
}

std::vector<std::string> WorkerBehaviour::restate(Context& context, const Session& session) const {
  return restate_ticket(context, context.store.get<Ticket>(session.ticket));
}

bool WorkerBehaviour::cut_wait_short(Context& context, const Session& session,
                                     bool is_last_call) const {
  // Only the last: a later call may count on a quick command having ended.
  if (session.awaited_job && is_last_call && has_unread_words(context, session.id)) {
    end_wait(context, session.id);
    return true;
  }
  return !context.settings.machines.empty() && has_unread_words(context, session.id) &&
         give_up_visit(context, session);
}

void WorkerBehaviour::after_advance(Context& context, const Session& session) const {
  if (!context.settings.machines.empty()) doze_if_stranded(context, session.ticket);
}

const Toolbox& worker_tools() {
  static const Toolbox tools{{embedded::worker_tools_json, embedded::recall_tools_json},
                             {{"start", start_tool},
                              {"stop", stop_tool},
                              {"read_file", file_tool},
                              {"write_file", file_tool},
                              {"edit_file", file_tool},
                              {"fetch", fetch_tool},
                              {"publish", publish_tool},
                              {"report", report_tool},
                              {"review", review_tool},
                              {"rerun", rerun_tool},
                              {"subscribe", subscribe_tool},
                              {"unsubscribe", unsubscribe_tool},
                              {"hand_back", hand_back_tool},
                              {"subagent", subagent_tool},
                              {"read", read_tool},
                              {"search", search_tool}}};
  return tools;
}

const Behaviour& worker_behaviour() {
  static const WorkerBehaviour behaviour;
  return behaviour;
}

Ticket ticket_of(Context& context, CallRef call) {
  return context.store.get<Ticket>(context.store.get<Session>(call.session).ticket);
}

std::function<void(const Error&)> refuses(Context& context, CallRef call) {
  return
      [&context, call](const Error& error) { finish_call(context, call, std::unexpected{error}); };
}

}  // namespace superagent::engine
