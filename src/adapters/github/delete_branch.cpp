// Deletes the branch of a merged pull request, where that loses nothing.

#include <algorithm>

#include "checks.hpp"
#include "items.hpp"
#include "pulls.hpp"
#include "urls.hpp"

namespace superagent::github {

void delete_branch(Services& services, const RepoPtr& repo, const Json& pull, Done<> done) {
  const PullHead head = head_of(pull, repo->id);
  if (!flag_at(pull, "merged") || head.from_fork || head.branch == repo->default_branch ||
      !services.people.is_self(member(pull, "user"))) {
    return done({});
  }
  Api& api = services.api;
  const auto branch = url_encoded(head.branch);
  const auto stays = std::make_shared<bool>(false);

  const auto look_at_tip = [=, &api](const Done<>& looked) {
    if (*stays) return looked({});
    read_tip(api, repo, head.branch, then(looked, [=](const std::string& tip) {
               *stays = tip != head.commit;
               looked({});
             }));
  };
  // Deleting a branch closes the pull requests from it and those to it. Gitea ignores the filter.
  const auto look_for_pulls = [=, &api](const std::string& filter, const Done<>& looked) {
    if (*stays) return looked({});
    api.get_all(repo->at("/pulls?state=open&" + filter), then(looked, [=](const Reply& open) {
                  *stays = std::ranges::any_of(open.body, [&](const Json& other) {
                    const PullHead its = head_of(other, repo->id);
                    return its.branch == head.branch || its.base_branch == head.branch;
                  });
                  looked({});
                }));
  };
  const auto remove = [=, &api](const Done<>& removed) {
    if (*stays) return removed({});
    Request request = repo->at(api.dialect().delete_branch_path + branch);
    request.tolerate = {403, 404, 409, 422};  // It is gone already, or a rule keeps it.
    api.write("DELETE", request, Json::object(), discarding(removed));
  };
  // A deletion takes no lease, so the tip is also the last thing to be read.
  in_turn({look_at_tip, std::bind_front(look_for_pulls, "base=" + branch),
           std::bind_front(look_for_pulls,
                           "head=" + url_encoded(owner_of(repo->current_name) + ":" + head.branch)),
           look_at_tip, remove},
          std::move(done));
}

}  // namespace superagent::github
