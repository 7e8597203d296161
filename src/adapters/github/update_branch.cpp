// Has GitHub merge the base into our own pull request, where a rule demands that.
#include <fmt/core.h>

#include "items.hpp"
#include "pulls.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

// An approval carries over to it, so it must be GitHub's own work: no one else can sign as GitHub,
// which does so only in the name of whoever asked.
bool is_our_update(Services& services, const Json& commit, const std::string& parent) {
  const Json& parents = member(commit, "parents");
  return parents.size() == 2 && string_at(parents.front(), "sha") == parent &&
         services.people.is_self(member(commit, "author")) &&
         string_at(member(commit, "committer"), "login") == "web-flow" &&
         flag_at(member(member(commit, "commit"), "verification"), "verified");
}

void send_update(Api& api, const RepoPtr& repo, const Json& pull, const std::string& commit,
                 const Done<std::string>& done) {
  Request request = repo->at(path_of_pull(pull) + "/update-branch");
  request.tolerate = {403, 422};
  api.write("PUT", request, {{"expected_head_sha", commit}}, then(done, [done](const Reply& reply) {
              const auto said = lowercase(reply.complaint);
              // The pull request's watch tells the worker of that.
              if (said.contains("conflict")) return done("");
              // The next try sees what has become of the head.
              if (reply.ok() || said.contains("expected head") || said.contains("no new commits"))
                return done(fail(ErrorKind::transient, "GitHub is updating the branch."));
              done(refuse("GitHub refused: " + reply.complaint, "Tell me to merge the base."));
            }));
}

}  // namespace

void update_branch(Services& services, const RepoPtr& repo, int number, const std::string& commit,
                   Done<std::string> done) {
  Api& api = services.api;
  if (!api.dialect().updates_branches) return done("");
  const auto act = [=, &services, &api](const Reply& pull) {
    const PullHead head = head_of(pull.body, repo->id);
    if (!head.open) return done("");
    if (head.commit != commit) {
      return api.get(repo->at("/commits/" + head.commit),
                     then(done, [=, &services](const Reply& found) {
                       done(is_our_update(services, found.body, commit) ? head.commit : "");
                     }));
    }
    const auto state = string_at(pull.body, "mergeable_state");
    // The watch tells of a head that is behind only once, which may have been before the approval.
    if (state == "unknown")
      return done(fail(ErrorKind::transient, "GitHub is comparing the branch with its base."));
    if (state != "behind") return done("");
    send_update(api, repo, pull.body, commit, done);
  };
  api.get(repo->at(fmt::format("/pulls/{}", number)), then(done, act));
}

}  // namespace superagent::github
