#include "checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "items.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t max_summary = 1500;

// Of the entries with the same name, the one with the highest id.
template <class Name>
std::map<std::string, const Json*> latest_of(const Json& list, Name name) {
  std::map<std::string, const Json*> latest;
  for (const Json& entry : list) {
    const Json*& kept = latest[name(entry)];
    if (kept == nullptr || integer_at(entry, "id") > integer_at(*kept, "id")) kept = &entry;
  }
  return latest;
}

// Of a check run or a workflow's run.
Check::State state_of(const Json& run) {
  using enum Check::State;
  const auto status = string_at(run, "status");
  const auto conclusion = string_at(run, "conclusion");
  if (status == "waiting" || status == "action_required" || conclusion == "action_required") {
    return held;
  }
  if (status != "completed" || conclusion.empty()) return pending;
  if (conclusion == "success") return passed;
  if (conclusion == "neutral" || conclusion == "skipped") return skipped;
  const bool failed =
      conclusion == "failure" || conclusion == "timed_out" || conclusion == "startup_failure";
  return failed ? red : cancelled;
}

std::string digest_of(const std::vector<Check>& checks) {
  std::string states;
  for (const Check& check : checks) {
    states += fmt::format("{} {} ", check.attempt, static_cast<int>(check.state));
  }
  return digest(states);
}

}  // namespace

std::vector<Check> checks_of_workflow_runs(const Json& runs) {
  std::vector<Check> checks;
  for (const Json& run : runs) {
    const auto name = string_at(run, "name");
    const auto conclusion = string_at(run, "conclusion");
    checks.push_back(
        {.name = name.empty() ? string_at(run, "path") : name,
         .state = state_of(run),
         .attempt = fmt::format("w{}@{}", integer_at(run, "id"), integer_at(run, "run_attempt")),
         .started_at = time_at(run, "run_started_at"),
         .ended_at = updated_at(run),
         .url = string_at(run, "html_url"),
         .summary = conclusion == "startup_failure" ? "The workflow could not start." : "",
         .of_actions = true,
         .suite = integer_at(run, "check_suite_id"),
         .workflow_run = integer_at(run, "id"),
         .workflow = integer_at(run, "workflow_id"),
         .event = string_at(run, "event")});
  }
  return checks;
}

std::vector<Check> checks_of_statuses(const Json& statuses) {
  using enum Check::State;
  std::vector<Check> checks;
  const auto name = [](const Json& status) { return string_at(status, "context"); };
  for (const auto& [context, status] : latest_of(statuses, name)) {
    // Gitea calls it `status`.
    const auto state = string_at(*status, status->contains("state") ? "state" : "status");
    checks.push_back({.name = context,
                      .state = state == "failure" || state == "error" ? red
                               : state == "pending"                   ? pending
                               : state == "success"                   ? passed
                                                                      : skipped,
                      .attempt = fmt::format("s{}", integer_at(*status, "id")),
                      .ended_at = updated_at(*status),
                      .url = string_at(*status, "target_url"),
                      .summary = clip(string_at(*status, "description"), max_summary)});
  }
  return checks;
}

std::vector<Check> checks_of_check_runs(const Json& runs) {
  std::vector<Check> checks;
  const auto suite_of = [](const Json& run) {
    return integer_at(member(run, "check_suite"), "id");
  };
  // Two workflows may each have a job of the same name.
  const auto name = [&](const Json& run) {
    return fmt::format("{} {}", string_at(run, "name"), suite_of(run));
  };
  for (const auto& [_, run] : latest_of(runs, name)) {
    const Json& output = member(*run, "output");
    const auto summary = string_at(output, "title") + "\n" + string_at(output, "summary") + "\n" +
                         string_at(output, "text");
    const auto details = string_at(*run, "details_url");
    const bool of_actions = string_at(member(*run, "app"), "slug") == "github-actions";
    checks.push_back(
        {.name = string_at(*run, "name"),
         .state = state_of(*run),
         .attempt = fmt::format("r{}@{}", integer_at(*run, "id"), string_at(*run, "completed_at")),
         .started_at = time_at(*run, "started_at"),
         .ended_at = time_at(*run, "completed_at"),
         .url = details.empty() ? string_at(*run, "html_url") : details,
         .summary = clip(trim(summary), max_summary),
         .run_id = integer_at(*run, "id"),
         .of_actions = of_actions,
         .has_annotations = integer_at(output, "annotations_count") > 0,
         .suite = suite_of(*run),
         .workflow_run = of_actions ? number_after(details, "/actions/runs/") : 0});
  }
  return checks;
}

void read_checks(Api& api, const RepoPtr& repo, const std::string& commit, Checks known,
                 Done<Checks> done, bool with_workflows) {
  const auto checks = std::make_shared<Checks>(std::move(known));
  std::vector<Step> steps;
  const auto read = [&](Checks::List& list, const std::string& path, const char* key, auto parse) {
    if (list.forbidden || list.absent) return;
    Request request = repo->at(path);
    request.tolerate = {403, 404, 410};
    request.etag = list.etag;
    request.list_key = key;
    steps.emplace_back([=, &api, &list](const Done<>& listed) {
      api.get_all(request, then(listed, [=, &list](const Reply& reply) {
                    list.etag = reply.etag;
                    if (reply.unchanged()) return listed({});
                    list.entries = parse(reply.body);
                    list.digest = digest_of(*list.entries);
                    list.forbidden = reply.status == 403;
                    // A server without Actions. The other lists may lack only this commit.
                    list.absent = !reply.ok() && &list == &checks->workflows;
                    listed({});
                  }));
    });
  };
  const auto sha = url_encoded(commit);
  if (!api.dialect().has_check_runs) {
    checks->workflows = checks->runs = {.entries = std::vector<Check>{}, .absent = true};
  }
  // Workflows come first, so that a run that has ended has all its jobs among the check runs.
  if (with_workflows) {
    read(checks->workflows, "/actions/runs?head_sha=" + sha, "workflow_runs",
         checks_of_workflow_runs);
  }
  read(checks->statuses, "/commits/" + sha + "/status", "statuses", checks_of_statuses);
  read(checks->runs, "/commits/" + sha + "/check-runs", "check_runs", checks_of_check_runs);
  in_turn(std::move(steps), then(done, [=] { done(std::move(*checks)); }));
}

void read_tip(Api& api, const RepoPtr& repo, const std::string& branch, Done<std::string> done) {
  api.get(repo->maybe_at("/branches/" + url_encoded(branch)),
          then(done, [done](const Reply& reply) {
            const Json& tip = member(reply.body, "commit");
            // Gitea calls it `id`.
            done(string_at(tip, tip.contains("sha") ? "sha" : "id"));
          }));
}

bool is_ignored(const Options& options, const std::string& repository, const Check& check) {
  // The jobs that wait for this one are not listed yet.
  if (check.state == Check::State::pending && check.of_actions && check.run_id != 0) return false;
  for (const auto& scope : {repository, owner_of(repository) + "/*", std::string{"*"}}) {
    const auto names = options.ignore_checks.find(scope);
    if (names == options.ignore_checks.end()) continue;
    return std::ranges::any_of(
        names->second, [&](const auto& name) { return equal_ignoring_case(name, check.name); });
  }
  return false;
}

}  // namespace superagent::github
