// Asks for reviews of our own pull request, and resolves their threads.
#include <fmt/core.h>

#include "pulls.hpp"
#include "superagent/base/log.hpp"

namespace superagent::github {
namespace {

constexpr const char* threads_query =
    "query($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: "
    "$name) "
    "{ pullRequest(number: $number) { reviewThreads(last: 100) { nodes { id isResolved "
    "comments(first: 1) { nodes { fullDatabaseId } } } } } } }";
constexpr const char* resolve_mutation =
    "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }";

}  // namespace

void request_review(Api& api, const RepoPtr& repo, int number,
                    const std::vector<std::string>& reviewers, Done<> done) {
  Json body{{"reviewers", Json::array()}};
  for (const std::string& name : reviewers)
    body[name.contains('/') ? "team_reviewers" : "reviewers"].push_back(
        name.substr(name.find('/') + 1));
  Request request = repo->at(fmt::format("/pulls/{}/requested_reviewers", number));
  request.tolerate = {403, 404, 422};
  api.write("POST", request, body, then(done, [=, &api](const Reply& reply) {
              if (reply.ok()) return done({});
              if (reviewers.size() == 1) {
                log::info("github: {} was not asked to review: {}", reviewers[0], reply.complaint);
                return done({});
              }
              // One who cannot review spoils it for all.
              std::vector<Step> steps;
              for (const std::string& name : reviewers)
                steps.emplace_back(std::bind_front(request_review, std::ref(api), repo, number,
                                                   std::vector{name}));
              in_turn(std::move(steps), done);
            }));
}

void resolve_thread(Api& api, const RepoPtr& repo, int number, const std::string& reply_to,
                    Done<> done) {
  if (!api.dialect().has_review_threads) return done({});
  const std::string& name = repo->current_name;
  const Json variables{{"owner", name.substr(0, name.find('/'))},
                       {"name", name.substr(name.find('/') + 1)},
                       {"number", number}};
  api.query(repo->name, threads_query, variables, then(done, [=, &api](const Json& data) {
              const Json& pull = member(member(data, "repository"), "pullRequest");
              for (const Json& thread : member(member(pull, "reviewThreads"), "nodes")) {
                const Json& first = member(member(thread, "comments"), "nodes");
                if (first.empty() || string_at(first.front(), "fullDatabaseId") != reply_to ||
                    flag_at(thread, "isResolved"))
                  continue;
                return api.graphql(repo->name, resolve_mutation, {{"id", string_at(thread, "id")}},
                                   done);
              }
              done({});
            }));
}

}  // namespace superagent::github
