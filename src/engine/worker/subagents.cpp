// Child sessions of a worker. To its parent each is a job, whose output is the child's answer.
#include <fmt/core.h>

#include <algorithm>

#include "core/queries.hpp"
#include "present/describe.hpp"
#include "present/input_line.hpp"
#include "present/instructions.hpp"
#include "present/room.hpp"
#include "present/wording.hpp"
#include "sessions/features.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/text.hpp"
#include "tickets/jobs.hpp"
#include "worker/jobs.hpp"
#include "worker/tools.hpp"
#include "worker/worker.hpp"

namespace superagent::embedded {
extern const std::string_view subagent_md;
}

namespace superagent::engine {
namespace {

int depth_of(Store& store, const Session& session) {
  if (!session.job) return 0;
  return 1 + depth_of(store, store.get<Session>(store.get<Job>(session.job).session));
}

// The task, and what the worker's own mandate says of the place. Nothing of the conversation.
std::string mandate_for(Context& context, const Job& job) {
  const auto ticket = context.store.get<Ticket>(job.ticket);
  const Json whole = parse_json(read_inputs(context, ticket.session).at(0).line);
  Json line{{"type", "mandate"}, {"id", job.id.str()}, {"text", job.command}};
  for (const char* key : {"repository", "workspace", "machines", "skills", "using_skills",
                          "repository_instructions", "operator_instructions"}) {
    if (whole.contains(key)) line[key] = whole[key];
  }
  return input_line(line);
}

void end_subagent(Context& context, const Job& job, const JobOutcome& outcome) {
  interrupt_subagent(context, job, "the subagent was stopped");
  finish_job(context, job.id, outcome);
  for (const Job& own : jobs_of(context, context.store.get<Session>(job.subagent))) {
    stop_job(context, own);
  }
}

class SubagentBehaviour final : public WorkerBehaviour {
 public:
  std::string system_prompt(Context& context, const Session& session) const override {
    return fit_prompt(embedded::subagent_md, features_of(context, session));
  }

  const Toolbox& toolbox(Context& context, const Session& session) const override {
    static const Toolbox parent =
        worker_tools().only({"start", "stop", "read_file", "write_file", "edit_file", "apply_patch",
                             "subagent", "read", "search", "view", "list"});
    static const Toolbox leaf =
        parent.only({"start", "stop", "read_file", "write_file", "edit_file", "apply_patch", "read",
                     "search", "view", "list"});
    return depth_of(context.store, session) < context.settings.subagent_depth ? parent : leaf;
  }

  bool may_run(Context& context, const Session& session) const override {
    return WorkerBehaviour::may_run(context, session) &&
           context.store.get<Job>(session.job).running;
  }

  bool after_text(Context& context, const Session& session,
                  const std::string& text) const override {
    if (context.store.has_waking_input(session.id) || !jobs_of(context, session).empty()) {
      return false;
    }
    if (text.empty()) {
      add_notice(context, session.id, session.job.str(),
                 "Your reply was empty. Go on with the task, or give your answer.", false);
      return true;
    }
    finish_job(context, session.job,
               {.exit_code = 0,
                .output = head_and_tail(text, inline_bytes(context, SessionRole::worker))});
    return false;
  }

  void give_up(Context& context, const Session& session, const std::string& why) const override {
    end_subagent(context, context.store.get<Job>(session.job), {.ending = "it gave up: " + why});
  }

  std::vector<std::string> restate(Context& context, const Session& session) const override {
    Json state{{"type", "notice"},
               {"id", session.job.str()},
               {"text", "You have not yet given your answer."}};
    for (const Job& job : jobs_of(context, session))
      state["running_jobs"].push_back(sketch_job(job));
    std::vector lines{read_inputs(context, session.id).at(0).line, input_line(state)};
    restate_instructions(context, session.id, lines);
    return lines;
  }
};

}  // namespace

const Behaviour& subagent_behaviour() {
  static const SubagentBehaviour behaviour;
  return behaviour;
}

ToolResult subagent_tool(Context& context, const Call& call) {
  const std::string task{trim(call.text("task"))};
  const std::size_t room = inline_bytes(context, SessionRole::worker);
  if (task.empty()) return refuse("`task` is empty.");
  if (task.size() > room) {
    return refuse(fmt::format("a task holds at most {} bytes.", room),
                  "Put the details in a file, and name that.");
  }
  if (depth_of(context.store, call.session) >= context.settings.subagent_depth) {
    return refuse("the operator allows no subagent at this depth.", "Do the work yourself.");
  }
  const auto ticket = context.store.get<Ticket>(call.session.ticket);
  if (std::ssize(sessions_at_work(context, ticket)) > context.settings.max_subagents) {
    return refuse(fmt::format("{} subagents are already running.", context.settings.max_subagents),
                  "Wait for one, or `stop` one.");
  }

  Job job{.ticket = ticket.id,
          .session = call.session.id,
          .command = task,
          .started_at = context.now()};
  context.store.insert(job);
  Session child{.role = SessionRole::subagent,
                .audience = call.session.audience,
                .ticket = ticket.id,
                .job = job.id};
  context.store.insert(child);
  job.subagent = child.id;
  context.store.update(job);
  add_input(context,
            {.session = child.id, .kind = InputKind::mandate, .line = mandate_for(context, job)});
  note_paths(context, child.id, {});
  return answer(result_of(describe_job(job, call.room)));
}

void stop_subagent(Context& context, const Job& job) {
  end_subagent(context, job, {.ending = "stopped"});
}

}  // namespace superagent::engine
