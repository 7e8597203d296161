// What people did for a pull request before its merge. Polls miss what comes just ahead of that.
#include <fmt/core.h>

#include <set>

#include "pulls.hpp"
#include "reviews.hpp"
#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

bool is_machine(const Services& services, const Repo& repo, const Json& account) {
  const Role role = account.is_object() ? services.people.role_of(repo, account) : Role::unknown;
  return role == Role::self || role == Role::bot || role == Role::review_bot;
}

// A person who only rebases our commit has not written it, nor has one whose commit we cherry-pick.
// What the forge commits, such as an applied suggestion, is its author's.
bool is_a_persons(const Services& services, const Repo& repo, const Json& commit) {
  const auto is_by_machine = [&](const char* side) {
    const auto address = string_at(member(member(commit, "commit"), side), "email");
    return equal_ignoring_case(address, services.repositories.identity().email) ||
           is_machine(services, repo, member(commit, side));
  };
  const bool is_by_forge = login_of(member(commit, "committer")) == "web-flow";
  return !is_by_machine("author") && (is_by_forge || !is_by_machine("committer"));
}

}  // namespace

void read_landing(Services& services, const RepoPtr& repo, int number, Done<Landing> done) {
  const auto path = fmt::format("/pulls/{}", number);
  const auto landing = std::make_shared<Landing>();
  const Step merge = [=, &services](const Done<>& next) {
    services.api.get(repo->at(path), then(next, [=](const Reply& pull) {
                       landing->commits.push_back(string_at(pull.body, "merge_commit_sha"));
                       next({});
                     }));
  };
  const Step commits = [=, &services](const Done<>& next) {
    services.api.get_all(repo->at(path + "/commits"), then(next, [=, &services](const Reply& list) {
                           for (const Json& commit : list.body) {
                             landing->touched |= is_a_persons(services, *repo, commit);
                             landing->commits.push_back(string_at(commit, "sha"));
                           }
                           next({});
                         }));
  };
  const Step reviews = [=, &services](const Done<>& next) {
    services.api.get_all(
        repo->at(path + "/reviews"), then(next, [=, &services](const Reply& list) {
          std::set<std::string> heads;
          for (const Json& review : list.body) {
            if (is_submitted(review) && !is_machine(services, *repo, member(review, "user")))
              heads.insert(string_at(review, "commit_id"));
          }
          landing->review_rounds = static_cast<int>(heads.size());
          next({});
        }));
  };
  in_turn({merge, commits, reviews}, then(done, [=] { done(*landing); }));
}

}  // namespace superagent::github
