// The session that takes a second look at a worker's change.
#include <fmt/core.h>

#include <algorithm>

#include "core/queries.hpp"
#include "present/instructions.hpp"
#include "pulls/links.hpp"
#include "pulls/second_look.hpp"
#include "sessions/inbox.hpp"
#include "sessions/session.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "worker/conclusion.hpp"
#include "worker/tools.hpp"
#include "worker/worker.hpp"

namespace superagent::embedded {
extern const std::string_view reviewer_md, review_md, reviewer_tools_json;
}

namespace superagent::engine {
namespace {

constexpr std::size_t max_findings = 10;
constexpr std::size_t max_finding_bytes = 1000;
constexpr int max_refusals = 3;
constexpr int max_steps = 12;

Result<std::vector<std::string>> findings_in(Context& context, const Call& call) {
  const auto& paths = call.session.reviewing.value().paths;
  std::vector<std::string> findings;
  for (const Json& finding : member(call.arguments, "findings")) {
    const std::string text =
        first_words(log::redact(string_at(finding, "text")), max_finding_bytes);
    std::string place = string_at(finding, "path");
    if (place.starts_with("./")) place.erase(0, 2);
    if (!place.empty() && std::ranges::count(paths, place) == 0) {
      return refuse(fmt::format("the change has no file `{}`.", clip(place, 200)),
                    "Check that it exists, and name it in `text` instead.");
    }
    if (const auto line = integer_at(finding, "line"); line > 0 && !place.empty())
      place += fmt::format(":{}", line);
    if (!text.empty() && findings.size() < max_findings)
      findings.push_back("- " + (place.empty() ? text : place + ": " + text));
  }
  // They may end up on the pull request.
  const auto discreet =
      check_discretion(context, ticket_of(context, call.ref), join(findings, " "));
  if (!discreet) return std::unexpected{discreet.error()};
  return findings;
}

ToolResult findings_tool(Context& context, const Call& call) {
  const auto findings = findings_in(context, call);
  if (!findings) {
    context.change<Session>(call.session.id,
                            [](Session& stored) { ++stored.reviewing.value().refusals; });
    return std::unexpected{findings.error()};
  }
  file_findings(context, call.session.id, *findings);
  mark_step(context, call.session.id, StepOutcome::interrupted);
  return answer("Filed.");
}

class ReviewerBehaviour final : public WorkerBehaviour {
 public:
  Model& model(Context&, const Ports& ports, const Session&) const override {
    return ports.reviewer_model ? *ports.reviewer_model : ports.worker_model;
  }

  std::string system_prompt(Context&, const Session&) const override {
    return fmt::format("{}\n{}", embedded::reviewer_md, embedded::review_md);
  }

  const Toolbox& toolbox(Context&, const Session&) const override {
    static const Toolbox tools = worker_tools()
                                     .only({"start", "read_file"})
                                     .with(embedded::reviewer_tools_json, findings_tool);
    return tools;
  }

  bool may_run(Context& context, const Session& session) const override {
    return WorkerBehaviour::may_run(context, session) &&
           context.store.get<Job>(session.job).running;
  }

  bool after_calls(Context& context, const Session& session) const override {
    return count_step(context, session);
  }

  bool after_text(Context& context, const Session& session, const std::string&) const override {
    if (!count_step(context, session) || !jobs_of(context, session).empty()) return false;
    if (session.reminders > 0) {
      skip_review(context, session.id, "the reviewer gave no verdict");
      return false;
    }
    remind(context, session, "Nobody sees plain text. Go on, or call `findings`.");
    return true;
  }

  void give_up(Context& context, const Session& session, const std::string&) const override {
    skip_review(context, session.id, "the reviewer gave no verdict");
  }

  std::vector<std::string> restate(Context& context, const Session& session) const override {
    std::vector lines{read_inputs(context, session.id).at(0).line};
    restate_instructions(context, session.id, lines);
    return lines;
  }

 private:
  // Says whether it may take another.
  bool count_step(Context& context, const Session& before) const {
    if (!may_run(context, before)) return false;
    const auto session = context.change<Session>(
        before.id, [](Session& stored) { ++stored.reviewing.value().steps; });
    const Reviewing& reviewing = session.reviewing.value();
    if (reviewing.steps >= max_steps || reviewing.refusals >= max_refusals) {
      give_up(context, session, "");
      return false;
    }
    if (reviewing.steps == max_steps - 2)
      add_notice(context, session.id, session.job.str(), "Call `findings` now.", false);
    return true;
  }
};

}  // namespace

const Behaviour& reviewer_behaviour() {
  static const ReviewerBehaviour behaviour;
  return behaviour;
}

}  // namespace superagent::engine
