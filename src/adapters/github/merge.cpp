// What the agent does about a head's checks: run them again, or merge once they are green.

#include <fmt/core.h>

#include <map>
#include <set>

#include "checks.hpp"
#include "items.hpp"
#include "pulls.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

constexpr const char* for_a_person = "A person has to merge it.";
constexpr const char* for_later = "I will try again at the next approval, or when checks pass.";

std::string rerun_path(const Check& check) {
  return check.workflow_run != 0
             ? fmt::format("/actions/runs/{}/rerun-failed-jobs", check.workflow_run)
             : fmt::format("/actions/jobs/{}/rerun", check.run_id);
}

void rerun(Api& api, const RepoPtr& repo, const std::string& path, const Done<>& done) {
  Request request = repo->at(path);
  request.tolerate = {403};  // It need not be for want of permission: the run may be under way.
  api.write("POST", request, Json::object(), then(done, [done](const Reply& reply) {
              if (reply.ok()) return done({});
              done(refuse("GitHub would not run the failed jobs again: " + reply.complaint));
            }));
}

Result<> check_size(const Json& pull, int max_lines) {
  if (!pull.contains("additions"))
    return refuse("The server does not say how large it is.", for_a_person);
  const auto lines = integer_at(pull, "additions") + integer_at(pull, "deletions");
  if (lines <= max_lines) return {};
  return refuse(
      fmt::format("It changes {} lines, and the agent may merge at most {}.", lines, max_lines),
      for_a_person);
}

// False while a check has yet to end.
Result<bool> is_green(const Options& options, const Repo& repo, const Checks& checks) {
  if (checks.workflows.forbidden || checks.statuses.forbidden || checks.runs.forbidden) {
    return refuse("The agent's token may not read all of its checks.", for_a_person);
  }
  bool has_ended = true;
  bool any_passed = false;
  for (const Check& check : checks.current()) {
    using enum Check::State;
    if (is_ignored(options, repo.name, check)) continue;
    if (check.state == red || check.state == cancelled) {
      return refuse(fmt::format("The check \"{}\" is not green.", check.name), for_later);
    }
    has_ended = has_ended && check.state != pending && check.state != held;
    any_passed = any_passed || check.state == passed;
  }
  if (has_ended && !any_passed) return refuse("No check has passed on it.", for_a_person);
  return has_ended;
}

// Each reviewer's latest verdict. Gitea flags a dismissed review, where GitHub changes its state.
std::map<std::string, Json> standing_reviews(const Json& reviews) {
  std::map<std::string, Json> standing;
  for (const Json& review : reviews) {
    const auto login = login_of(member(review, "user"));
    if (flag_at(review, "dismissed") || lowercase(string_at(review, "state")) == "dismissed") {
      standing.erase(login);
    } else if (verdict_of(review) != Verdict::none) {
      standing[login] = review;
    }
  }
  return standing;
}

// No trigger tells of a dismissal, so the reviews are read as they stand now.
void check_approval(Services& services, const RepoPtr& repo, const Json& reviews,
                    const std::set<std::string>& commits, const Done<>& done) {
  const auto approved = std::make_shared<bool>(false);
  const auto weigh = [=, &services](const Json& review, const Done<>& weighed) {
    const auto known = [=](Role role) {
      if (role != Role::allowed) return weighed({});
      if (verdict_of(review) == Verdict::changes_requested) {
        return weighed(
            refuse(login_of(member(review, "user")) + " has requested changes.", for_later));
      }
      *approved = *approved || commits.contains(string_at(review, "commit_id"));
      weighed({});
    };
    services.people.identify(repo, member(review, "user"), then(weighed, known));
  };
  std::vector<Step> steps;
  for (const auto& [_, review] : standing_reviews(reviews)) {
    steps.emplace_back(std::bind_front(weigh, review));
  }
  in_turn(std::move(steps), then(done, [=] {
            done(*approved ? Result<>{} : refuse("No approval of this head stands.", for_later));
          }));
}

// A request that is still pending after `looks` is left to GitHub.
void await_queue(Services& services, const Request& request, const Reply& reply, int looks,
                 const Done<>& done) {
  // An earlier request is under way, and the next try learns how that has ended.
  if (reply.status == 409)
    return done(fail(ErrorKind::transient, "GitHub is taking it into the merge queue."));
  const Json& details = member(reply.body, "details");
  const auto status = string_at(reply.body, "status");
  if (status == "failed" || !reply.ok()) {
    return done(refuse("GitHub did not take it into the merge queue: " + reply.complaint +
                           string_at(details, "message"),
                       for_a_person));
  }
  if (status != "pending" || looks == 0) return done({});
  Request result = request;
  result.url += "/" + string_at(details, "uuid");
  services.api.after(1s, [=, &services] {
    services.api.get(result, then(done, [=, &services](const Reply& next) {
                       await_queue(services, request, next, looks - 1, done);
                     }));
  });
}

void join_queue(Services& services, const RepoPtr& repo, const Json& pull,
                const std::string& commit, const Done<>& done) {
  Request request = repo->at(path_of_pull(pull) + "/merge-async");
  request.tolerate = {400, 403, 404, 409};
  services.api.write("PUT", request, {{"sha", commit}, {"merge_action", "merge_queue"}},
                     then(done, [=, &services](const Reply& reply) {
                       await_queue(services, request, reply, 30, done);
                     }));
}

// A branch's rules may forbid a method that the repository allows, and only some can be read.
void send_merge(Services& services, const RepoPtr& repo, const Json& pull,
                const std::string& commit, std::size_t method, const Done<>& done) {
  Api& api = services.api;
  Request request = repo->at(path_of_pull(pull) + "/merge");
  request.tolerate = {403, 405};  // A branch's rules, which are no fault of the credential.
  const Dialect& dialect = api.dialect();
  const Json body{{dialect.merge_method_key, repo->merge_methods.at(method)},
                  {dialect.merge_head_key, commit}};
  api.write(
      dialect.merge_verb, request, body, then(done, [=, &services](const Reply& reply) {
        if (reply.ok()) return done({});
        const auto said = lowercase(reply.complaint);
        const auto cause = "GitHub refused the merge: " + reply.complaint;
        if (said.contains("try the merge again")) {
          return done(fail(ErrorKind::transient, cause));
        }
        if (string_at(pull, "mergeable_state") == "behind") {
          // The watch tells of that, and our own branch is then updated.
          if (services.people.is_self(member(pull, "user"))) return done({});
          return done(refuse("A rule wants it to be up to date with its base.", for_a_person));
        }
        if (said.contains("review") || said.contains("approval") || said.contains("status check")) {
          return done(refuse(cause, for_later));
        }
        // Only now, since GitHub lists the queue beside every other rule that is broken.
        if (said.contains("merge queue")) return join_queue(services, repo, pull, commit, done);
        if (reply.status == 405 && method + 1 < repo->merge_methods.size()) {
          return send_merge(services, repo, pull, commit, method + 1, done);
        }
        done(refuse(cause, for_a_person));
      }));
}

}  // namespace

void rerun_failed_checks(Services& services, const RepoPtr& repo, const std::string& commit,
                         Done<> done) {
  Api& api = services.api;
  read_checks(
      api, repo, commit, {}, then(done, [=, &api](const Checks& checks) {
        const auto red = checks.in_state(Check::State::red);
        std::set<std::string> paths;
        std::vector<Step> steps;
        for (const Check& check : red) {
          // Only the App that made another check may run it again.
          if (!check.of_actions || !paths.insert(rerun_path(check)).second) continue;
          steps.emplace_back(std::bind_front(rerun, std::ref(api), repo, rerun_path(check)));
        }
        if (steps.empty() && !red.empty()) {
          return done(
              refuse("The red checks are not of GitHub Actions, so only their own service can run "
                     "them again."));
        }
        each_in_turn(std::move(steps), done);
      }));
}

void merge(Services& services, const RepoPtr& repo, const Json& pull, const std::string& commit,
           const std::string& approved, int max_lines, Done<> done) {
  const PullHead head = head_of(pull, repo->id);
  if (head.commit != commit) {
    return done(refuse(fmt::format("The head has moved from {} to {}.", commit, head.commit),
                       "The new head needs its own approval."));
  }
  if (flag_at(pull, "merged")) return done({});
  if (!head.open) return done(refuse("The pull request is closed."));
  if (const auto small = check_size(pull, max_lines); !small) return done(small);
  const auto path = path_of_pull(pull);
  if (flag_at(pull, "draft")) return done({});
  Api& api = services.api;
  const Done<> send =
      then(done, [=, &services] { send_merge(services, repo, pull, commit, 0, done); });
  read_checks(api, repo, commit, {}, then(done, [=, &services](const Checks& checks) {
                const auto green = is_green(services.options, *repo, checks);
                if (!green) return done(std::unexpected{green.error()});
                if (!*green) return done({});
                services.api.get_all(
                    repo->at(path + "/reviews"), then(done, [=, &services](const Reply& reviews) {
                      check_approval(services, repo, reviews.body, {commit, approved}, send);
                    }));
              }));
}

}  // namespace superagent::github
