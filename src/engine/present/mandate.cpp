#include "present/mandate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/audiences.hpp"
#include "core/directors.hpp"
#include "core/queries.hpp"
#include "present/describe.hpp"
#include "present/describe_briefs.hpp"
#include "present/input_line.hpp"
#include "present/instructions.hpp"
#include "present/memories.hpp"
#include "present/room.hpp"
#include "present/skills.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {
namespace {

constexpr int restated_jobs = 5;
constexpr std::size_t roomy_bytes = 12'000;  // With less, ordinary reading gets cut.

Json setup_of(const Ticket& ticket, const Recipe& recipe, const Checkout& checkout) {
  Json setup{{"branch", ticket.branch},
             {"base", "origin/" + ticket.base_branch},
             {"network", recipe.network}};
  put(setup, "prepared_with", recipe.prepare);
  put(setup, "test", recipe.test);
  put(setup, "lint", recipe.lint);
  for (const Service& service : recipe.services) setup["services"].push_back(service.name);
  if (!recipe.credentials.empty()) setup["credentials"] = recipe.credentials;
  if (!checkout.warnings.empty()) setup["warnings"] = checkout.warnings;
  if (!ticket.subject && !checkout.pull_commits.empty()) {
    // Oldest first, as `git cherry-pick` takes them.
    std::vector<std::string> commits;
    for (const auto& commit : checkout.pull_commits) commits.push_back(commit.substr(0, 12));
    setup["commits_to_cherry_pick_for_a_backport"] = join(commits, " ");
  }
  if (ticket.subject) {
    setup["note"] =
        in_place(ticket)
            ? "This is the pull request's own branch; `publish` pushes to it."
            : "This starts at the pull request's head, which you cannot push to; "
              "`publish` opens a new pull request. If a later request there names a newer `head`, "
              "`fetch` and merge that commit.";
  }
  return setup;
}

Json machines_for(Context& context, const Ticket& ticket, const Account& who) {
  Json machines = Json::array();
  if (!ticket.agent.empty()) return machines;  // Its own tools cannot leave the sandbox.
  for (const auto& [name, machine] : context.settings.machines) {
    if (!may_visit(context.settings, machine, who)) continue;
    machines.push_back({{"name", name}});
    put(machines.back(), "description", machine.description);
  }
  return machines;
}

void add_machines(Context& context, const Ticket& ticket, Json& mandate) {
  auto request = context.store.get<TriggerRecord>(ticket.origin);
  const bool edited = std::exchange(request.edited, false);
  const Json machines = machines_for(context, ticket, author_of(request));
  if (machines.empty()) return;
  mandate["machines"] = !edited ? machines
                                : Json(
                                      "none: the request may have been edited by someone else (on "
                                      "an issue, even a new label looks so). "
                                      "If the work needs the requester's own computer, tell them "
                                      "to ask for it as a new task, in a fresh comment.");
}

}  // namespace

Json describe_mandate(Context& context, const Ticket& ticket, const Checkout& checkout) {
  Store& store = context.store;
  const std::size_t room = inline_bytes(context, SessionRole::worker);
  const RepositorySettings& settings = context.settings.of(ticket.repository);
  const auto request = store.get<TriggerRecord>(ticket.origin);
  const auto brief = store.find<BriefRecord>(BriefId{request.id.value()});

  Json line{{"type", "mandate"},
            {"id", ticket.id.str()},
            {"name", ticket.name},
            {"text", clip(ticket.mandate, room)},
            {"request", describe_trigger(store, request,
                                         inline_bytes(context, SessionRole::worker, request))}};
  // Of a request over several repositories, that may be another part's.
  line["request"].erase("ticket");
  put(line, "repository", ticket.repository);
  line["workspace"] = ticket.repository.empty()
                          ? Json("none: this ticket has no repository or sandbox")
                          : setup_of(ticket, settings.recipe, checkout);
  if (is_private_to(context, ticket, ticket.thread)) {
    withhold_private(context, ticket, line["request"]);
    line["thread"] = {
        {"id", brief ? brief->id.str() : ticket.thread.str()},
        {"withheld",
         "This conversation has fewer readers than the repository. `read` this id only if the work "
         "needs it: from then on the requester must approve each publication."}};
  } else if (brief && !brief->brief.notes.empty()) {
    line["thread"] = describe_for_worker(*brief, request, room);
  } else {
    add_surroundings(store, request, Viewer{ticket.audience}, line["request"]);
  }
  if (ticket.silent) line["silent"] = true;
  if (room < roomy_bytes && ticket.agent.empty()) {
    line["limits"] = fmt::format(
        "Your context is small. A result is cut at {} bytes, and all those of one reply together "
        "at {}, so read narrow ranges.",
        room, step_bytes(context, SessionRole::worker));
  }
  add_machines(context, ticket, line);
  add_skills(context, ticket, checkout, line);
  put(line, "operator_instructions", clip(settings.instructions, room));
  put(line, "pull_request_template", clip(checkout.pull_template, room / 2));
  // What a worker knows can end up in its repository, so it gets only what may be read there.
  const Json memories = recall_memories(
      context, SessionRole::worker, readers_of(context, ticket),
      {repository_scope(ticket.repository), person_scope(context, request), team_scope});
  if (!memories.empty()) line["memories"] = memories;

  return line;
}

void add_facts(const WorkspaceFacts& facts, Json& mandate) {
  Json& workspace = mandate["workspace"];
  put(workspace, "path", facts.path);
  put(workspace, "system", facts.system);
  put(workspace, "tools", join(facts.tools, ", "));
  put(workspace, "tree", facts.tree);
  if (!facts.commits.empty()) workspace["commits"] = facts.commits;
}

std::vector<std::string> restate_ticket(Context& context, const Ticket& ticket) {
  Store& store = context.store;
  const auto inputs = read_inputs(context, ticket.session);

  // The mandate is first. Of the rest the newest matter most, and those not yet answered.
  std::vector<std::string> lines{inputs.at(0).line};
  Json answered = Json::array();
  std::size_t bytes = 0;
  const std::size_t room = step_bytes(context, SessionRole::worker) / 2;
  for (const Input& input : inputs | std::views::drop(1) | std::views::reverse) {
    const Json line = parse_json(input.line);
    const bool is_check =
        input.trigger && store.get<TriggerRecord>(input.trigger).kind == TriggerKind::check;
    if (is_check && input.state == InputState::settled) continue;
    if (input.state == InputState::open && bytes + input.line.size() <= room) {
      lines.insert(lines.begin() + 1, input.line);
      bytes += input.line.size();
    } else if (bytes <= 2 * room) {
      const Json digest{{"id", line.at("id")},
                        {"text", clip(string_at(line, "text"), bytes < room ? 1000 : 80)},
                        {"untrusted", flag_at(line, "untrusted")},
                        {"answered", input.state == InputState::settled}};
      bytes += dump_json(digest).size();
      answered.insert(answered.begin(), digest);
    }
  }

  Json state{{"type", "notice"},
             {"id", ticket.id.str()},
             {"text", inputs.front().state == InputState::open
                          ? "Where the ticket stands. You have not yet given your final report."
                          : "Where the ticket stands. You have already reported on the mandate."},
             {"branch", ticket.branch},
             {"later_instructions", answered},
             {"pull_requests", sketch_pulls(store, ticket.id)}};
  for (const Job& job : jobs_of(context, store.get<Session>(ticket.session)))
    state["running_jobs"].push_back(sketch_job(job));
  for (const Job& job : store.latest_jobs(ticket.id, restated_jobs)) {
    if (!job.running) state["last_jobs"].push_back(sketch_job(job));
  }
  lines.push_back(input_line(state));
  restate_instructions(context, ticket.session, lines);
  return lines;
}

Json visitable_machines(Context& context, const Ticket& ticket) {
  return machines_for(context, ticket, author_of(context.store.get<TriggerRecord>(ticket.origin)));
}

void withhold_private(Context& context, const Ticket& ticket, Json& trigger) {
  if (!trigger.contains("linked")) return;
  for (Json& linked : trigger["linked"]) {
    if (!is_private_to(context, ticket, ThreadId::parse(string_at(linked, "thread")).value()))
      continue;
    linked = {{"id", linked["id"]}, {"url", linked["url"]}, {"withheld", "It is private."}};
  }
}

}  // namespace superagent::engine
